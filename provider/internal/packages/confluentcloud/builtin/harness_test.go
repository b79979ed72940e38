package builtin_test

import (
	"context"
	"io"
	"log"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
)

// TestMain keeps a developer's own Confluent settings out of the tests.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"CONFLUENT_", "KAFKA_", "SCHEMA_REGISTRY_", "CATALOG_", "IMPORT_", "API_KEY_", "TF_", "BULKHEAD_DISABLE"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name)
			}
		}
	}
	// The SDK then panics where it would only log, as when a value does not fit its attribute.
	_ = os.Setenv("TF_ACC", "1")
	log.SetOutput(io.Discard) // The SDK's debug lines.
	os.Exit(m.Run())
}

// impatient suits a test that runs into a limit and needs no wait to succeed.
var impatient = builtin.Tuning{Limit: 100 * time.Millisecond}

// engine drives a provider over the protocol. A Go error, which is how a panic arrives, fails the test.
type engine struct {
	t      testing.TB
	ctx    context.Context
	server tfprotov6.ProviderServer
	schema *tfprotov6.GetProviderSchemaResponse
}

// outcome is the answer to one operation.
type outcome struct {
	state   obj
	text    string
	failed  bool
	replace bool
	private []byte
}

func unconfigured(t testing.TB, o builtin.Options, tuning builtin.Tuning) *engine {
	o.LoopbackOnly = true
	server := must(inproc.New(builtin.Tuned(o, tuning)))
	return &engine{t, t.Context(), server, must(server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))}
}

func (e *engine) configure(settings obj) outcome {
	config := encode(e.schema.Provider, propose(e.schema.Provider.Block, nil, settings))
	resp, err := e.server.ConfigureProvider(e.ctx, &tfprotov6.ConfigureProviderRequest{Config: config})
	require.NoError(e.t, err)
	return answer(nil, resp.Diagnostics)
}

func newEngine(t testing.TB, tuning builtin.Tuning, settings obj) *engine {
	e := unconfigured(t, builtin.Options{}, tuning)
	e.ok(e.configure(settings))
	return e
}

func answer(state obj, ds []*tfprotov6.Diagnostic) outcome {
	return outcome{state: state, text: diagtest.Text(ds), failed: diag.HasError(ds)}
}

// ok returns the state of an operation that must have had nothing to say.
func (e *engine) ok(o outcome) obj {
	e.t.Helper()
	require.Empty(e.t, o.text)
	return o.state
}

func (e *engine) resource(name string) (string, *tfprotov6.Schema) {
	return "confluent_" + name, e.schema.ResourceSchemas["confluent_"+name]
}

func (e *engine) plan(name string, prior, config obj) outcome {
	typeName, s := e.resource(name)
	encoded := encode(s, propose(s.Block, nil, config))
	checked, err := e.server.ValidateResourceConfig(e.ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: typeName, Config: encoded})
	require.NoError(e.t, err)
	if diag.HasError(checked.Diagnostics) {
		return answer(nil, checked.Diagnostics)
	}
	resp, err := e.server.PlanResourceChange(e.ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: typeName, PriorState: encode(s, prior), Config: encoded, ProposedNewState: encode(s, propose(s.Block, prior, config)),
	})
	require.NoError(e.t, err)
	o := answer(decode(s, resp.PlannedState), resp.Diagnostics)
	o.replace, o.private = prior != nil && len(resp.RequiresReplace) > 0, resp.PlannedPrivate
	return o
}

// apply plans and then creates or updates, as Pulumi does even with nothing to change after a failed create.
func (e *engine) apply(name string, prior, config obj) outcome {
	planned := e.plan(name, prior, config)
	if planned.failed {
		planned.state = prior
		return planned
	}
	require.False(e.t, planned.replace, "planned as a replacement")
	return e.write(name, prior, planned, config)
}

func (e *engine) write(name string, prior obj, planned outcome, config obj) outcome {
	typeName, s := e.resource(name)
	if config != nil {
		config = propose(s.Block, nil, config)
	}
	resp, err := e.server.ApplyResourceChange(e.ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: typeName, PriorState: encode(s, prior), PlannedState: encode(s, planned.state), Config: encode(s, config),
		PlannedPrivate: planned.private,
	})
	require.NoError(e.t, err)
	return answer(decode(s, resp.NewState), resp.Diagnostics)
}

