// Package layer holds what a package's Layer is built from: hooks that see the decoded values of one resource type or
// of the settings, and a way to add SDKv2 resources to an upstream. It knows no vendor.
package layer

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// Hook handles one call. It may change the exchange before and after it calls Send.
type Hook func(ctx context.Context, x *Exchange)

// Hooks are those of one resource type. A call whose hook is nil passes as it is, as does the plan of a delete and the
// delete itself.
type Hooks struct{ Validate, Plan, Apply, Read Hook }

// Resource puts hooks around the calls about one resource type.
func Resource(next tfprotov6.ProviderServer, typeName string, hooks Hooks) tfprotov6.ProviderServer {
	pick := func(all *tfprotov6.GetProviderSchemaResponse) *tfprotov6.Schema { return all.ResourceSchemas[typeName] }
	return intercept(next, typeName, pick, func(call tfrpc.Call) Hook {
		if call.TypeName() != typeName {
			return nil
		}
		switch req := call.Request.(type) {
		case *tfprotov6.ValidateResourceConfigRequest:
			return hooks.Validate
		case *tfprotov6.ReadResourceRequest:
			return hooks.Read
		case *tfprotov6.PlanResourceChangeRequest:
			if !tfrpc.IsNull(req.ProposedNewState) {
				return hooks.Plan
			}
		case *tfprotov6.ApplyResourceChangeRequest:
			if !tfrpc.IsNull(req.PlannedState) {
				return hooks.Apply
			}
		}
		return nil
	})
}

// Settings puts hooks, which may be nil, around the two calls that carry the provider's settings in Config.
func Settings(next tfprotov6.ProviderServer, validate, configure Hook) tfprotov6.ProviderServer {
	pick := func(all *tfprotov6.GetProviderSchemaResponse) *tfprotov6.Schema { return all.Provider }
	return intercept(next, "its settings", pick, func(call tfrpc.Call) Hook {
		switch call.Request.(type) {
		case *tfprotov6.ValidateProviderConfigRequest:
			return validate
		case *tfprotov6.ConfigureProviderRequest:
			return configure
		}
		return nil
	})
}

// intercept learns the schema as it passes: the guard asks for it before any other call.
func intercept(
	next tfprotov6.ProviderServer, what string,
	pick func(*tfprotov6.GetProviderSchemaResponse) *tfprotov6.Schema, hookFor func(tfrpc.Call) Hook,
) tfprotov6.ProviderServer {
	var known atomic.Pointer[tfvalue.Codec]
	return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
		if hook := hookFor(call); hook != nil {
			codec := known.Load()
			if codec == nil {
				return nil, errors.New("the provider was called before its schema was read")
			}
			return exchange(ctx, next, call, *codec, hook)
		}
		resp, err := call.Send(ctx, next)
		if all, ok := resp.(*tfprotov6.GetProviderSchemaResponse); ok && err == nil && !diag.HasError(all.Diagnostics) {
			schema := pick(all)
			if schema == nil {
				return nil, fmt.Errorf("the upstream has no schema for %s", what)
			}
			known.Store(new(tfvalue.NewCodec(schema)))
		}
		return resp, err
	})
}
