package confluentcloud_test

import (
	"bufio"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
)

// converted reads a mapping with the bridge's own functions, as a converter does. By Terraform type it gives the token,
// and by path below that the Pulumi name and the shape, such as "basic: single list".
func converted(t *testing.T, resp *pulumirpc.GetMappingResponse) map[string]string {
	var marshalled info.MarshallableProvider
	require.NoError(t, json.Unmarshal(resp.GetData(), &marshalled))
	p := marshalled.Unmarshal()
	all := map[string]string{"provider": resp.GetProvider(), "name": p.Name}
	addFields(all, "provider", p.P.Schema(), p.Config)
	for name, r := range p.Resources {
		all[name] = string(r.Tok)
		addFields(all, name, p.P.ResourcesMap().Get(name).Schema(), r.Fields)
	}
	for name, d := range p.DataSources {
		all["data."+name] = string(d.Tok)
		addFields(all, "data."+name, p.P.DataSourcesMap().Get(name).Schema(), d.Fields)
	}
	return all
}

func addFields(all map[string]string, path string, schemas shim.SchemaMap, fields map[string]*info.Schema) {
	for name, s := range schemas.Range {
		shape := strings.ToLower(strings.Replace(s.Type().String(), "Set", "List", 1)) // Both become arrays.
		if tfbridge.IsMaxItemsOne(s, fields[name]) {
			shape = "single " + shape
		}
		all[path+"."+name] = tfbridge.TerraformToPulumiNameV2(name, schemas, fields) + ": " + shape
		if block, ok := s.Elem().(shim.Resource); ok {
			var inner map[string]*info.Schema
			if f := fields[name]; f != nil && f.Elem != nil {
				inner = f.Elem.Fields
			}
			addFields(all, path+"."+name, block.Schema(), inner)
		}
	}
}

var terraformMapping = &pulumirpc.GetMappingRequest{Key: "terraform", Provider: "confluent"}

func TestTerraformProgramsConvertWithNoEngine(t *testing.T) {
	resp, err := bridgetest.New(t, engineless()).GetMapping(t.Context(), terraformMapping)
	require.NoError(t, err)
	all := converted(t, resp)
	assert.Subset(t, all, map[string]string{
		"provider":                 "confluent",
		"provider.cloud_api_key":   "cloudApiKey: string",
		"provider.oauth":           "oauth: single list",
		"confluent_tag":            "confluentcloud:index/tag:Tag",
		"data.confluent_ip_filter": "confluentcloud:index/getIpFilter:getIpFilter",

		"confluent_kafka_topic.partitions_count":         "partitionsCount: int",
		"confluent_kafka_topic.config":                   "config: map",
		"confluent_cluster_link.link_name":               "link: string",
		"confluent_kafka_cluster.basic":                  "basic: single list",
		"confluent_kafka_cluster.enterprise":             "enterprises: list",
		"data.confluent_kafka_cluster.basic":             "basics: list",
		"confluent_api_key.managed_resource.environment": "environment: single list",
	})
	tokens := 0
	for _, text := range all {
		if strings.HasPrefix(text, "confluentcloud:index/") {
			tokens++
		}
	}
	assert.Equal(t, 64+63, tokens)
}

func TestOnlyADropInClaimsItsUpstream(t *testing.T) {
	for _, c := range []struct {
		key, provider  string
		dropIn         bool
		listed, mapped string
	}{
		{"terraform", "confluent", true, "confluent", "confluent"},
		{"tf", "", true, "confluent", "confluent"},
		{"terraform", "aws", true, "confluent", ""},
		{"kubernetes", "", true, "", ""},
		{"terraform", "confluent", false, "", ""},
	} {
		pkg := engineless()
		if !c.dropIn {
			pkg.PeerVersion = ""
		}
		p := bridgetest.New(t, pkg)
		list, err := p.GetMappings(t.Context(), &pulumirpc.GetMappingsRequest{Key: c.key})
		require.NoError(t, err)
		assert.Equal(t, c.listed, strings.Join(list.GetProviders(), ","), c)
		resp, err := p.GetMapping(t.Context(), &pulumirpc.GetMappingRequest{Key: c.key, Provider: c.provider})
		require.NoError(t, err)
		assert.Equal(t, c.mapped, resp.GetProvider(), c)
		assert.Equal(t, c.mapped == "", len(resp.GetData()) == 0, c)
	}
}

// An extra. The peer may be a partial build, so ours may map more types.
func TestMappingIsThatOfThePeer(t *testing.T) {
	path := os.Getenv("BULKHEAD_TEST_PEER")
	if path == "" {
		t.Skip("BULKHEAD_TEST_PEER does not name the plugin of pulumi-confluentcloud")
	}
	resp, err := startPlugin(t, path).GetMapping(t.Context(), terraformMapping)
	require.NoError(t, err)
	theirs := converted(t, resp)
	require.Contains(t, theirs, "confluent_kafka_cluster.basic")
	resp, err = bridgetest.New(t, engineless()).GetMapping(t.Context(), terraformMapping)
	require.NoError(t, err)
	ours := converted(t, resp)

	paths := maps.Clone(ours)
	maps.Copy(paths, theirs)
	compared := 0
	for path := range paths {
		entity, field, _ := strings.Cut(strings.Replace(path, "data.", "data/", 1), ".")
		// Whether a type declares its `id` makes no difference, as every type has one by that name.
		if theirs[strings.Replace(entity, "/", ".", 1)] != "" && field != "id" {
			assert.Equal(t, theirs[path], ours[path], path)
			compared++
		}
	}
	t.Logf("compared %d tokens and fields", compared)
}

// startPlugin runs a Pulumi plugin with no engine and no settings until the test ends.
func startPlugin(t *testing.T, path string) pulumirpc.ResourceProviderClient {
	cmd := exec.CommandContext(t.Context(), path)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	port, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	conn, err := grpc.NewClient("127.0.0.1:"+strings.TrimSpace(port),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return pulumirpc.NewResourceProviderClient(conn)
}