func (e *engine) create(name string, config obj) outcome { return e.apply(name, nil, config) }

func (e *engine) delete(name string, state obj) outcome { return e.write(name, state, outcome{}, nil) }

func (e *engine) read(name string, state obj) outcome {
	typeName, s := e.resource(name)
	resp, err := e.server.ReadResource(e.ctx, &tfprotov6.ReadResourceRequest{TypeName: typeName, CurrentState: encode(s, state)})
	require.NoError(e.t, err)
	return answer(decode(s, resp.NewState), resp.Diagnostics)
}

func (e *engine) adopt(name, id string) outcome {
	typeName, s := e.resource(name)
	resp, err := e.server.ImportResourceState(e.ctx, &tfprotov6.ImportResourceStateRequest{TypeName: typeName, ID: id})
	require.NoError(e.t, err)
	if diag.HasError(resp.Diagnostics) {
		return answer(nil, resp.Diagnostics)
	}
	return e.read(name, decode(s, resp.ImportedResources[0].State))
}

func (e *engine) lookUp(name string, config obj) outcome {
	s := e.schema.DataSourceSchemas["confluent_"+name]
	resp, err := e.server.ReadDataSource(e.ctx, &tfprotov6.ReadDataSourceRequest{TypeName: "confluent_" + name, Config: encode(s, propose(s.Block, nil, config))})
	require.NoError(e.t, err)
	return answer(decode(s, resp.State), resp.Diagnostics)
}

// settled fails the test unless config plans no change to state.
func (e *engine) settled(name string, state, config obj) {
	e.t.Helper()
	require.Equal(e.t, state, e.ok(e.plan(name, state, config)), "the plan has changes")
}

func (e *engine) differs(name string, state, config obj) bool {
	return !reflect.DeepEqual(state, e.ok(e.plan(name, state, config)))
}

// world is an engine on a sandbox that holds one cluster, one registry and one service account.
type world struct {
	*engine
	cloud           *sandbox.Server
	kafka, registry sandbox.Access
	account         string
}

func newWorld(t testing.TB, tuning builtin.Tuning) *world {
	cloud, err := sandbox.Start(sandbox.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = cloud.Close() })
	w := &world{
		cloud: cloud, kafka: cloud.SeedKafka("lkc-aaa111"), registry: cloud.SeedRegistry("lsrc-aaa111"),
		account: cloud.PutServiceAccount(sandbox.ServiceAccount{Name: "seeded"}).ID,
	}
	w.engine = newEngine(t, tuning, w.settings())
	return w
}

func (w *world) settings() obj {
	return obj{"endpoint": w.cloud.URL, "cloud_api_key": w.cloud.CloudKey, "cloud_api_secret": w.cloud.CloudSecret}
}

func route(block string, a sandbox.Access) obj {
	return obj{block: ref(a.ID), "rest_endpoint": a.Endpoint, "credentials": one(obj{"key": a.Key, "secret": a.Secret})}
}

const (
	recordV1 = `{"type":"record","name":"Order","fields":[{"name":"id","type":"string"}]}`
	recordV2 = `{"type":"record","name":"Order","fields":[{"name":"id","type":"string"},{"name":"note","type":"string","default":""}]}`
)

var connectorSettings = obj{
	"name": "orders gen", "connector.class": "DatagenSource", "kafka.auth.mode": "KAFKA_API_KEY", "kafka.topic": "orders",
	"output.data.format": "JSON", "quickstart": "ORDERS", "tasks.max": "1",
}

