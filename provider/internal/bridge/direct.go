package bridge

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/convert"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// codec holds the bridge's converters for one resource type.
//
// The bridge's server builds them anew for every request, along with its loggers and a copy of the schema, which
// costs as much as the upstream's own work. So the two requests that involve no state, and that make up most of a
// large preview, go to the decorator directly.
type codec struct {
	typ     tftypes.Object
	null    *tfprotov6.DynamicValue
	encoder convert.Encoder
	decoder convert.Decoder
}

func newCodec(p *info.Provider, e *mapping.Entity) (*codec, error) {
	typ, encoding := e.Schema.ValueType().(tftypes.Object), convert.NewEncoding(p.P, p)
	null, errNull := tfprotov6.NewDynamicValue(typ, tftypes.NewValue(typ, nil))
	encoder, errEncoder := encoding.NewResourceEncoder(e.TypeName, typ)
	decoder, errDecoder := encoding.NewResourceDecoder(e.TypeName, typ)
	return &codec{typ, &null, encoder, decoder}, errors.Join(errNull, errEncoder, errDecoder)
}

// config returns conforming inputs as a Terraform configuration.
func (c *call) config(inputs properties) (*tfprotov6.DynamicValue, *codec, error) {
	codec, err := c.engine.codecs[c.entity]()
	if err != nil {
		return nil, nil, err
	}
	config, err := convert.EncodePropertyMapToDynamic(codec.encoder, codec.typ, c.withBlocks(inputs))
	return config, codec, err
}

func (c *call) validate(ctx context.Context, inputs properties) error {
	config, _, err := c.config(inputs)
	if err != nil {
		return err
	}
	_, err = c.engine.upstream.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: c.entity.TypeName, Config: config,
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	return err
}

func (c *call) previewCreate(ctx context.Context, inputs properties) (*pulumirpc.CreateResponse, error) {
	config, codec, err := c.config(inputs)
	if err != nil {
		return nil, err
	}
	// With no prior state to merge in, what is proposed is the configuration.
	plan, err := c.engine.upstream.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: c.entity.TypeName, PriorState: codec.null, ProposedNewState: config, Config: config,
	})
	if err != nil {
		return nil, err
	}
	if tfrpc.IsNull(plan.PlannedState) {
		return nil, errors.New("the provider planned no object")
	}
	planned, err := convert.DecodePropertyMapFromDynamic(ctx, codec.decoder, codec.typ, plan.PlannedState)
	if err != nil {
		return nil, err
	}
	outputs, err := encode(c.secure(planned, inputs))
	return &pulumirpc.CreateResponse{Properties: outputs}, err
}
