package builtin_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

var anything = sandbox.Match{}

func TestInputsThatCannotBeCarriedOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	for _, c := range []struct {
		name   string
		change obj
		phrase string
	}{
		{"kafka_acl", obj{"operation": "ANY"}, "`operation`"},
		{"kafka_acl", obj{"pattern_type": "MATCH"}, "`pattern_type`"},
		{"kafka_acl", obj{"principal": ""}, "`principal`"},
		{"kafka_cluster", obj{"basic": nil, "dedicated": one(obj{"cku": 1}), "availability": "MULTI_ZONE"}, "at least 2"},
		{"kafka_cluster", obj{"basic": []any{obj{}, obj{}}}, "exactly one tier"},
		{"api_key", obj{"managed_resource": one(obj{"id": w.kafka.ID, "kind": "Cluster", "api_version": "cmk/v2"})}, "managed_resource.environment"},
		{"schema", obj{"schema": nil}, "needs `schema`"},
		{"subject_config", obj{"compatibility_level": nil}, "sets nothing"},
		{"connector", obj{"config_nonsensitive": obj{"connector.class": "X"}}, "no name"},
		{"connector", obj{"config_nonsensitive": obj{"name": "x"}}, "`connector.class`"},
	} {
		o := w.create(c.name, w.config(c.name, c.change))
		diagtest.Want(t, o.text, "BH4011", c.phrase)
		require.Nil(t, o.state)
	}
	require.Contains(t, w.create("subject_config", w.config("subject_config", obj{"subject_name": ".."})).text, "no URL can address")
	require.Contains(t, w.create("kafka_cluster_config", w.config("kafka_cluster_config", obj{"config": obj{"x": "1"}})).text, "`x` cannot be edited")
	require.Empty(t, w.cloud.Writes())

	for name, change := range map[string]obj{
		"kafka_cluster":        {"basic": nil, "dedicated": one(obj{"cku": 1})},
		"kafka_cluster_config": {"config": obj{"log.retention.ms": "5"}},
		"connector":            {"config_nonsensitive": with(connectorSettings, obj{"name": "other"})},
	} {
		state := w.ok(w.create(name, w.config(name)))
		w.cloud.ClearRequests()
		diagtest.Want(t, w.apply(name, state, w.config(name, change)).text, "BH4011", "cannot")
		require.Empty(t, w.cloud.Writes())
	}
}

func TestNullTopicSetting(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	w.cloud.SetFaults(sandbox.Faults{NullSettingTopics: []string{"orders", "plain"}})
	for _, config := range []obj{w.config("kafka_topic"), w.config("kafka_topic", obj{"topic_name": "plain", "config": nil})} {
		w.settled("kafka_topic", w.ok(w.read("kafka_topic", w.ok(w.create("kafka_topic", config)))), config)
	}
}

func TestRefusedSettingLeavesPartitionsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	state := w.ok(w.create("kafka_topic", w.config("kafka_topic")))
	w.cloud.Inject(sandbox.Fault{Match: sandbox.Match{Path: "configs:alter"}, Status: 400})
	require.True(t, w.apply("kafka_topic", state, w.config("kafka_topic", changes["kafka_topic"])).failed)
	require.Equal(t, 6, w.cloud.State().Topics[0].Partitions)
}

func TestUpdateOutwaitsStaleReads(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	state := w.ok(w.create("service_account", w.config("service_account")))
	w.cloud.Inject(sandbox.Fault{Match: sandbox.Match{Method: http.MethodGet}, Times: 2, Reply: toJSON(state)})
	state = w.ok(w.apply("service_account", state, w.config("service_account", changes["service_account"])))
	require.Equal(t, "your app", state["display_name"])

	w.cloud.ClearRequests()
	w.cloud.Inject(sandbox.Fault{Match: sandbox.Match{Method: http.MethodGet}, Times: 2, Reply: toJSON(state)})
	w.ok(w.delete("service_account", state))
	require.Len(t, w.cloud.Requests(sandbox.Match{Method: http.MethodGet}), 3)
}

