package packages

import (
	"context"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/pulumischema"
)

// GenerateSchema starts the upstream, chosen as it is for a deployment, and returns the Pulumi schema of what it serves.
func (p Package) GenerateSchema(ctx context.Context) (schema.PackageSpec, error) {
	pipeline, err := p.Open(ctx, Output{})
	if err != nil {
		return schema.PackageSpec{}, err
	}
	return p.SchemaOf(mapping.New(pipeline.Source)), pipeline.Close()
}

// SchemaOf returns the Pulumi schema of the package as one engine serves it.
func (p Package) SchemaOf(m *mapping.Mapping) schema.PackageSpec {
	return pulumischema.New(pulumischema.Package{Name: p.Name, Title: p.Title, Description: p.Description}, m)
}
