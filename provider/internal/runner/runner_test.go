package runner_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install/installtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

// TestMain doubles as a vendor's binary.
func TestMain(m *testing.M) {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		os.Exit(m.Run())
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider { return provider("vendor") }})
}

// provider has one data source, whose name tells the engine.
func provider(name string) *schema.Provider {
	return &schema.Provider{
		DataSourcesMap: map[string]*schema.Resource{name: {}},
		ConfigureContextFunc: func(ctx context.Context, _ *schema.ResourceData) (any, sdkdiag.Diagnostics) {
			tflog.Debug(ctx, "the password is hunter2")
			return nil, nil
		},
	}
}

// offerVendor offers a release that starts this test binary.
func offerVendor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the release is a shell script")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	t.Setenv("RUNNER_TEST_BINARY", self)
	offer(t, pin, "#!/bin/sh\nexec \"$RUNNER_TEST_BINARY\"\n")
}

func open(t *testing.T, s runner.Spec) (runner.Runner, runner.Choice) {
	r, choice, err := runner.Open(t.Context(), s)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	return r, choice
}

func dataSources(t *testing.T, r runner.Runner) map[string]*tfprotov6.Schema {
	response, err := r.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	return response.DataSourceSchemas
}

func TestOpenStartsTheChosenEngine(t *testing.T) {
	installtest.Isolate(t)
	engine := func() map[string]*tfprotov6.Schema {
		r, _ := open(t, runner.Spec{Upstream: "confluent", Builtin: func(loopbackOnly bool) (tfprotov6.ProviderServer, error) {
			return inproc.New(provider(fmt.Sprint("loopback_only_", loopbackOnly)))
		}})
		return dataSources(t, r)
	}

	require.Contains(t, engine(), "loopback_only_true")
	offerVendor(t)
	require.Contains(t, engine(), "vendor")
	t.Setenv(variable, "builtin")
	require.Contains(t, engine(), "loopback_only_false")
}

func TestBinaryChangedUnderARunnerIsNotStarted(t *testing.T) {
	installtest.Isolate(t)
	offerVendor(t)
	r, choice := open(t, spec)
	require.NoError(t, os.WriteFile(choice.Path, []byte("#!/bin/sh\nexec \"$RUNNER_TEST_BINARY\" # changed\n"), 0o755))

	_, err := r.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	diagtest.Want(t, fmt.Sprint(err), "BH3013")
}

func TestVendorsLogIsRelayedOnlyOnRequest(t *testing.T) {
	installtest.Isolate(t)
	offerVendor(t)
	t.Setenv("TF_LOG", "trace")
	for value, want := range map[string]bool{"": false, "0": false, "1": true} {
		t.Setenv(runner.LogVariable, value)
		var relayed atomic.Bool
		r, _, err := runner.Open(t.Context(), runner.Spec{Upstream: "confluent", Log: func(line string) {
			if strings.Contains(line, "hunter2") {
				relayed.Store(true)
			}
		}})
		require.NoError(t, err)
		_, err = r.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
			Config: &tfprotov6.DynamicValue{MsgPack: []byte{0x80}}, // An empty object.
		})
		require.NoError(t, r.Close())
		require.NoError(t, err)
		require.Equal(t, want, relayed.Load(), "%s=%s", runner.LogVariable, value)
	}
}

func TestRealBinaryFromAPluginCache(t *testing.T) {
	binary, err := os.ReadFile(testenv.Tool(t, "terraform-provider-helm"))
	require.NoError(t, err)
	cache := installtest.Isolate(t)
	t.Setenv("TF_PLUGIN_CACHE_DIR", cache)
	helm, _ := upstream.Lookup("helm")
	installtest.Unpacked(t, cache, helm, string(binary))

	r, _ := open(t, runner.Spec{Upstream: "helm"})
	require.Contains(t, dataSources(t, r), "helm_template")
}