func TestKeyThatNeverWorksKeepsIDAndSecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t, impatient)
	heal := w.cloud.Inject(sandbox.Fault{Match: sandbox.Match{Path: "/topics"}, Status: http.StatusUnauthorized})
	o := w.create("api_key", w.config("api_key"))
	diagtest.Want(t, o.text, "BH4006", "401 Unauthorized")
	require.NotEmpty(t, o.state["secret"])
	require.NotContains(t, o.text, o.state["secret"])
	require.True(t, w.apply("api_key", o.state, w.config("api_key")).failed, "the next update waits again")

	heal()
	state := w.ok(w.apply("api_key", o.state, w.config("api_key")))
	require.Equal(t, []any{o.state["id"], o.state["secret"]}, []any{state["id"], state["secret"]})
	require.Len(t, w.cloud.Writes(), 1)
}

func TestNewKeyWorksWhenItsCreateReturns(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	w.cloud.SetFaults(sandbox.Faults{VisibilityDelay: 150 * time.Millisecond})
	for _, scope := range []obj{
		{},
		{"managed_resource": nil},
		{"managed_resource": one(obj{"id": w.registry.ID, "kind": "Cluster", "api_version": "srcm/v2", "environment": ref(w.registry.Environment)})},
	} {
		config := w.config("api_key", scope)
		state := w.ok(w.create("api_key", config))
		tries := w.cloud.Requests(sandbox.Match{Key: state["id"].(string)})
		require.Equal(t, http.StatusOK, tries[len(tries)-1].Status)
		w.settled("api_key", state, config)
	}
	hasty := w.ok(w.create("api_key", w.config("api_key", obj{"disable_wait_for_ready": true})))
	require.Empty(t, w.cloud.Requests(sandbox.Match{Key: hasty["id"].(string)}))
}

func TestRefusalIsRepeatedWhileAGrantSpreads(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	createTopic := func(status int, change obj) outcome {
		defer w.cloud.Inject(sandbox.Fault{Match: writes, Times: 3, Status: status})()
		return w.create("kafka_topic", w.config("kafka_topic", change))
	}
	require.True(t, createTopic(http.StatusForbidden, nil).failed)
	w.ok(w.create("role_binding", w.config("role_binding")))
	w.ok(createTopic(http.StatusForbidden, nil))

	key := w.ok(w.create("api_key", w.config("api_key")))
	require.True(t, createTopic(http.StatusUnauthorized, obj{"topic_name": "b"}).failed, "with an older key")
	w.ok(createTopic(http.StatusUnauthorized, obj{"topic_name": "b", "credentials": one(obj{"key": key["id"], "secret": key["secret"]})}))
}

func TestDedicatedCluster(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	environment := w.ok(w.create("environment", w.config("environment")))["id"]
	sized := func(cku int) obj {
		return w.config("kafka_cluster", obj{"basic": nil, "dedicated": one(obj{"cku": cku}), "environment": ref(environment), "deletion_protection": cku > 1})
	}
	w.cloud.SetFaults(sandbox.Faults{ProvisionDelay: 200 * time.Millisecond})
	state := w.ok(w.create("kafka_cluster", sized(1)))
	require.Equal(t, w.cloud.URL, state["rest_endpoint"])
	require.True(t, strings.HasSuffix(state["rbac_crn"].(string), "/cloud-cluster="+state["id"].(string)))
	w.ok(w.lookUp("schema_registry_cluster", obj{"environment": ref(environment)}))

	state = w.ok(w.apply("kafka_cluster", state, sized(2)))
	require.Equal(t, 2, at(state, "dedicated.0.cku"))
	w.settled("kafka_cluster", state, sized(2))
	require.True(t, w.delete("kafka_cluster", state).failed, "it is protected")
}

func TestClusterThatTimesOutStaysInTheState(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	w.cloud.SetFaults(sandbox.Faults{ProvisionDelay: time.Hour})
	w.ctx = tfrpc.WithTimeout(context.Background(), 2*time.Second)
	o := w.create("kafka_cluster", w.config("kafka_cluster"))
	diagtest.Want(t, o.text, "BH4006", "not yet provisioned", "ran out")
	require.NotEmpty(t, o.state["id"])
	w.ctx = tfrpc.WithTimeout(context.Background(), 200*time.Millisecond)
	diagtest.Want(t, w.apply("kafka_cluster", o.state, w.config("kafka_cluster")).text, "BH4006", "not yet provisioned")
}
