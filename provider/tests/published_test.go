package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

func TestPublishedNpmSDKRunsOnOurPlugin(t *testing.T) {
	t.Parallel()
	modules := filepath.Join(t.TempDir(), "node_modules")
	require.NoError(t, os.Mkdir(modules, 0o700))
	require.NoError(t, os.Symlink(testenv.ToolDir(t, "node_modules/@pulumi"), filepath.Join(modules, "@pulumi")))
	runPublished(t, pulumitest.Options{Dir: ordersPrograms + "nodejs", NodeModules: modules})
}

func TestPublishedPyPISDKRunsOnOurPlugin(t *testing.T) {
	t.Parallel()
	runPublished(t, pulumitest.Options{
		Dir: ordersPrograms + "python", Venv: testenv.ToolDir(t, "venv"),
		Env: map[string]string{"PYTHONPATH": testenv.ToolDir(t, "published")},
	})
}

func runPublished(t *testing.T, o pulumitest.Options) {
	s := newOrdersStack(t, o)
	s.refuseThenDeploy(t)
	acl, _ := s.Export().Find("write")
	assert.Contains(t, acl.Provider, "::default_2_", "the provider is named after the published SDK's version, not ours")
	assert.NotContains(t, s.NoChanges().Output, "expected to have version")

	// The command asks the plugin for the schema at the SDK's version. The language hosts here cannot generate code, so
	// the run ends when it has loaded that, as it does with any plugin.
	account := s.cloud.PutServiceAccount(sandbox.ServiceAccount{Name: "by-hand"})
	imported := s.Try("import", "confluentcloud:index/serviceAccount:ServiceAccount", "by-hand", account.ID, "--protect=false")
	assert.NotContains(t, imported.Output, "loader returned")
	assert.Contains(t, s.Export().IDs("ServiceAccount"), account.ID, imported.Output)

	s.Destroy()
	held := s.cloud.State()
	assert.Empty(t, held.ServiceAccounts)
	assert.Empty(t, held.Topics)
	assert.Empty(t, held.ACLs)
}
