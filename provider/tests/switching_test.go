package tests

import (
	"encoding/json"
	"fmt"
	"maps"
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

// officialStack is an export in the state format of pulumi-confluentcloud, and the objects that it stands for: one
// service account, one topic and one ACL.
type officialStack struct {
	export                          func(testing.TB) string
	project, stack, endpoint        string
	accountName, topicName, aclName string // As the program names the resources.
	key                             sandbox.APIKey
	account                         sandbox.ServiceAccount
	topic                           sandbox.Topic
	acl                             sandbox.ACL
}

var officialStacks = map[string]officialStack{
	"written": {
		export:  func(testing.TB) string { return "testdata/warehouse-stack.json" },
		project: "warehouse", stack: "live", endpoint: "https://api.test",
		accountName: "picker", topicName: "pallets", aclName: "scanners",
		key:     sandbox.APIKey{ID: "PICKERKEY", Secret: "picker-secret", Resource: "lkc-w5r3"},
		account: sandbox.ServiceAccount{ID: "sa-d3f8", Name: "picker-4be07a1", Description: "Picks pallets"},
		topic: sandbox.Topic{
			Cluster: "lkc-w5r3", Name: "stock.pallets", Partitions: 9,
			Config: map[string]string{"cleanup.policy": "compact", "retention.ms": "3600000"},
		},
		acl: sandbox.ACL{
			Cluster: "lkc-w5r3", ResourceType: "GROUP", ResourceName: "scanners-", PatternType: "PREFIXED",
			Principal: "User:sa-d3f8", Host: "*", Operation: "DESCRIBE", Permission: "ALLOW",
		},
	},
	// An extra: pulumi-confluentcloud itself wrote this one.
	"recorded": {
		export:  func(t testing.TB) string { return testenv.Shared(t, "confluent/official-stack.json") },
		project: "probe", stack: "mix", endpoint: "http://127.0.0.1:18099",
		accountName: "app", topicName: "orders", aclName: "acl",
		key:     sandbox.APIKey{ID: "K", Secret: "S3CR3T", Resource: "lkc-aaa111"},
		account: sandbox.ServiceAccount{ID: "sa-000038", Name: "app-63cf938", Description: "app"},
		topic: sandbox.Topic{
			Cluster: "lkc-aaa111", Name: "orders", Partitions: 3, Config: map[string]string{"retention.ms": "60000"},
		},
		acl: sandbox.ACL{
			Cluster: "lkc-aaa111", ResourceType: "TOPIC", ResourceName: "t0", PatternType: "LITERAL",
			Principal: "User:sa-aaa111", Host: "*", Operation: "READ", Permission: "ALLOW",
		},
	},
}

// program declares the objects as a user of the published SDK does.
func (o officialStack) program() string {
	return "const [names, key, account, topic, acl] = " +
		pulumitest.JSON([]any{
			[]string{o.accountName, o.topicName, o.aclName},
			map[string]any{"key": o.key.ID, "secret": o.key.Secret},
			map[string]any{"description": o.account.Description},
			map[string]any{"topicName": o.topic.Name, "partitionsCount": o.topic.Partitions, "config": o.topic.Config},
			map[string]any{
				"resourceType": o.acl.ResourceType, "resourceName": o.acl.ResourceName, "patternType": o.acl.PatternType,
				"principal": o.acl.Principal, "host": o.acl.Host, "operation": o.acl.Operation, "permission": o.acl.Permission,
			},
		}) + fmt.Sprintf(`;
const kafka = {kafkaCluster: {id: %q}, restEndpoint: process.env.SANDBOX_URL, credentials: pulumi.secret(key)};
const version = "2.82.0";
resource("ServiceAccount", names[0], account, {version});
resource("KafkaTopic", names[1], {...kafka, ...topic}, {version});
resource("KafkaAcl", names[2], {...kafka, ...acl}, {version});
`, o.topic.Cluster)
}

// open gives a sandbox the objects, and a stack their state.
func (o officialStack) open(t *testing.T) (*pulumitest.Stack, *sandbox.Server) {
	text, err := os.ReadFile(o.export(t))
	require.NoError(t, err)
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	cloud.SeedKafka(o.topic.Cluster)
	cloud.PutKey(o.key)
	cloud.PutServiceAccount(o.account)
	cloud.PutTopic(o.topic)
	cloud.PutACL(o.acl)

	// The plugin is found through the one line of docs/switching.md, and not on PATH.
	s := pulumitest.New(t, pulumitest.Options{
		Sandbox: cloud, Project: o.project, Stack: o.stack, JS: o.program(), Plugins: []string{t.TempDir()},
	})
	s.WriteFile("Pulumi.yaml", fmt.Sprintf(`
name: %s
runtime: {name: nodejs, options: {typescript: false}}
plugins: {providers: [{name: confluentcloud, path: %q}]}
`, o.project, filepath.Dir(testenv.Bin(t, "pulumi-resource-confluentcloud"))))

	// The export's secrets are in clear, so this stack's own passphrase can take over.
	var official, empty struct {
		Version    int            `json:"version"`
		Deployment map[string]any `json:"deployment"`
	}
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), o.endpoint, cloud.URL)), &official))
	require.NoError(t, json.Unmarshal([]byte(s.Export().JSON), &empty))
	official.Deployment["secrets_providers"] = empty.Deployment["secrets_providers"]
	s.ImportState(pulumitest.JSON(official))
	return s, cloud
}

