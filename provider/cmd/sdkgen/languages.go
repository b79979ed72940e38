package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/blang/semver"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// tool is named in the header of every generated file.
const tool = "Bulkhead's `make sdks`"

// languages has a generator for each language. Its paths are relative to sdk/<language>/<package>.
var languages = map[string]func(*schema.Package) (files, error){
	"go":     func(p *schema.Package) (files, error) { return gogen.GeneratePackage(tool, p, nil) },
	"nodejs": func(p *schema.Package) (files, error) { return nodejs.GeneratePackage(tool, p, nil, nil, false, nil) },
	"python": func(p *schema.Package) (files, error) { return python.GeneratePackage(tool, p, nil, nil) },
}

// generateSDK returns one SDK. Its name, version and plugin URL are those in the schema.
func generateSDK(language string, spec schema.PackageSpec) (files, error) {
	readme := fmt.Sprintf("# Bulkhead: %s\n\n%s\n\nThis SDK is generated. The manual is at %s.\n",
		spec.Name, spec.Description, spec.Repository)
	layout := map[string]map[string]any{
		"go":     {"rootPackageName": spec.Name}, // puts the package at the root of its module
		"nodejs": {"packageDescription": spec.Description},
		"python": {"readme": readme},
	}
	pkg, err := bind(spec, language, layout[language])
	if err != nil {
		return nil, err
	}
	sdk, err := languages[language](pkg)
	if err != nil {
		return nil, err
	}
	// The repository has git settings of its own.
	maps.DeleteFunc(sdk, func(file string, _ []byte) bool { return strings.HasPrefix(path.Base(file), ".git") })
	sdk["README.md"] = []byte(readme)
	return sdk, nil
}

// bind validates the schema, with more settings for one language. Generators change what they are given, so each
// gets a package of its own.
func bind(spec schema.PackageSpec, language string, settings map[string]any) (*schema.Package, error) {
	if err := json.Unmarshal(spec.Language[language], &settings); err != nil {
		return nil, fmt.Errorf("cannot read the schema's settings for %s: %w", language, err)
	}
	merged, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	spec.Language = map[string]schema.RawMessage{language: merged}
	pkg, problems, err := schema.BindSpec(spec, noLoader{}, schema.ValidationOptions{})
	if err != nil {
		return nil, err
	}
	if problems.HasErrors() {
		return nil, problems
	}
	return pkg, nil
}

// noLoader refuses references to other packages, which Pulumi's default loader would download.
type noLoader struct{}

func (noLoader) LoadPackage(name string, _ *semver.Version) (*schema.Package, error) {
	return nil, fmt.Errorf("a schema may not refer to the package %s", name)
}

func (l noLoader) LoadPackageV2(_ context.Context, d *schema.PackageDescriptor) (*schema.Package, error) {
	return l.LoadPackage(d.Name, d.Version)
}
