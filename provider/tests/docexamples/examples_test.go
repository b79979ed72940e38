// Package docexamples previews the examples in the docs comments of Pulumi's published Confluent SDK, which are what
// users copy. They are read from the installed SDK, and are no part of this repository.
package docexamples

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/shapetest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// refusal is why an example does not preview: the resource or function that is refused, and part of the error.
type refusal struct{ of, text string }

var (
	environments = refusal{"ApiKey", "BH2101: `ApiKey` has no property `managedResource.environments`"}

	// byBulkhead holds what pulumi-confluentcloud previews, but only while the values in `managedResource` are unknown.
	// It refuses the property in the middle of `up`, once they are known. The SDK's types refuse it too.
	byBulkhead = map[string]refusal{
		"apiKey.1": environments, "apiKey.2": environments, "apiKey.3": environments, "apiKey.4": environments,
	}

	// byUpstream holds the lookups that lack an argument that Confluent's provider requires.
	byUpstream = map[string]refusal{
		"businessMetadataBinding.1": {"getKafkaTopic", "is required"},
		"businessMetadataBinding.2": {"getKafkaTopic", "is required"},
		"tagBinding.1":              {"getKafkaTopic", "is required"},
		"tagBinding.2":              {"getKafkaTopic", "is required"},
		"getKafkaTopic.2":           {"getKafkaTopic", "is required"},
		"getCatalogIntegration.2":   {"getCatalogIntegration", "is required"},
		"getFlinkArtifact.1":        {"getFlinkArtifact", "is required"},
		"getTableflowTopic.2":       {"getTableflowTopic", "is required"},
	}
)

func TestExamplesOnTheEngine(t *testing.T) {
	check(t, preview(t, pulumitest.Options{}, engineTypes(t)), byBulkhead, byUpstream)
}

// The rules of the types that an engine lacks are tried in front of a stand-in, which accepts everything.
func TestExamplesOfAllTypesOnAStandIn(t *testing.T) {
	testenv.Tool(t, "pulumi")
	declared, err := confluentcloud.Package().Declared()
	require.NoError(t, err)
	o := pulumitest.Options{Env: map[string]string{"TF_REATTACH_PROVIDERS": serve(t, shapetest.Echo(declared.Schema))}}
	check(t, preview(t, o, typesOf(declared)), byBulkhead)
}

// An extra, which shows that the lists are right about the peer.
func TestExamplesOnThePeer(t *testing.T) {
	peer := os.Getenv("BULKHEAD_TEST_PEER")
	if peer == "" || !pulumitest.Vendor() {
		t.Skipf("needs the peer's plugin in BULKHEAD_TEST_PEER, and a binary in %s", pulumitest.UpstreamVariable)
	}
	plugins := t.TempDir()
	require.NoError(t, os.Symlink(peer, filepath.Join(plugins, "pulumi-resource-confluentcloud")))
	check(t, preview(t, pulumitest.Options{Plugins: []string{plugins}}, engineTypes(t)), byUpstream)
}

// check fails on a refusal that is in none of the lists, and on a listed one that did not happen.
func check(t *testing.T, o outcome, lists ...map[string]refusal) {
	unexpected := maps.Clone(o.refused)
	for _, list := range lists {
		for id, r := range list {
			if slices.Contains(o.used[id], r.of) {
				assert.Contains(t, o.refused[id], r.text, id)
				delete(unexpected, id)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(unexpected)) {
		t.Errorf("%s is refused: %s", id, unexpected[id])
	}
	assert.Greater(t, len(o.used), 50)
	t.Logf("%d examples reached the plugin, which refused %v", len(o.used), slices.Sorted(maps.Keys(o.refused)))
}

// engineTypes names the resources and functions of the engine that stacks run on.
func engineTypes(t *testing.T) []string {
	testenv.Tool(t, "pulumi")
	t.Setenv("BULKHEAD_HOME", t.TempDir())
	t.Setenv(pulumitest.UpstreamVariable, cmp.Or(os.Getenv(pulumitest.UpstreamVariable), "builtin"))
	pipeline, err := confluentcloud.Package().Open(t.Context(), packages.Output{})
	require.NoError(t, err)
	require.NoError(t, pipeline.Close())
	return typesOf(pipeline.Source)
}

func typesOf(source mapping.Source) []string {
	var names []string
	m := mapping.New(source)
	for _, e := range slices.AppendSeq(slices.Collect(maps.Values(m.Resources)), maps.Values(m.Functions)) {
		if e.Schema != nil {
			names = append(names, e.Name)
		}
	}
	return names
}

// serve runs a provider until the test ends, and returns the value of TF_REATTACH_PROVIDERS that leads to it.
func serve(t *testing.T, server tfprotov6.ProviderServer) string {
	const source = "registry.terraform.io/confluentinc/confluent"
	started, ended := make(chan *plugin.ReattachConfig), make(chan error, 1)
	go func() {
		ended <- tf6server.Serve(source, func() tfprotov6.ProviderServer { return server },
			tf6server.WithDebug(t.Context(), started, nil), tf6server.WithoutLogStderrOverride(),
			tf6server.WithLoggingSink(t), tf6server.WithGoPluginLogger(hclog.NewNullLogger()))
	}()
	var c *plugin.ReattachConfig
	select {
	case c = <-started:
	case err := <-ended:
		t.Fatalf("cannot serve the stand-in: %v", err)
	}
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	return pulumitest.JSON(map[string]any{source: map[string]any{
		"Protocol": c.Protocol, "ProtocolVersion": c.ProtocolVersion, "Pid": c.Pid, "Test": true,
		"Addr": map[string]string{"Network": c.Addr.Network(), "String": c.Addr.String()},
	}})
}
