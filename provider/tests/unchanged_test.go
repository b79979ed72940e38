package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
)

// A resource that will not be written never fails a run.

func TestAnUnchangedStackPreviewsWithoutItsKafkaKey(t *testing.T) {
	w := newReportWorld(t)
	variables := map[string]string{
		"KAFKA_REST_ENDPOINT": w.kafka.Endpoint, "KAFKA_API_KEY": w.kafka.Key, "KAFKA_API_SECRET": w.kafka.Secret,
	}
	for name, value := range variables {
		w.SetEnv(name, value)
	}
	const stack = `const kafkaCluster = {id: K.ID}, make = (name, inputs) => resource("KafkaTopic", name, {topicName: name, kafkaCluster, ...inputs});
		make("a"); make("b"); acl("read", {kafkaCluster});`
	w.program(stack + `make("c")`)
	w.Up()
	for name := range variables {
		w.SetEnv(name, "")
	}

	said := w.NoChanges().Output
	diagtest.Want(t, said, "BH1001", "warning: BH1001", "does not change")
	assert.Equal(t, 1, strings.Count(said, "BH1001"), said)

	for _, written := range []string{`make("c"); make("new")`, `make("c", {partitionsCount: 7})`} {
		w.program(stack + written)
		assert.Regexp(t, `(?s)error: .*BH1001`, w.Fail("preview").Output, written)
	}
}

func TestAnUnknownPropertyFailsOnlyAWrite(t *testing.T) {
	w := newReportWorld(t)
	w.cloud.PutServiceAccount(sandbox.ServiceAccount{ID: "sa-1", Name: "app"})
	key := func(description, extra string) {
		w.program(`resource("ApiKey", "key", {description: "` + description + `", disableWaitForReady: true,
			owner: {id: "sa-1", kind: "ServiceAccount", apiVersion: "iam/v2"},
			managedResource: {id: K.ID, kind: "Cluster", apiVersion: "cmk/v2", ` + extra + `}})`)
	}
	const misspelt = `environments: [{id: K.Environment}]`
	key("first", "")
	w.Up()

	key("first", misspelt)
	diagtest.Want(t, w.Up("--expect-no-changes").Output, "BH2101", "warning: BH2101", "did you mean `managedResource.environment`?")

	key("second", misspelt)
	w.refuses(t, "up", "BH2101")
}
