package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

// example is one of the programs in examples/, on a sandbox of its own.
type example struct {
	*pulumitest.Stack
	t     *testing.T
	cloud *sandbox.Server
}

func newExample(t *testing.T, dir string) example {
	t.Parallel()
	cloud := pulumitest.Sandbox(t, sandbox.Faults{PageSize: 1})
	return example{pulumitest.New(t, pulumitest.Options{Dir: "examples/" + dir, Sandbox: cloud}), t, cloud}
}

// useExistingEnvironment gives the program an environment that it does not manage.
func (e example) useExistingEnvironment() sandbox.Environment {
	environment := e.cloud.PutEnvironment(sandbox.Environment{Governance: "ESSENTIALS"})
	e.cloud.PutRegistry(sandbox.Registry{Environment: environment.ID})
	e.SetConfig("environmentId", environment.ID)
	return environment
}

// edit replaces a pattern in one of the program's files.
func (e example) edit(file, pattern, replacement string) {
	e.t.Helper()
	text, err := os.ReadFile(filepath.Join(e.Dir, file))
	require.NoError(e.t, err)
	require.Regexp(e.t, pattern, string(text))
	e.WriteFile(file, regexp.MustCompile(pattern).ReplaceAllString(string(text), replacement))
}

// readOnly runs steps that must not write.
func (e example) readOnly(steps func()) {
	e.t.Helper()
	e.cloud.ClearRequests()
	steps()
	require.Empty(e.t, e.cloud.Writes())
}

func TestExampleKafka(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"typescript", "python", "go"} {
		t.Run(language, func(t *testing.T) {
			e := newExample(t, "kafka/"+language)

			existing := e.useExistingEnvironment()
			e.readOnly(func() {
				preview := e.Preview()
				assert.Contains(t, preview.Output, "+ 10 to create")
				assert.NotRegexp(t, `BH\d{4}:`, preview.Diagnostics())
			})
			if pulumitest.HasEnvironments(t) {
				e.cloud.Remove(existing.ID)
				e.SetConfig("environmentId", nil)
			}
			before := e.cloud.State()

			up := e.Up()
			held := e.wantKafkaStack(3, 1)
			for _, key := range held.APIKeys {
				assert.NotContains(t, up.Output, key.Secret)
			}
			e.readOnly(func() { e.NoChanges() })

			e.SetConfig("partitions", 6)
			e.edit("order.avsc", `"long" }`, `"long" }, { "name": "note", "type": "string", "default": "" }`)
			assert.Contains(t, e.Up().Output, "~ 2 updated")
			held = e.wantKafkaStack(6, 2)
			assert.Equal(t, 2.0, e.Outputs()["schemaVersion"])

			// Someone changes the topic and deletes the ACL by hand. A refresh notices, and the next up repairs both.
			drifted := held.Topics[0]
			drifted.Config = map[string]string{"retention.ms": "1000"}
			e.cloud.PutTopic(drifted)
			e.cloud.RemoveACL(held.ACLs[0])
			e.readOnly(func() { e.Refresh() })
			e.Up()
			assert.Equal(t, held, e.cloud.State())

			e.readOnly(func() {
				e.importKafkaStack(held)
				e.Up("--expect-no-changes") // also records the dependencies that destroy needs
			})

			e.Destroy()
			after := e.cloud.State()
			if len(before.Registries) > 0 {
				// The registry outlives the stack, and deleting a schema only marks its latest version as deleted.
				require.Len(t, after.Schemas, 2)
				assert.True(t, after.Schemas[1].Deleted)
				after.Schemas = nil
			}
			assert.Equal(t, before, after)
		})
	}
}

// wantKafkaStack checks that the sandbox holds the Kafka example, each part wired to the right other.
func (e example) wantKafkaStack(partitions, schemaVersions int) sandbox.State {
	t := e.t
	t.Helper()
	held := e.cloud.State()
	require.Len(t, held.Environments, 1)
	require.Len(t, held.Clusters, 1)
	require.Len(t, held.Registries, 1)
	require.Len(t, held.ServiceAccounts, 2)
	require.Len(t, held.RoleBindings, 1)
	require.Len(t, held.APIKeys, 2)
	require.Len(t, held.Schemas, schemaVersions)

	env, cluster, manager, app := held.Environments[0], held.Clusters[0], held.ServiceAccounts[0], held.ServiceAccounts[1]
	if manager.Name == "shop-dev-app" {
		manager, app = app, manager
	}
	assert.Equal(t, []string{env.ID, "Standard"}, []string{cluster.Environment, cluster.Tier})
	assert.Equal(t, sandbox.RoleBinding{
		ID: held.RoleBindings[0].ID, Principal: "User:" + manager.ID, Role: "EnvironmentAdmin",
		CRNPattern: "crn://confluent.cloud/organization=" + sandbox.OrganizationID + "/environment=" + env.ID,
	}, held.RoleBindings[0])
	owners := map[string]string{}
	for _, key := range held.APIKeys {
		owners[key.Resource] = key.Owner
	}
	assert.Equal(t, map[string]string{cluster.ID: manager.ID, held.Registries[0].ID: manager.ID}, owners)
	assert.Equal(t, []sandbox.Topic{
		{Cluster: cluster.ID, Name: "orders", Partitions: partitions, Config: map[string]string{"retention.ms": "86400000"}},
	}, held.Topics)
	require.Equal(t, []sandbox.ACL{{
		Cluster: cluster.ID, ResourceType: "TOPIC", ResourceName: "orders", PatternType: "LITERAL",
		Principal: "User:" + app.ID, Host: "*", Operation: "READ", Permission: "ALLOW",
	}}, held.ACLs)

	avro, err := os.ReadFile(filepath.Join(e.Dir, "order.avsc"))
	require.NoError(t, err)
	latest := held.Schemas[schemaVersions-1]
	assert.Equal(t, "orders-value", latest.Subject)
	assert.JSONEq(t, string(avro), latest.Text)
	return held
}