func eachOfficialStack(t *testing.T, test func(*testing.T, officialStack)) {
	t.Parallel()
	for name, o := range officialStacks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, o)
		})
	}
}

func TestOfficialStack(t *testing.T) {
	eachOfficialStack(t, func(t *testing.T, o officialStack) {
		s, cloud := o.open(t)
		before := s.Export()
		require.Len(t, before.Managed(), 3)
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
			assert.Equal(t, pulumitest.IsSecret(old.Outputs["credentials"]), pulumitest.IsSecret(now.Outputs["credentials"]),
				old.Name())
		}

		o.account.Description, o.topic.Config = "changed", maps.Clone(o.topic.Config)
		o.topic.Config["retention.ms"] = "90000"
		s.SetProgram(o.program())
		assert.Equal(t, map[string]string{o.accountName: "update", o.topicName: "update"}, s.Plan())
		s.Up()
		assert.Equal(t, o.topic.Config, cloud.State().Topics[0].Config)
		assert.Contains(t, cloud.State().ServiceAccounts, o.account)

		s.Destroy()
		assert.Empty(t, cloud.State().Topics)
		assert.Empty(t, cloud.State().ACLs)
		assert.Empty(t, s.Export().Managed())
	})
}

func TestOfficialStackIsDestroyedAsItStands(t *testing.T) {
	eachOfficialStack(t, func(t *testing.T, o officialStack) {
		s, cloud := o.open(t)
		s.Destroy()
		assert.Len(t, cloud.Writes(), 3)
		assert.Empty(t, cloud.State().Topics)
		assert.Empty(t, cloud.State().ACLs)
	})
}

func TestAStackMovesBetweenEngines(t *testing.T) {
	t.Parallel()
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	s := pulumitest.New(t, pulumitest.Options{Sandbox: cloud, JS: `
const env = ` + pulumitest.Environment(t, cloud, "env") + `;
const cluster = resource("KafkaCluster", "cluster", {
	availability: "SINGLE_ZONE", cloud: "AWS", region: "us-east-1", basic: {}, environment: {id: env.id},
}, {customTimeouts: {create: "5m"}});
resource("ServiceAccount", "app", {});
`})
	s.SetEnv(pulumitest.UpstreamVariable, "builtin")
	s.Up()
	s.SetEnv(pulumitest.UpstreamVariable, pulumitest.VendorBinary(t))
	assert.NotContains(t, s.NoChanges().Output, "built-in engine")
	s.Refresh("--expect-no-changes")
	s.SetEnv(pulumitest.UpstreamVariable, "builtin")
	result := s.NoChanges()
	assert.Equal(t, 1, strings.Count(result.Output, "built-in engine"), result.Output)
}
