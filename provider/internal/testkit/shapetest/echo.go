package shapetest

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// Echo returns a provider that serves the schema and accepts everything: a plan is what was proposed, a write is what
// was planned, and a read is what was stored. A new object's id is "echo".
func Echo(schema *tfprotov6.GetProviderSchemaResponse) tfprotov6.ProviderServer {
	return tfrpc.Handler(func(_ context.Context, call tfrpc.Call) (any, error) {
		switch req := call.Request.(type) {
		case *tfprotov6.GetProviderSchemaRequest:
			return schema, nil
		case *tfprotov6.UpgradeResourceStateRequest:
			typ := schema.ResourceSchemas[req.TypeName].ValueType()
			value, err := req.RawState.UnmarshalWithOpts(typ, tfprotov6.UnmarshalOpts{
				ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
			})
			if err != nil {
				return nil, fmt.Errorf("cannot read the state: %w", err)
			}
			state, err := tfprotov6.NewDynamicValue(typ, value)
			return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &state}, err
		case *tfprotov6.PlanResourceChangeRequest:
			return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState, PlannedPrivate: req.PriorPrivate}, nil
		case *tfprotov6.ApplyResourceChangeRequest:
			state, err := identified(schema.ResourceSchemas[req.TypeName], req.PlannedState)
			return &tfprotov6.ApplyResourceChangeResponse{NewState: state, Private: req.PlannedPrivate}, err
		case *tfprotov6.ReadResourceRequest:
			return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private}, nil
		case *tfprotov6.ReadDataSourceRequest:
			state, err := identified(schema.DataSourceSchemas[req.TypeName], req.Config)
			return &tfprotov6.ReadDataSourceResponse{State: state}, err
		}
		return call.Answer(), nil
	})
}

// identified gives an object an id, unless it has one.
func identified(schema *tfprotov6.Schema, object *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	typ := schema.ValueType()
	value, err := object.Unmarshal(typ)
	if err != nil || value.IsNull() {
		return object, err
	}
	var attributes map[string]tftypes.Value
	if err := value.As(&attributes); err != nil {
		return nil, err
	}
	if attributes["id"].IsNull() {
		attributes["id"] = tftypes.NewValue(tftypes.String, "echo")
	}
	out, err := tfprotov6.NewDynamicValue(typ, tftypes.NewValue(typ, attributes))
	return &out, err
}