// importKafkaStack throws the whole state away and imports every resource again.
func (e example) importKafkaStack(held sandbox.State) {
	e.t.Helper()
	resources := e.Export().Managed()
	e.Run("stack", "rm", "--yes", "--force", "--preserve-config")
	e.Run("stack", "init", "dev")

	inEnvironment := held.Environments[0].ID + "/"
	secrets := map[string]string{}
	for _, key := range held.APIKeys {
		secrets[key.ID] = key.Secret
		prefix := map[bool]string{true: "IMPORT_KAFKA", false: "IMPORT_SCHEMA_REGISTRY"}[key.Resource == held.Clusters[0].ID]
		e.SetEnv(prefix+"_REST_ENDPOINT", e.cloud.URL)
		e.SetEnv(prefix+"_API_KEY", key.ID)
		e.SetEnv(prefix+"_API_SECRET", key.Secret)
	}
	var rest []map[string]string
	for _, r := range resources {
		if secret, isKey := secrets[r.ID]; isKey { // the variable holds one secret, so keys go one at a time
			e.SetEnv("API_KEY_SECRET", secret)
			e.Import(r.Type, r.Name(), inEnvironment+r.ID)
			continue
		}
		if r.ID == held.Clusters[0].ID {
			r.ID = inEnvironment + r.ID
		}
		rest = append(rest, map[string]string{"type": r.Type, "name": r.Name(), "id": r.ID})
	}
	e.Run("import", "--file", e.WriteFile("import.json", pulumitest.JSON(map[string]any{"resources": rest})))
}

func TestExampleFoundingMistake(t *testing.T) {
	e := newExample(t, "founding-mistake")
	account := e.cloud.PutServiceAccount(sandbox.ServiceAccount{Name: "platform"})
	if !pulumitest.HasEnvironments(t) {
		e.useExistingEnvironment()
	}
	before := e.cloud.State()
	refused := func(r pulumitest.Result) {
		t.Helper()
		diagtest.Want(t, r.Diagnostics(), "BH1001", "restEndpoint", "credentials")
		assert.Len(t, regexp.MustCompile(`BH\d{4}:`).FindAllString(r.Diagnostics(), -1), 1, r.Output)
		assert.NotRegexp(t, `panic|goroutine|rest_endpoint`, r.Output)
	}

	e.readOnly(func() { refused(e.Fail("preview")) })

	// Without a preview the cluster is made, since the ACL needs its id. Still nothing is sent for the ACL.
	refused(e.Fail("up", "--skip-preview"))
	assert.Len(t, e.cloud.State().Clusters, 1)
	assert.Empty(t, e.cloud.Requests(sandbox.Match{Path: "/acls"}))

	e.edit("index.ts", `// (restEndpoint|credentials):`, "$1:")
	e.Up("--skip-preview=false")
	held := e.cloud.State()
	require.Len(t, held.Clusters, 1)
	require.Len(t, held.APIKeys, 1)
	acl := sandbox.ACL{
		Cluster: held.Clusters[0].ID, ResourceType: "GROUP", ResourceName: "orders-", PatternType: "PREFIXED",
		Principal: "User:" + account.ID, Host: "*", Operation: "READ", Permission: "ALLOW",
	}
	require.Equal(t, []sandbox.ACL{acl}, held.ACLs)
	e.readOnly(func() { e.NoChanges() })

	e.SetConfig("cku", 2)
	e.Up()
	resized := e.cloud.State().Clusters[0]
	assert.Equal(t, []any{acl.Cluster, "Dedicated", 2}, []any{resized.ID, resized.Tier, resized.CKU})

	// A refresh drops the ACL that was deleted by hand. It is then made again by hand, and imported.
	var provider string
	e.cloud.RemoveACL(acl)
	e.readOnly(func() { e.Refresh() })
	state := e.Export()
	require.Empty(t, state.IDs("KafkaAcl"))
	for _, r := range state.Resources {
		if r.Type == "pulumi:providers:confluentcloud" && r.Name() == "orders" {
			provider = r.URN
		}
	}
	e.cloud.PutACL(acl)
	e.SetEnv("IMPORT_KAFKA_REST_ENDPOINT", e.cloud.URL)
	e.SetEnv("IMPORT_KAFKA_API_KEY", held.APIKeys[0].ID)
	e.SetEnv("IMPORT_KAFKA_API_SECRET", held.APIKeys[0].Secret)
	e.readOnly(func() {
		e.Import("confluentcloud:index/kafkaAcl:KafkaAcl", "orders", acl.ID(),
			"--provider", "provider="+provider, "--parent", "kafka=urn:pulumi:dev::founding-mistake::shop:index:Kafka::orders")
		e.Up("--expect-no-changes")
	})

	e.Destroy()
	assert.Equal(t, before, e.cloud.State())
}
