package bridge

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// sdkTimeoutsKey is where SDKv2 keeps a resource's timeouts in its private state, as nanoseconds by operation.
const sdkTimeoutsKey = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0"

// applyWithTimeout sends a write, with the program's customTimeouts where the upstream looks for them: SDKv2 in the
// private state, whether or not the type declares timeouts, and others in the `timeouts` attribute.
func (c *call) applyWithTimeout(
	ctx context.Context, operation string, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	pipeline := c.engine.pipeline
	if c.timeout <= 0 {
		return pipeline.ApplyResourceChange(ctx, req)
	}
	ctx = tfrpc.WithTimeout(ctx, c.timeout)
	if c.sdkv2 {
		private, timeouts := jsonObject(req.PlannedPrivate), map[string]any{}
		for name, value := range jsonObject(private[sdkTimeoutsKey]) {
			timeouts[name] = value
		}
		timeouts[operation] = c.timeout.Nanoseconds()
		private[sdkTimeoutsKey] = mustJSON(timeouts)
		req.PlannedPrivate = mustJSON(private)
		return pipeline.ApplyResourceChange(ctx, req)
	}

	for _, value := range []**tfprotov6.DynamicValue{&req.Config, &req.PlannedState, &req.PriorState} {
		*value = c.withTimeouts(*value, map[string]any{operation: c.timeout.String()})
	}
	resp, err := pipeline.ApplyResourceChange(ctx, req)
	if err == nil {
		// Left in the state, the timeout would be a change at the next plan.
		resp.NewState, req.PriorState = c.withTimeouts(resp.NewState, nil), c.withTimeouts(req.PriorState, nil)
	}
	return resp, err
}

// withTimeouts returns an object with its `timeouts` set, or null if limits is nil. An object that has no such
// attribute, or cannot be read, comes back as it is.
func (c *call) withTimeouts(object *tfprotov6.DynamicValue, limits map[string]any) *tfprotov6.DynamicValue {
	typ := c.entity.Schema.ValueType().(tftypes.Object)
	timeoutsType, ok := typ.AttributeTypes["timeouts"].(tftypes.Object)
	attributes := c.attributes(object)
	if !ok || attributes == nil {
		return object
	}
	attributes["timeouts"] = tftypes.NewValue(timeoutsType, nil)
	if limits != nil {
		timeouts := map[string]tftypes.Value{}
		for operation, limitType := range timeoutsType.AttributeTypes {
			if !limitType.Is(tftypes.String) {
				return object
			}
			timeouts[operation] = tftypes.NewValue(limitType, limits[operation])
		}
		attributes["timeouts"] = tftypes.NewValue(timeoutsType, timeouts)
	}
	changed, err := tfprotov6.NewDynamicValue(typ, tftypes.NewValue(typ, attributes))
	if err != nil {
		return object
	}
	return &changed
}

// attributes decodes an object of the call's type. It returns nil for one that is null or cannot be read.
func (c *call) attributes(object *tfprotov6.DynamicValue) map[string]tftypes.Value {
	if tfrpc.IsNull(object) {
		return nil
	}
	var attributes map[string]tftypes.Value
	if value, err := object.Unmarshal(c.entity.Schema.ValueType()); err != nil || value.As(&attributes) != nil {
		return nil
	}
	return attributes
}

// jsonObject returns the members of a JSON object, and none for anything else.
func jsonObject(text []byte) map[string]json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(text, &members) != nil || members == nil {
		return map[string]json.RawMessage{}
	}
	return members
}

// mustJSON encodes strings, numbers, parsed JSON and maps of them, which cannot fail.
func mustJSON(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
