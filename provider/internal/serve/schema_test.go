package serve_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/serve"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// watched is the built-in probe, with a function in front that may fail a call.
func watched(t *testing.T, before func(method string) error) serve.Options {
	o := builtin(t)
	o.Spec.Builtin = func(bool) (tfprotov6.ProviderServer, error) {
		next, err := inproc.New(probe())
		return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
			if err := before(call.Method); err != nil {
				return nil, err
			}
			return call.Send(ctx, next)
		}), err
	}
	return o
}

func TestTheSchemaIsFetchedOnceAndEachKindOfClientGetsItsOwn(t *testing.T) {
	var fetches atomic.Int64
	o := watched(t, func(method string) error {
		if method == "GetProviderSchema" {
			fetches.Add(1)
		}
		return nil
	})
	var err error
	o.Patch, err = patch.Parse([]byte("provider: {secrets: [key]}"))
	require.NoError(t, err)
	server := start(t, o)
	setting := func(c client, key string) *tfprotov6.SchemaAttribute {
		schema, err := c.configure(key).GetProviderSchema(t.Context(), nil)
		require.NoError(t, err)
		assert.True(t, schema.ServerCapabilities.GetProviderSchemaOptional)
		return schema.Provider.Block.Attributes[0]
	}
	for _, key := range []string{"a", "b"} {
		guarded, bare := setting(dial(t, server), key), setting(attach(t, server.Providers()), key)
		assert.True(t, guarded.Sensitive)
		assert.Empty(t, guarded.Description)
		assert.False(t, bare.Sensitive)
		assert.Equal(t, "Who calls.", bare.Description)
	}
	assert.EqualValues(t, 1, fetches.Load())
}

func TestAFailedAnswerIsNotKept(t *testing.T) {
	onEachClient(t, func(t *testing.T, connect func(*serve.Server) client) {
		var asked atomic.Int64
		c := connect(start(t, watched(t, func(method string) error {
			if method == "GetMetadata" && asked.Add(1) == 1 {
				return errors.New("not this time")
			}
			return nil
		})))
		resp, err := c.GetMetadata(t.Context(), nil)
		assert.Contains(t, outcomeOf(nil, resp.Diagnostics, err).problem(), "not this time")
		for range 2 {
			resp, err = c.GetMetadata(t.Context(), nil)
			require.NoError(t, err)
			assert.Len(t, resp.Resources, 1)
		}
		assert.EqualValues(t, 2, asked.Load())
	})
}

func TestALayerServesOnlyClientsWithNoGuard(t *testing.T) {
	o := builtin(t)
	o.Layer = func(next tfprotov6.ProviderServer) (tfprotov6.ProviderServer, error) {
		return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
			if call.Method == "ReadResource" {
				panic("in the layer")
			}
			return call.Send(ctx, next)
		}), nil
	}
	server := start(t, o)
	diagtest.Want(t, dial(t, server).configure("a").read(t.Context(), "").text, "BH2001", "in the layer")
	assert.Equal(t, "a", attach(t, server.Providers()).configure("a").look().Key)
}
