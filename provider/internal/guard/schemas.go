package guard

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// schemaCache holds upstream's schema, which is fetched on first use, and a codec for each type that has been used.
type schemaCache struct {
	source tfprotov6.ProviderServer
	patch  *patch.Patch

	fetching sync.Mutex
	all      atomic.Pointer[tfprotov6.GetProviderSchemaResponse]
	codecs   sync.Map // From *tfprotov6.Schema to tfvalue.Codec.
}

// get returns the schema, which the caller must not change. A failure is not cached.
func (s *schemaCache) get(ctx context.Context) (*tfprotov6.GetProviderSchemaResponse, error) {
	if all := s.all.Load(); all != nil {
		return all, nil
	}
	s.fetching.Lock()
	defer s.fetching.Unlock()
	if s.all.Load() == nil {
		resp, err := s.source.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
		if err != nil || diag.HasError(resp.Diagnostics) {
			return resp, err
		}
		s.all.Store(withSensitive(*resp, s.patch))
	}
	return s.all.Load(), nil
}

// codec returns the codec for the values in a call: those of its type, or else the provider's settings.
func (s *schemaCache) codec(ctx context.Context, call tfrpc.Call) (tfvalue.Codec, error) {
	all, err := s.get(ctx)
	if err != nil {
		return tfvalue.Codec{}, err
	}
	if i := slices.IndexFunc(all.Diagnostics, diag.IsError); i >= 0 {
		return tfvalue.Codec{}, diag.Unpack(all.Diagnostics[i])
	}
	schema := all.Provider
	if !isAboutSettings(call) {
		if schema = all.ResourceSchemas[call.TypeName()]; isDataSource(call) {
			schema = all.DataSourceSchemas[call.TypeName()]
		}
		if schema == nil {
			return tfvalue.Codec{}, fmt.Errorf("the provider has no type called %q", call.TypeName())
		}
	}
	codec, ok := s.codecs.Load(schema)
	if !ok {
		codec, _ = s.codecs.LoadOrStore(schema, tfvalue.NewCodec(schema))
	}
	return codec.(tfvalue.Codec), nil
}

func isAboutSettings(call tfrpc.Call) bool {
	return call.Method == "ValidateProviderConfig" || call.Method == "ConfigureProvider"
}

func isDataSource(call tfrpc.Call) bool {
	return call.Method == "ReadDataSource" || call.Method == "ValidateDataResourceConfig"
}
