// Package packagetest holds the set-up and the checks that the tests of a package over a vendor's binary share.
package packagetest

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

func upstreamVariable(p packages.Package) string {
	return "BULKHEAD_UPSTREAM_" + strings.ToUpper(p.Upstream)
}

// Isolate gives the test an environment of its own, with env and none of the caller's settings or credentials. In it
// the package runs on the real binary of its upstream, and a call past loopback fails the test.
func Isolate(t testing.TB, p packages.Package, env map[string]string) {
	binary := testenv.Tool(t, "terraform-provider-"+p.Upstream)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if name != "" && !slices.Contains([]string{"PATH", "TMPDIR", "SYSTEMROOT", "CI"}, name) && !strings.HasPrefix(name, "BULKHEAD_TEST_") {
			t.Setenv(name, "") // This restores it afterwards.
			require.NoError(t, os.Unsetenv(name))
		}
	}
	home, proxy := t.TempDir(), pulumitest.DeadEnd(t)
	all := map[string]string{
		"HOME": home, "BULKHEAD_HOME": home, "BULKHEAD_REGISTRY": "off", upstreamVariable(p): binary,
		"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy,
	}
	maps.Copy(all, env)
	for name, value := range all {
		t.Setenv(name, value)
	}
}

// Verify checks the package's two data files against its upstream's schema, and that it offers the given tokens and
// no others, which it tells without starting the upstream.
func Verify(t *testing.T, p packages.Package, tokens ...string) {
	Isolate(t, p, nil)
	pipeline, err := p.Open(t.Context(), packages.Output{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, pipeline.Close()) }()
	rules, err := p.Rules()
	require.NoError(t, err)
	assert.NoError(t, rules.Verify(pipeline.Source.Schema))
	assert.NoError(t, mapping.Verify(pipeline.Source))
	mapped := mapping.New(pipeline.Source)
	assert.ElementsMatch(t, tokens, slices.AppendSeq(slices.Collect(maps.Keys(mapped.Resources)), maps.Keys(mapped.Functions)))

	t.Setenv(upstreamVariable(p), filepath.Join(t.TempDir(), "absent"))
	resp, err := bridgetest.New(t, p).GetSchema(t.Context(), &pulumirpc.GetSchemaRequest{})
	require.NoError(t, err)
	var schema struct{ Resources, Functions map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(resp.GetSchema()), &schema))
	maps.DeleteFunc(schema.Functions, func(token string, _ json.RawMessage) bool { return strings.HasPrefix(token, "pulumi:") })
	assert.ElementsMatch(t, tokens, slices.AppendSeq(slices.Collect(maps.Keys(schema.Resources)), maps.Keys(schema.Functions)))
}

// Step plans inputs against a resource, and returns what Pulumi would do: "same", "update" or "replace".
func Step(t testing.TB, p *bridgetest.Provider, old bridgetest.Resource, inputs bridgetest.Map) string {
	t.Helper()
	diff, err := p.Plan(old, inputs)
	require.NoError(t, err)
	switch {
	case len(diff.GetReplaces()) > 0:
		return "replace"
	case diff.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME:
		return "update"
	}
	return "same"
}