// config returns a valid configuration of a resource type.
func (w *world) config(name string, more ...obj) obj {
	inKafka, inRegistry := route("kafka_cluster", w.kafka), route("schema_registry_cluster", w.registry)
	return with(map[string]obj{
		"environment":     {"display_name": "prod", "stream_governance": one(obj{"package": "ESSENTIALS"})},
		"service_account": {"display_name": "my app", "description": "first"},
		"role_binding": {
			"principal": "User:" + w.account, "role_name": "EnvironmentAdmin",
			"crn_pattern": "crn://confluent.cloud/organization=" + sandbox.OrganizationID + "/environment=" + w.kafka.Environment,
		},
		"api_key": {
			"display_name": "key", "owner": one(obj{"id": w.account, "kind": "ServiceAccount", "api_version": "iam/v2"}),
			"managed_resource": one(obj{"id": w.kafka.ID, "kind": "Cluster", "api_version": "cmk/v2", "environment": ref(w.kafka.Environment)}),
		},
		"kafka_cluster": {
			"display_name": "main", "availability": "SINGLE_ZONE", "cloud": "AWS", "region": "us-east-2", "basic": one(obj{}),
			"environment": ref(w.kafka.Environment),
		},
		"kafka_cluster_config": with(inKafka, obj{"config": obj{"num.partitions": "8"}}),
		"kafka_topic":          with(inKafka, obj{"topic_name": "orders", "config": obj{"retention.ms": "1000", "cleanup.policy": "compact"}}),
		"kafka_acl": with(inKafka, obj{
			"resource_type": "GROUP", "resource_name": "a#b/c d&e=%41", "pattern_type": "LITERAL", "principal": "User:" + w.account,
			"host": "*", "operation": "READ", "permission": "ALLOW",
		}),
		"schema":         with(inRegistry, obj{"subject_name": "shop/orders #1?", "format": "AVRO", "schema": recordV1}),
		"subject_config": with(inRegistry, obj{"subject_name": "shop/orders #1?", "compatibility_level": "FULL"}),
		"connector": {
			"environment": ref(w.kafka.Environment), "kafka_cluster": ref(w.kafka.ID), "config_nonsensitive": connectorSettings,
			"config_sensitive": obj{"kafka.api.key": w.kafka.Key, "kafka.api.secret": w.kafka.Secret},
		},
	}[name], more...)
}

// changes has an update in place for each resource type.
var changes = map[string]obj{
	"environment":          {"display_name": "live", "stream_governance": one(obj{"package": "ADVANCED"})},
	"service_account":      {"display_name": "your app", "description": "second"},
	"role_binding":         {"disable_wait_for_ready": true},
	"api_key":              {"display_name": "renamed", "description": "for orders"},
	"kafka_cluster":        {"display_name": "other", "basic": nil, "standard": one(obj{"max_ecku": 7})},
	"kafka_cluster_config": {"config": obj{"num.partitions": "9", "log.retention.ms": "5000"}},
	"kafka_topic":          {"partitions_count": 8, "config": obj{"retention.ms": "2000", "segment.ms": "600000"}},
	"kafka_acl":            {},
	"schema":               {"schema": recordV2},
	"subject_config":       {"compatibility_level": "NONE", "normalize": true},
	"connector":            {"status": "PAUSED", "config_nonsensitive": with(connectorSettings, obj{"tasks.max": "2"})},
}

// count returns the number of objects of a type that the sandbox holds, the seeded ones included.
func (w *world) count(name string) int {
	s, schemas := w.cloud.State(), 0
	for _, version := range s.Schemas {
		if !version.Deleted {
			schemas++
		}
	}
	return map[string]int{
		"environment": len(s.Environments), "service_account": len(s.ServiceAccounts), "role_binding": len(s.RoleBindings),
		"api_key": len(s.APIKeys), "kafka_cluster": len(s.Clusters), "kafka_topic": len(s.Topics), "kafka_acl": len(s.ACLs),
		"schema": schemas, "subject_config": len(s.SubjectConfigs), "connector": len(s.Connectors),
	}[name]
}

// each runs a test for some resource types, or for all, in parallel and each in a world of its own.
func each(t *testing.T, tuning builtin.Tuning, test func(t *testing.T, w *world, name string), names ...string) {
	t.Parallel()
	if len(names) == 0 {
		for name := range changes {
			names = append(names, name)
		}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, tuning), name)
		})
	}
}

// patient leaves the limits as they ship.
var patient = builtin.Tuning{}

// removable are the types that have an object of their own.
var removable = []string{
	"environment", "service_account", "role_binding", "api_key", "kafka_cluster", "kafka_topic", "kafka_acl", "schema", "subject_config", "connector",
}
