package bridge

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// sdkTimeoutsKey is where SDKv2 keeps a resource's timeouts in its private state, as nanoseconds by operation.
const sdkTimeoutsKey = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0"

// applyWithTimeout sends a write, with the program's customTimeouts where the upstream looks for them: SDKv2 in the
// private state, whether or not the type declares timeouts, and others in the `timeouts` attribute.
func (c *call) applyWithTimeout(
	ctx context.Context, rpc tfrpc.Call, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, diag.Report) {
	switch {
	case c.timeout <= 0:
	case c.sdkv2:
		ctx = tfrpc.WithTimeout(ctx, c.timeout)
		req.PlannedPrivate = withSDKTimeout(req.PlannedPrivate, rpc.Operation(), c.timeout)
	default:
		ctx = tfrpc.WithTimeout(ctx, c.timeout)
		limited := *req
		for _, field := range tfrpc.Values(&limited) {
			*field = c.withTimeouts(*field, map[string]any{rpc.Operation(): c.timeout.String()})
		}
		rpc.Request = &limited
	}
	resp, report := c.translator.pipeline.Do(ctx, rpc)
	c.dropTimeouts(resp)
	return resp.(*tfprotov6.ApplyResourceChangeResponse), report
}

// dropTimeouts makes `timeouts` null in the state of a response. Programs have customTimeouts in its place, so any
// other value would be a change at the next plan. And the bridge cannot store the block of nulls that SDKv2 imports.
func (c *call) dropTimeouts(resp any) {
	if f := c.entity.Object().ByName("timeouts"); f != nil && f.Hidden {
		for _, field := range tfrpc.Values(resp) {
			*field = c.withTimeouts(*field, nil)
		}
	}
}

func withSDKTimeout(private []byte, operation string, limit time.Duration) []byte {
	members := jsonObject(private)
	timeouts := jsonObject(members[sdkTimeoutsKey])
	timeouts[operation] = mustJSON(limit.Nanoseconds())
	members[sdkTimeoutsKey] = mustJSON(timeouts)
	return mustJSON(members)
}

// withTimeouts returns an object with its `timeouts` set, or null if limits is nil. An object that has no such
// attribute, or cannot be read, comes back as it is.
func (c *call) withTimeouts(encoded *tfprotov6.DynamicValue, limits map[string]any) *tfprotov6.DynamicValue {
	codec := c.codec()
	timeoutsType, ok := codec.Type.AttributeTypes["timeouts"].(tftypes.Object)
	object, _ := codec.Decode(encoded)
	if !ok || object.IsNull() || limits == nil && tfvalue.Attr(object, "timeouts").IsNull() {
		return encoded
	}
	timeouts := tftypes.NewValue(timeoutsType, nil)
	if limits != nil {
		byOperation := map[string]tftypes.Value{}
		for operation, limitType := range timeoutsType.AttributeTypes {
			if !limitType.Is(tftypes.String) {
				return encoded
			}
			byOperation[operation] = tftypes.NewValue(limitType, limits[operation])
		}
		timeouts = tftypes.NewValue(timeoutsType, byOperation)
	}
	return codec.Encode(tfvalue.With(object, "timeouts", timeouts))
}
