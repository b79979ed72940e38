package tests

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install/installtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

// One stack lives through every way of getting an engine, with the test provider published as the pinned release.
func TestPluginInstallsItsUpstream(t *testing.T) {
	t.Parallel()
	pin, _ := upstream.Lookup("confluent")
	program, err := os.ReadFile(testenv.Bin(t, "terraform-provider-faulty"))
	require.NoError(t, err)
	registry := installtest.NewRegistry(t, pin, installtest.Zip(t, map[string]string{installtest.Executable(pin): string(program)}))
	server := httptest.NewServer(registry)
	t.Cleanup(server.Close)

	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	s := pulumitest.New(t, pulumitest.Options{
		Sandbox: cloud,
		JS:      `resource("Environment", "dev", {displayName: "dev"})`,
		Env:     map[string]string{pin.Variable(): ""},
	})
	require.Contains(t, s.Up().Diagnostics(), "using the built-in engine, for loopback endpoints only")

	s.SetEnv("BULKHEAD_REGISTRY", server.URL)
	said := s.Preview().Diagnostics()
	require.Equal(t, 1, strings.Count(said, "using the vendor's binary "+pin.Version+", verified from 127.0.0.1"), said)

	requests := registry.Requests.Load()
	s.NoChanges()
	require.Equal(t, requests, registry.Requests.Load())
	require.EqualValues(t, 1, registry.Downloads.Load())

	installed, err := filepath.Glob(filepath.Join(s.BulkheadHome, "upstreams/v1/*/*/*/*/package/*"))
	require.NoError(t, err)
	require.Len(t, installed, 1)
	require.NoError(t, os.Remove(installed[0]))
	require.NoError(t, os.WriteFile(installed[0], append(program, 0), 0o755))
	diagtest.Want(t, s.Fail("destroy").Output, "BH3013", "bulkhead upstream install confluent --download")
	require.Len(t, cloud.State().Environments, 1)
}

func TestAProgramThatIsNoProviderIsNamedAsSuch(t *testing.T) {
	t.Parallel()
	script := filepath.Join(t.TempDir(), "provider")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\necho hello\n"), 0o700))
	s := pulumitest.New(t, pulumitest.Options{
		Sandbox: pulumitest.Sandbox(t, sandbox.Faults{}), JS: `resource("ServiceAccount", "app")`,
		Env: map[string]string{pulumitest.UpstreamVariable: script},
	})
	output := s.Fail("preview").Output
	diagtest.Want(t, output, "BH2004")
	assert.NotContains(t, output, "BH2110")
}
