package kyuubi_test

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/kyuubi"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/kyuubi/kube"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/reattach"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/serve"
)

// throughASharedServer names the cluster and Helm's driver by variables that only the plugin has.
func throughASharedServer(t *testing.T, r *release) {
	rules, err := kyuubi.Package().Rules()
	require.NoError(t, err)
	server, err := serve.Start(t.Context(), serve.Options{
		Source: "hashicorp/helm", Choice: runner.Choice{Path: os.Getenv("BULKHEAD_UPSTREAM_HELM")}, PluginPatch: rules,
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Shutdown(context.Background())) })
	t.Setenv(reattach.Variable, server.Providers().String())
	t.Setenv("KUBE_CONFIG_PATH", r.cluster.Kubeconfig)
	t.Setenv("HELM_DRIVER", "configmap")

	r.pipeline = open(t, object{})
	require.NotNil(t, r.pipeline.Choice.Attached)
	r.up()
	assert.Contains(t, r.Names("configmaps"), "sh.helm.release.v1.k.v1")
}

// A variable that stayed behind would have the layer check one cluster, and a shared server install in another.
func TestEachVariableOfTheConnectionTravels(t *testing.T) {
	rules, err := kyuubi.Package().Rules()
	require.NoError(t, err)
	var read []string
	_, err = kube.New(object{"config_path": t.TempDir() + "/absent"}, func(name string) string {
		read = append(read, name)
		return ""
	})
	require.Error(t, err)
	require.Contains(t, read, "KUBE_CTX", "it came to the last of them")
	assert.Subset(t, rules.Variables(), read)
}
