package azurebatch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/layer"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const (
	codeReplaced          diag.Code = "BH5110"
	codePasswordsRecorded diag.Code = "BH5111"
	codePasswordsLeftOut  diag.Code = "BH5112"
)

func replaced(reasons []string) diag.Diagnostic {
	return diag.Diagnostic{
		Code: codeReplaced, Warning: true,
		Headline: "the pool will be replaced, and its nodes with it",
		Why:      strings.Join(reasons, "\n") + "\nthe azurerm provider sends this only when it creates a pool",
		Help:     "let running tasks finish first, or undo the change to keep the pool",
	}
}

func passwordsRecorded() diag.Diagnostic {
	return diag.Diagnostic{
		Code: codePasswordsRecorded, Warning: true,
		Headline: "registry passwords will be recorded in the state, and taken to be those that the pool has",
		Why:      "Azure never returns a password, so an imported pool has none to compare with",
		Help:     "nothing needs mending if they are the same; once they are recorded, a new password replaces the pool",
	}
}

func passwordsLeftOut() diag.Diagnostic {
	return diag.Diagnostic{
		Code: codePasswordsLeftOut, Warning: true,
		Headline: "this update sends the pool's registries back to Azure without their passwords",
		Why:      "the azurerm provider repeats what it has read, and Azure does not say whether the passwords then stay",
		Help:     "check that new nodes can still pull their images; a registry that signs in with an identity is not affected",
	}
}

// sameTo reports whether two states of a pool are known to mean the same. Unlike tfvalue.Differ, it minds order.
func sameTo(x *layer.Exchange, a, b tftypes.Value) bool {
	return a.IsFullyKnown() && slices.Equal(leaves(x.View(a), ""), leaves(x.View(b), ""))
}

// leaves lists every value that a view sets, with its place.
func leaves(v any, place string) []string {
	var all []string
	switch v := v.(type) {
	case tfvalue.View:
		all = append(all, place)
		for key, member := range v {
			all = append(all, leaves(member, fmt.Sprintf("%s.%q", place, key))...)
		}
		slices.Sort(all)
	case []any:
		for i, element := range v {
			all = append(all, leaves(element, fmt.Sprintf("%s[%d]", place, i))...)
		}
	default:
		if !tfvalue.IsEmpty(v) {
			all = append(all, fmt.Sprintf("%s=%#v", place, v))
		}
	}
	return all
}

// replacementReasons says, a line for each, what makes the plan a replacement. It names no password.
func replacementReasons(ctx context.Context, x *layer.Exchange, planned tftypes.Value) []string {
	var reasons []string
	for _, path := range x.Replace {
		name := dotted(path)
		switch {
		case name == "id": // SDKv2 lists it with any other path.
		case strings.HasPrefix(name, containersPath):
			reasons = append(reasons, containerChanges(ctx, x.Prior, planned)...)
		default:
			reasons = append(reasons, fmt.Sprintf("`%s` changes", diag.Spelling(ctx).Attribute(poolType, name)))
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

func dotted(path *tftypes.AttributePath) string {
	var names []string
	for _, step := range path.Steps() {
		if name, ok := step.(tftypes.AttributeName); ok {
			names = append(names, string(name))
		}
	}
	return strings.Join(names, ".")
}

func containerChanges(ctx context.Context, prior, planned tftypes.Value) []string {
	name := diag.Spelling(ctx).Attribute(poolType, containersPath)
	if !layer.Get(planned, containersPath).IsFullyKnown() {
		return []string{fmt.Sprintf("part of `%s` is not known yet, and may change", name)}
	}
	var changes []string
	for verb, pools := range map[string][2]tftypes.Value{"added": {planned, prior}, "removed": {prior, planned}} {
		images, registries := layer.Elements(layer.Get(pools[1], imagesPath)), layer.Elements(layer.Get(pools[1], registriesPath))
		for _, image := range layer.Elements(layer.Get(pools[0], imagesPath)) {
			if !slices.ContainsFunc(images, image.Equal) {
				changes = append(changes, fmt.Sprintf("the image `%s` is %s", tfvalue.String(image), verb))
			}
		}
		for _, registry := range layer.Elements(layer.Get(pools[0], registriesPath)) {
			server := layer.Text(registry, "registry_server")
			if other, ok := take(&registries, registry); !ok {
				changes = append(changes, fmt.Sprintf("a way to sign in to `%s` is %s", server, verb))
			} else if layer.Text(other, "password") != layer.Text(registry, "password") {
				changes = append(changes, fmt.Sprintf("the password for `%s` changes", server))
			}
		}
	}
	if len(changes) == 0 {
		return []string{fmt.Sprintf("`%s` changes", name)}
	}
	return changes
}
