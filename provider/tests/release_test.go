package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

// releasedStack is the stack that release e00fb57 saved, and a sandbox that holds what it held then. The record of the
// topic "audit" is unconfirmed. The topic exists, as its create had taken effect.
type releasedStack struct {
	*pulumitest.Stack
	cloud *sandbox.Server
	audit sandbox.Topic
	// unmanaged is what had to be taken out of the stack, as the engine has no such resource.
	unmanaged sandbox.State
}

func openReleasedStack(t *testing.T) releasedStack {
	t.Helper()
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join("testdata", "release-e00fb57", name))
		require.NoError(t, err)
		return string(text)
	}
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	var held, unmanaged sandbox.State
	require.NoError(t, json.Unmarshal([]byte(read("sandbox.json")), &held))
	program, export := read("program.js"), strings.ReplaceAll(read("state.json"), "$SANDBOX_URL", cloud.URL)
	if !pulumitest.HasEnvironments(t) {
		unmanaged.Environments = held.Environments
		program = regexp.MustCompile(`resource\("Environment".*`).
			ReplaceAllString(program, pulumitest.JSON(held.Environments[0])+";")
		export = withoutResource(t, export, "urn:pulumi:dev::test::confluentcloud:index/environment:Environment::dev")
	}
	s := pulumitest.New(t, pulumitest.Options{Sandbox: cloud, JS: program})
	s.ImportState(export)

	var saved struct{ Deployment pulumitest.State }
	require.NoError(t, json.Unmarshal([]byte(export), &saved))
	key, _ := saved.Deployment.Find("app-key")
	held.APIKeys[0].Secret = pulumitest.Plain(key.Outputs["secret"]).(string)
	cloud.PutEnvironment(held.Environments[0])
	cloud.PutServiceAccount(held.ServiceAccounts[0])
	cloud.PutCluster(held.Clusters[0])
	cloud.PutKey(held.APIKeys[0])
	cloud.PutACL(held.ACLs[0])
	for _, topic := range held.Topics {
		cloud.PutTopic(topic)
	}
	require.Equal(t, held, cloud.State())
	audit, ok := held.Topic(held.Clusters[0].ID, "audit")
	require.True(t, ok)
	return releasedStack{s, cloud, audit, unmanaged}
}

// withoutResource takes a resource out of an export, and out of the dependencies of the others.
func withoutResource(t *testing.T, export, urn string) string {
	var prune func(any) any
	prune = func(value any) any {
		switch v := value.(type) {
		case map[string]any:
			for key, member := range v {
				v[key] = prune(member)
			}
		case []any:
			return slices.DeleteFunc(v, func(item any) bool {
				resource, _ := prune(item).(map[string]any)
				return item == urn || resource["urn"] == urn
			})
		}
		return value
	}
	var whole any
	require.NoError(t, json.Unmarshal([]byte(export), &whole))
	return pulumitest.JSON(prune(whole))
}

func TestAReleasedStackAdoptsItsUnconfirmedTopicAndChangesNothingElse(t *testing.T) {
	t.Parallel()
	s := openReleasedStack(t)
	assert.Equal(t, map[string]string{"audit": "update"}, s.Plan())

	diagtest.Want(t, s.Up().Diagnostics(), "BH2020", "/audit")

	s.NoChanges()
	s.Refresh("--expect-no-changes")
	assert.Empty(t, s.cloud.Writes())
	key, _ := s.Export().Find("app-key")
	assert.True(t, pulumitest.IsSecret(key.Outputs["secret"]))
	assert.Equal(t, s.cloud.State().APIKeys[0].Secret, pulumitest.Plain(key.Outputs["secret"]))

	s.Destroy()
	assert.Len(t, s.cloud.Requests(sandbox.Match{Method: "DELETE", Path: "/topics/audit"}), 1, "it is ours now")
	assert.Equal(t, s.unmanaged, s.cloud.State())
}

func TestAReleasedStackCreatesItsUnconfirmedTopicUnlessItIsAnothers(t *testing.T) {
	t.Parallel()
	s := openReleasedStack(t)
	s.cloud.PutTopic(sandbox.Topic{Cluster: s.audit.Cluster, Name: "audit", Partitions: 12})
	diagtest.Want(t, s.Fail("up").Diagnostics(), "BH2022", "/audit")
	assert.Empty(t, s.cloud.Writes())

	s.cloud.RemoveTopic(s.audit.Cluster, "audit")
	s.Up()

	created, _ := s.cloud.State().Topic(s.audit.Cluster, "audit")
	assert.Equal(t, s.audit, created)
	assert.Len(t, s.cloud.Writes(), 1)
	s.NoChanges()
}

func TestDestroyingAReleasedStackSendsNoDeleteForItsUnconfirmedTopic(t *testing.T) {
	t.Parallel()
	s := openReleasedStack(t)

	diagtest.Want(t, s.Destroy().Diagnostics(), "BH2021", "/audit")

	assert.Empty(t, s.cloud.Requests(sandbox.Match{Writes: true, Path: "/topics/audit"}))
	assert.Len(t, s.cloud.Requests(sandbox.Match{Method: "DELETE"}), 6-len(s.unmanaged.Environments),
		"one for each of the other resources")
	assert.Empty(t, s.Export().Managed())
}
