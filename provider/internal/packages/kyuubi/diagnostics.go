package kyuubi

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

const (
	codeCannotRead        diag.Code = "BH5205"
	codeTaken             diag.Code = "BH5211"
	codeValuesNotImported diag.Code = "BH5212"
	codeNoSuchRelease     diag.Code = "BH5213"
	codeUnset             diag.Code = "BH5215"
)

func cannotRead(ctx context.Context, headline, why string) diag.Diagnostic {
	return diag.Diagnostic{
		Code: codeCannotRead, Headline: headline, Why: why,
		Help: fmt.Sprintf("check that the provider's `%s` setting leads to the cluster, as a user who may read ConfigMaps and Secrets",
			diag.Spelling(ctx).Setting("kubernetes")),
	}
}

func cannotLookUp(ctx context.Context, err error) diag.Diagnostic {
	return cannotRead(ctx, "cannot read the objects that the release refers to", err.Error())
}

// forNow turns an error into a warning that it may come.
func forNow(d diag.Diagnostic) diag.Diagnostic {
	d.Warning = true
	d.Why += "\nif that is still so when the release's turn comes, it fails before anything of it is changed"
	d.Help += "\nif this program sees to that, make sure that the release depends on the resource that does"
	return d
}

func unset(ctx context.Context, name string) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeUnset,
		Headline: fmt.Sprintf("the release has no `%s`", diag.Spelling(ctx).Attribute(releaseType, name)),
		Help:     "set it",
	}
}

func taken(ctx context.Context, id string) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeTaken,
		Headline: fmt.Sprintf("the release `%s` exists already", id),
		Why:      "it is not in the state, so it was left as it is",
		Help:     "choose another name, or adopt it with\n" + diag.Spelling(ctx).Import(releaseType, id),
	}
}

func noSuchRelease(id string) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeNoSuchRelease,
		Headline: fmt.Sprintf("the cluster has no release `%s`", id),
		Help:     "`helm list --all-namespaces` shows the releases; an id is `<namespace>/<name>`",
	}
}

func valuesNotImported(ctx context.Context, release tftypes.Value) diag.Diagnostic {
	return diag.Diagnostic{
		Code: codeValuesNotImported, Warning: true,
		Headline: fmt.Sprintf("the values of `%s` are not imported", idOf(release)),
		Why:      "they may hold secrets; the next run upgrades the release to the program's values, and drops all others",
		Help: fmt.Sprintf("say where the chart is in `%s`, and copy what is to stay from\nhelm get values --namespace %s %s",
			diag.Spelling(ctx).Attribute(releaseType, "chart"), text(release, "namespace"), text(release, "name")),
	}
}
