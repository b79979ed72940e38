// Package azurebatch offers Azure Batch pools over the azurerm provider, with a container configuration that replaces
// a pool only when it must.
package azurebatch

import (
	"context"
	_ "embed"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/layer"
)

//go:embed schema.json
var pulumiSchema []byte

// Package describes the package.
func Package() packages.Package {
	return packages.Package{
		Name:        "azurebatch",
		Title:       "Azure Batch",
		Description: "Azure Batch pools, with a typed container configuration.",
		Upstream:    "azurerm",
		Layer:       newLayer,
		Schema:      pulumiSchema,
	}
}

func newLayer(next tfprotov6.ProviderServer) (tfprotov6.ProviderServer, error) {
	next = layer.Settings(next, completeSettings, completeSettings)
	return layer.Resource(next, poolType, layer.Hooks{Validate: validatePool, Plan: planPool, Apply: applyPool, Read: readPool}), nil
}

// completeSettings adds what upstream demands and a user of pools has no reason to think about.
func completeSettings(ctx context.Context, x *layer.Exchange) {
	if features, ok := layer.Get(x.Config, "features").Type().(tftypes.List); ok {
		x.Config = layer.Put(x.Config, "features", []tftypes.Value{emptyBlock(features.ElementType.(tftypes.Object))})
	}
	// By default upstream registers dozens of services in the subscription. A Batch account shows that the one which
	// pools need is there. Upstream refuses this setting together with its older form.
	if layer.Get(x.Config, "skip_provider_registration").IsNull() {
		x.Config = layer.Default(x.Config, "resource_provider_registrations", "none")
	}
	x.Send(ctx)
}

func emptyBlock(t tftypes.Object) tftypes.Value {
	attributes := make(map[string]tftypes.Value, len(t.AttributeTypes))
	for name, attribute := range t.AttributeTypes {
		attributes[name] = tftypes.NewValue(attribute, nil)
		if _, nested := attribute.(tftypes.List); nested {
			attributes[name] = tftypes.NewValue(attribute, []tftypes.Value{})
		}
	}
	return tftypes.NewValue(t, attributes)
}
