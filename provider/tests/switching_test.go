package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// officialProgram is the program from which pulumi-confluentcloud wrote official-stack.json.
const officialProgram = `
const kafka = {
	kafkaCluster: {id: "lkc-aaa111"},
	restEndpoint: process.env.SANDBOX_URL,
	credentials: pulumi.secret({key: "K", secret: "S3CR3T"}),
};
const version = "2.82.0";
resource("ServiceAccount", "app", {description: "app"}, {version});
resource("KafkaTopic", "orders", {...kafka, topicName: "orders", partitionsCount: 3, config: {"retention.ms": "60000"}}, {version});
resource("KafkaAcl", "acl", {
	...kafka, resourceType: "TOPIC", resourceName: "t0", patternType: "LITERAL",
	principal: "User:sa-aaa111", host: "*", operation: "READ", permission: "ALLOW",
}, {version});
`

// openOfficialStack gives a sandbox the objects of official-stack.json, and a stack its state.
func openOfficialStack(t *testing.T) (*pulumitest.Stack, *sandbox.Server) {
	text, err := os.ReadFile(testenv.Shared(t, "confluent/official-stack.json"))
	require.NoError(t, err)
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	cloud.SeedKafka("lkc-aaa111")
	cloud.PutKey(sandbox.APIKey{ID: "K", Secret: "S3CR3T", Resource: "lkc-aaa111"})
	cloud.PutServiceAccount(sandbox.ServiceAccount{ID: "sa-000038", Name: "app-63cf938", Description: "app"})
	cloud.PutTopic(sandbox.Topic{Cluster: "lkc-aaa111", Name: "orders", Partitions: 3, Config: map[string]string{"retention.ms": "60000"}})
	cloud.PutACL(sandbox.ACL{
		Cluster: "lkc-aaa111", ResourceType: "TOPIC", ResourceName: "t0", PatternType: "LITERAL",
		Principal: "User:sa-aaa111", Host: "*", Operation: "READ", Permission: "ALLOW",
	})

	// The plugin is found through the one line of docs/switching.md, and not on PATH.
	s := pulumitest.New(t, pulumitest.Options{Sandbox: cloud, Project: "probe", Stack: "mix", JS: officialProgram, Plugins: []string{t.TempDir()}})
	folder := filepath.Dir(testenv.Bin(t, "pulumi-resource-confluentcloud"))
	s.WriteFile("Pulumi.yaml", fmt.Sprintf(`
name: probe
runtime: {name: nodejs, options: {typescript: false}}
plugins: {providers: [{name: confluentcloud, path: %q}]}
`, folder))

	// The export's secrets are in clear, so this stack's own passphrase can take over.
	var official, empty struct {
		Version    int            `json:"version"`
		Deployment map[string]any `json:"deployment"`
	}
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "http://127.0.0.1:18099", cloud.URL)), &official))
	require.NoError(t, json.Unmarshal([]byte(s.Export().JSON), &empty))
	official.Deployment["secrets_providers"] = empty.Deployment["secrets_providers"]
	s.ImportState(pulumitest.JSON(official))
	return s, cloud
}

func TestOfficialStack(t *testing.T) {
	t.Parallel()
	s, cloud := openOfficialStack(t)
	before := s.Export()
	s.NoChanges()
	s.Refresh("--expect-no-changes")
	s.Up("--expect-no-changes")
	assert.Empty(t, cloud.Writes())

	// What pulumi-confluentcloud reads back is as it left it.
	after := s.Export()
	for _, old := range before.Managed() {
		now, _ := after.Find(old.Name())
		assert.Equal(t, pulumitest.Plain(old.Outputs), pulumitest.Plain(now.Outputs), old.Name())
		assert.Equal(t, old.Inputs["__defaults"], now.Inputs["__defaults"], old.Name())
		assert.Equal(t, pulumitest.IsSecret(old.Outputs["credentials"]), pulumitest.IsSecret(now.Outputs["credentials"]), old.Name())
	}

	s.SetProgram(strings.NewReplacer(`"60000"`, `"90000"`, `description: "app"`, `description: "orders"`).Replace(officialProgram))
	assert.Equal(t, map[string]string{"app": "update", "orders": "update"}, s.Plan())
	s.Up()
	assert.Equal(t, "90000", cloud.State().Topics[0].Config["retention.ms"])
	assert.Contains(t, cloud.State().ServiceAccounts, sandbox.ServiceAccount{ID: "sa-000038", Name: "app-63cf938", Description: "orders"})

	s.Destroy()
	assert.Empty(t, cloud.State().Topics)
	assert.Empty(t, cloud.State().ACLs)
	assert.Empty(t, s.Export().Managed())
}

func TestOfficialStackIsDestroyedAsItStands(t *testing.T) {
	t.Parallel()
	s, cloud := openOfficialStack(t)
	s.Destroy()
	assert.Len(t, cloud.Writes(), 3)
	assert.Empty(t, cloud.State().Topics)
	assert.Empty(t, cloud.State().ACLs)
}

func TestAStackMovesBetweenEngines(t *testing.T) {
	t.Parallel()
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	s := pulumitest.New(t, pulumitest.Options{Sandbox: cloud, Env: map[string]string{pulumitest.UpstreamVariable: "builtin"}, JS: `
const env = resource("Environment", "env", {});
const cluster = resource("KafkaCluster", "cluster", {
	availability: "SINGLE_ZONE", cloud: "AWS", region: "us-east-1", basic: {}, environment: {id: env},
}, {customTimeouts: {create: "5m"}});
resource("ServiceAccount", "app", {});
`})
	s.Up()
	s.SetEnv(pulumitest.UpstreamVariable, testenv.Bin(t, "terraform-provider-faulty"))
	assert.NotContains(t, s.NoChanges().Output, "built-in engine")
	s.Refresh("--expect-no-changes")
	s.SetEnv(pulumitest.UpstreamVariable, "builtin")
	result := s.NoChanges()
	assert.Equal(t, 1, strings.Count(result.Output, "built-in engine"), result.Output)
}
