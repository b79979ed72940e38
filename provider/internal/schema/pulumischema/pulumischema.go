// Package pulumischema writes a package's Pulumi schema.
//
// It follows the conventions of the bridge's tfgen, which cannot do the job here: tfgen downloads the upstream's
// repository to copy its documentation, and cannot be told of integers or computed blocks on a wire schema.
package pulumischema

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

const (
	module = "github.com/pulumi-bulkhead/bulkhead"
	// Without a URL of its own, Pulumi would fetch its unguarded plugin of the same name.
	pluginDownloadURL = "github://api.github.com/pulumi-bulkhead/bulkhead"
)

// Package introduces a package in its schema.
type Package struct{ Name, Title, Description string }

// New returns the schema of a mapping, without the types that its engine lacks.
func New(p Package, m *mapping.Mapping) schema.PackageSpec {
	spec := schema.PackageSpec{
		Name:              p.Name,
		DisplayName:       p.Title,
		Description:       p.Description,
		Version:           version.Version,
		License:           "Apache-2.0",
		Publisher:         "Bulkhead",
		Repository:        "https://" + module,
		PluginDownloadURL: pluginDownloadURL,
		Meta:              &schema.MetadataSpec{ModuleFormat: "(.*)(?:/[^/]*)"},
		Language:          languages(p.Name),
		Resources:         map[string]schema.ResourceSpec{},
		Functions:         map[string]schema.FunctionSpec{},
		Types:             map[string]schema.ComplexTypeSpec{},
	}
	newWriter := func(e *mapping.Entity) writer {
		return writer{spec: &spec, mapping: m, entity: e, module: "index"}
	}
	newWriter(m.Settings).provider()
	for _, token := range slices.Sorted(maps.Keys(m.Resources)) {
		if e := m.Resources[token]; e.Schema != nil {
			spec.Resources[token] = newWriter(e).resource()
		}
	}
	for _, token := range slices.Sorted(maps.Keys(m.Functions)) {
		if e := m.Functions[token]; e.Schema != nil {
			spec.Functions[token] = newWriter(e).function()
		}
	}
	return spec
}

func languages(name string) map[string]schema.RawMessage {
	return map[string]schema.RawMessage{
		"nodejs": raw(map[string]any{
			"packageName": "@pulumi-bulkhead/" + name, "respectSchemaVersion": true,
			"compatibility": "tfbridge20", "disableUnionOutputTypes": true,
		}),
		"python": raw(map[string]any{
			"packageName": "bulkhead_" + name, "respectSchemaVersion": true,
			"compatibility": "tfbridge20", "pyproject": map[string]any{"enabled": true},
		}),
		"go": raw(map[string]any{
			"importBasePath": module + "/sdk/go/" + name, "respectSchemaVersion": true,
			"generateResourceContainerTypes": true, "generateExtraInputTypes": true,
		}),
	}
}

func raw(settings map[string]any) schema.RawMessage {
	text, _ := json.Marshal(settings) // Strings, booleans and collections of them cannot fail.
	return text
}
