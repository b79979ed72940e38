package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

// ordersPrograms holds one small program in each language: a service account, its lookup, a topic and an ACL. Those
// in TypeScript and Python import the SDKs that Pulumi publishes.
const ordersPrograms = "provider/tests/testdata/orders/"

// ordersStack is a stack of one of those programs. It starts out with no endpoint for its ACL.
type ordersStack struct {
	*pulumitest.Stack
	cloud *sandbox.Server
	kafka sandbox.Access
}

func newOrdersStack(t *testing.T, o pulumitest.Options) ordersStack {
	t.Helper()
	o.Sandbox = pulumitest.Sandbox(t, sandbox.Faults{})
	kafka := o.Sandbox.SeedKafka("lkc-orders")
	o.Config = map[string]any{"cluster": kafka.ID, "key": kafka.Key, "topicEndpoint": kafka.Endpoint}
	s := ordersStack{pulumitest.New(t, o), o.Sandbox, kafka}
	s.SetSecret("secret", kafka.Secret)
	return s
}

// refuseThenDeploy shows that it is our plugin that runs, as only ours refuses the missing endpoint at preview.
func (s ordersStack) refuseThenDeploy(t *testing.T) {
	t.Helper()
	diagtest.Want(t, s.Fail("preview").Diagnostics(), "BH1001", "KafkaAcl (write)", "restEndpoint")
	assert.Empty(t, s.cloud.Writes())

	s.SetConfig("aclEndpoint", s.kafka.Endpoint)
	s.Up()
	held := s.cloud.State()
	require.Len(t, held.ServiceAccounts, 1)
	assert.Equal(t, []sandbox.Topic{{Cluster: s.kafka.ID, Name: "orders", Partitions: 3}}, held.Topics)
	assert.Equal(t, []sandbox.ACL{{
		Cluster: s.kafka.ID, ResourceType: "TOPIC", ResourceName: "orders", PatternType: "LITERAL",
		Principal: "User:" + held.ServiceAccounts[0].ID, Host: "*", Operation: "WRITE", Permission: "ALLOW",
	}}, held.ACLs)
	assert.Equal(t, map[string]any{"partitions": 3.0, "accountName": "orders-app"}, s.Outputs())
}
