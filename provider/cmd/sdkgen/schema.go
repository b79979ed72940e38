package main

import (
	"context"
	"encoding/json"
	"errors"
	"path"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/all"
)

// packageSchema asks a package's upstream for its schema. If the package embeds its schema, it returns that file too.
func packageSchema(ctx context.Context, name string) (schema.PackageSpec, files, error) {
	p, ok := all.Lookup(name)
	if !ok {
		return schema.PackageSpec{}, nil, errors.New("provider/internal/packages/all does not list it")
	}
	spec, err := p.GenerateSchema(ctx)
	if err != nil || p.Schema == nil {
		return spec, nil, err
	}
	text, err := json.MarshalIndent(spec, "", "  ")
	return spec, files{path.Join("provider/internal/packages", name, "schema.json"): append(text, '\n')}, err
}
