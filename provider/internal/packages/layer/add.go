package layer

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// Add serves SDKv2 resources in this process, beside the upstream's. They have no settings of their own: a hook given
// to Settings can hand them the upstream's. terraform-plugin-mux would demand one settings schema of both sides.
func Add(upstream tfprotov6.ProviderServer, resources map[string]*schema.Resource) (tfprotov6.ProviderServer, error) {
	own, err := inproc.New(&schema.Provider{ResourcesMap: resources})
	if err != nil {
		return nil, err
	}
	return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
		if resources[call.TypeName()] != nil {
			return call.Send(ctx, own)
		}
		switch req := call.Request.(type) {
		case *tfprotov6.GetProviderSchemaRequest:
			theirs, err := upstream.GetProviderSchema(ctx, req)
			if err != nil || diag.HasError(theirs.Diagnostics) {
				return theirs, err
			}
			ours, err := own.GetProviderSchema(ctx, req)
			if err != nil {
				return nil, err
			}
			joined := *theirs
			joined.ResourceSchemas = map[string]*tfprotov6.Schema{}
			maps.Copy(joined.ResourceSchemas, theirs.ResourceSchemas)
			maps.Copy(joined.ResourceSchemas, ours.ResourceSchemas)
			return &joined, nil
		case *tfprotov6.StopProviderRequest:
			_, ownErr := own.StopProvider(ctx, req)
			resp, err := call.Send(ctx, upstream)
			return resp, errors.Join(err, ownErr)
		}
		return call.Send(ctx, upstream)
	}), nil
}
