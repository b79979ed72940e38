package composer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/cloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/pip"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/layer"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const (
	codeBadPackage     diag.Code = "BH5000"
	codeBadIndex       diag.Code = "BH5001"
	codeBadEnvironment diag.Code = "BH5002"
	codeBadImport      diag.Code = "BH5003"
	codeInstallFailed  diag.Code = "BH5010"
	codeUnfinished     diag.Code = "BH5011"
	codeNotOurs        diag.Code = "BH5012"
	codeNoEnvironment  diag.Code = "BH5013"
	codePipConf        diag.Code = "BH5014"
	codeCallFailed     diag.Code = "BH5015"
)

// checkPackages reports each mistake in the map of packages at path.
func checkPackages(ctx context.Context, x *layer.Exchange, typeName, path string) {
	property := diag.Spelling(ctx).Attribute(typeName, path)
	report := func(headline, why, help string) {
		x.Report(diag.Diagnostic{Code: codeBadPackage, Headline: headline + " in `" + property + "`", Why: why, Help: help})
	}
	packages, seen := entries(layer.Get(x.Config, path)), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		specifier := tfvalue.String(packages[name])
		switch other, twice := seen[pip.Name(name)]; {
		case !pip.ValidName(name):
			report(fmt.Sprintf("%q is not a package name", name),
				"a name has letters and digits, with `-`, `_` or `.` between them",
				`put extras and versions in the value, as in "pandas": "[gcp]==2.2.0"`)
		case twice:
			report(fmt.Sprintf("%q and %q are one package", other, name),
				"pip does not tell `-`, `_` and `.` apart, nor upper case from lower", "keep one of them")
		case pip.ValidSpecifier(specifier):
		case pip.ValidSpecifier("==" + specifier):
			report(fmt.Sprintf("the version of %q has no operator", name),
				"the value is put straight after the name", fmt.Sprintf("write %q", "=="+specifier))
		default:
			report(fmt.Sprintf("%q is not a specifier for %q", specifier, name),
				"Composer takes extras and version clauses, and no URL or marker",
				`write something like "==1.2.3" or "[gcp]>=2,<3", or "" for any version`)
		}
		seen[pip.Name(name)] = name
	}
}

func badIndex(ctx context.Context, position int, err error) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeBadIndex,
		Headline: fmt.Sprintf("`%s[%d]` is not the URL of an index", diag.Spelling(ctx).Attribute(extraType, "extra_index_urls"), position),
		Path:     tftypes.NewAttributePath().WithAttributeName("extra_index_urls"),
		Why:      err.Error(),
		Help:     "give one URL an element, with any password percent-encoded; text read from a file may end in a line break",
	}
}

func badEnvironment(given string) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeBadEnvironment,
		Headline: fmt.Sprintf("%q does not name an environment", given),
		Why:      "a name alone is in lower case, and needs the provider's project and region",
		Help:     "give the environment's id: projects/<project>/locations/<region>/environments/<name>",
	}
}

func badImport(id string) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeBadImport,
		Headline: fmt.Sprintf("%q is not an id of packages", id),
		Why:      "an id starts with the environment's",
		Help:     "import projects/<project>/locations/<region>/environments/<name>:<package>,<package>",
	}
}

func notInstalled(environment, name string) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeBadImport,
		Headline: fmt.Sprintf("%q cannot be imported", name),
		Why:      fmt.Sprintf("`%s` has no such package among those added to its image", environment),
		Help:     "leave it out of the id, and declare it afterwards",
	}
}

func notOurs(environment string, names []string, held pip.Packages) diag.Diagnostic {
	var requirements []string
	for _, name := range names {
		requirements = append(requirements, "`"+name+held[name]+"`")
	}
	return diag.Diagnostic{
		Code:     codeNotOurs,
		Headline: "the environment already has " + strings.Join(requirements, ", "),
		Why:      "this resource did not install that, and changes only its own packages; nothing was changed",
		Help: "change it where it is declared, or take it over: declare it here just as it is installed, or import\n" +
			environment + ":" + strings.Join(names, ","),
	}
}

func missingEnvironment(environment string, err error) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeNoEnvironment,
		Headline: fmt.Sprintf("`%s` does not exist", environment),
		Why:      err.Error(),
		Help:     "check the name; if the program creates the environment, pass its `id`, so that the packages wait for it",
	}
}

func pipConfUnreachable(bucket string, err error) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codePipConf,
		Headline: fmt.Sprintf("cannot read or write gs://%s/%s", bucket, pipConf),
		Why:      err.Error(),
		Help:     "give the account that deploys the role Storage Object User on the bucket, and run the command again",
	}
}

// failure turns any error of an operation into a diagnostic.
func failure(err error) diag.Diagnostic {
	var coded diag.Diagnostic
	var install *cloud.InstallError
	var unfinished *cloud.UnfinishedError
	switch {
	case errors.As(err, &coded):
		return coded
	case errors.As(err, &install):
		return diag.Diagnostic{
			Code:     codeInstallFailed,
			Headline: "the packages could not be installed",
			Why:      install.Reason,
			Help:     "mend the packages and run the command again; the environment keeps what it had, and is not rebuilt",
		}
	case errors.As(err, &unfinished):
		return diag.Diagnostic{
			Code:     codeUnfinished,
			Headline: "the change of packages was still under way when the wait ended",
			Why:      err.Error() + "\nComposer cannot cancel it",
			Help:     "run the command again with the same packages: it waits for the change and records the result",
		}
	}
	return diag.Diagnostic{
		Code:     codeCallFailed,
		Headline: "a call to Cloud Composer failed",
		Why:      err.Error(),
		Help:     "check the provider's credentials and the environment's state, and run the command again",
	}
}
