package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

// Confluent's binary gives these types a `timeouts` block, which its import fills with nulls.
func TestTypesWithTimeoutsAreImportedAndRead(t *testing.T) {
	w := newReportWorld(t)
	cluster := w.cloud.PutCluster(sandbox.Cluster{
		Environment: w.kafka.Environment, Name: "old", Availability: "SINGLE_ZONE", Cloud: "AWS", Region: "us-east-1", Tier: "Basic",
	})
	connector := w.cloud.PutConnector(sandbox.Connector{Cluster: w.kafka.ID, Name: "source", Status: "RUNNING", Config: map[string]string{
		"name": "source", "connector.class": "DatagenSource", "kafka.topic": "orders",
	}})
	w.program(`
		const cluster = K.Environment + "/` + cluster.ID + `", source = K.Environment + "/" + K.ID + "/source";
		resource("KafkaCluster", "imported", {displayName: "old", availability: "SINGLE_ZONE", cloud: "AWS", region: "us-east-1",
			basic: {}, environment: {id: K.Environment}}, {import: cluster});
		exports.name = resource("KafkaCluster", "read", {displayName: undefined}, {id: cluster}).displayName;
		exports.connector = resource("Connector", "read", {status: undefined}, {id: source}).status;`)

	w.Up()

	assert.Equal(t, map[string]any{"name": "old", "connector": connector.Status}, w.Outputs())
	assert.Empty(t, w.cloud.Writes())
	w.NoChanges("--refresh")
}

// Go's plain lookups fail on any secret in a result.
func TestALookupIsSecretOnlyIfAnArgumentWas(t *testing.T) {
	w := newReportWorld(t)
	w.cloud.PutTopic(sandbox.Topic{Cluster: w.kafka.ID, Name: "orders", Partitions: 3})
	w.program(`
		const partitions = secret =>
			invoke("getKafkaTopic", {...kafka, topicName: "orders", credentials: {key: K.Key, secret}}).apply(t => t.partitionsCount);
		exports.plain = partitions(K.Secret);
		exports.secret = partitions(pulumi.secret(K.Secret));`)

	w.Up()

	stack := w.Export().Resources[0]
	require.Equal(t, "pulumi:pulumi:Stack", stack.Type)
	assert.EqualValues(t, 3, stack.Outputs["plain"])
	assert.True(t, pulumitest.IsSecret(stack.Outputs["secret"]))
}
