// Package plugintest starts a Terraform provider's binary with nothing of Bulkhead's in between, for tests that ask
// what the binary itself does.
package plugintest

import (
	"context"
	"net"
	"os/exec"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfclient"
)

// Provider is a running binary.
type Provider struct {
	tfprotov6.ProviderServer
	Schema *tfprotov6.GetProviderSchemaResponse
	// Address is where it listens.
	Address net.Addr
}

// Start runs a binary of protocol 5 until the test ends, with env as its whole environment.
func Start(t testing.TB, path string, env ...string) Provider {
	t.Helper()
	cmd := exec.Command(path)
	cmd.Env = env
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		VersionedPlugins: map[int]plugin.PluginSet{5: {"provider": connection{}}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              cmd,
		SkipHostEnv:      true,
		Logger:           hclog.NewNullLogger(),
	})
	t.Cleanup(client.Kill)
	rpc, err := client.Client()
	require.NoError(t, err, "starting %s", path)
	dispensed, err := rpc.Dispense("provider")
	require.NoError(t, err)

	p := Provider{ProviderServer: dispensed.(tfprotov6.ProviderServer), Address: client.ReattachConfig().Addr}
	p.Schema, err = p.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	return p
}

// connection is the client's side of the plugin.
type connection struct {
	plugin.Plugin
	plugin.GRPCPlugin
}

func (connection) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return tfclient.New(conn, 5)
}
