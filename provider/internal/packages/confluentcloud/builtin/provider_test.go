package builtin_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/shapetest"
)

func TestSchemaIsValidAndDescribed(t *testing.T) {
	t.Parallel()
	p := builtin.Provider(builtin.Options{})
	require.NoError(t, p.InternalValidate())
	require.Len(t, p.ResourcesMap, 11)
	require.Len(t, p.DataSourcesMap, 6)

	var described func(path string, attributes map[string]*schema.Schema)
	described = func(path string, attributes map[string]*schema.Schema) {
		for name, a := range attributes {
			assert.NotEmpty(t, a.Description, path+"."+name)
			if nested, ok := a.Elem.(*schema.Resource); ok {
				described(path+"."+name, nested.Schema)
			}
		}
	}
	described("provider", p.Schema)
	for _, resources := range []map[string]*schema.Resource{p.ResourcesMap, p.DataSourcesMap} {
		for name, r := range resources {
			assert.NotEmpty(t, r.Description, name)
			described(name, r.Schema)
		}
	}
}

// A stack moves between engines only if they store the same. The comparison with the published SDK covers names and
// types, and this covers what an SDK does not show.
func TestStateVersionsAndSetsAreConfluents(t *testing.T) {
	t.Parallel()
	versions := map[string]int64{}
	var sets []string
	var walk func(path string, typ tftypes.Type)
	walk = func(path string, typ tftypes.Type) {
		switch typ := typ.(type) {
		case tftypes.Object:
			for name, attribute := range typ.AttributeTypes {
				walk(path+"."+name, attribute)
			}
		case tftypes.List:
			walk(path, typ.ElementType)
		case tftypes.Set:
			sets = append(sets, path)
			walk(path, typ.ElementType)
		}
	}
	for name, s := range unconfigured(t, builtin.Options{}, patient).schema.ResourceSchemas {
		name = strings.TrimPrefix(name, "confluent_")
		if s.Version != 0 {
			versions[name] = s.Version
		}
		walk(name, s.ValueType())
	}
	assert.Equal(t, map[string]int64{"kafka_acl": 2, "kafka_cluster": 1, "kafka_topic": 2}, versions)
	assert.ElementsMatch(t, []string{
		"connector.offsets", "schema.schema_reference",
		"schema.metadata.sensitive", "schema.metadata.tags", "schema.metadata.tags.value",
		"schema.ruleset.domain_rules", "schema.ruleset.domain_rules.tags",
		"schema.ruleset.encoding_rules", "schema.ruleset.encoding_rules.tags",
		"schema.ruleset.migration_rules", "schema.ruleset.migration_rules.tags",
	}, sets)
}

func TestWireSchemaIsTheRecordedOne(t *testing.T) {
	t.Parallel()
	theirs, ours := shapetest.Recorded(t), unconfigured(t, builtin.Options{}, patient).schema
	options := cmp.Options{
		cmpopts.IgnoreFields(tfprotov6.SchemaBlock{}, "Description", "DescriptionKind", "Version"),
		cmpopts.IgnoreFields(tfprotov6.SchemaAttribute{}, "Description", "DescriptionKind", "DeprecationMessage"),
		cmpopts.SortSlices(func(a, b *tfprotov6.SchemaAttribute) bool { return a.Name < b.Name }),
		cmpopts.SortSlices(func(a, b *tfprotov6.SchemaNestedBlock) bool { return a.TypeName < b.TypeName }),
		cmpopts.EquateEmpty(),
		cmp.Comparer(func(a, b tftypes.Type) bool { return a.Equal(b) }),
	}
	assert.Empty(t, cmp.Diff(theirs.Provider, ours.Provider, options))
	for name, s := range ours.ResourceSchemas {
		assert.Empty(t, cmp.Diff(theirs.ResourceSchemas[name], s, options), name)
	}
	// The organization's shape is derived from Pulumi's, which cannot tell that its id is no input.
	for _, a := range theirs.DataSourceSchemas["confluent_organization"].Block.Attributes {
		a.Optional = false
	}
	for name, s := range ours.DataSourceSchemas {
		assert.Empty(t, cmp.Diff(theirs.DataSourceSchemas[name], s, options), "data source "+name)
	}
}

func TestWhatForcesAReplacement(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	elsewhere := must(w.cloud.AnotherURL())
	for name, replacing := range map[string][]obj{
		"kafka_topic":          {{"topic_name": "x"}, {"partitions_count": 5}, {"kafka_cluster": ref("lkc-x")}},
		"kafka_acl":            {{"host": "::1"}, {"operation": "WRITE"}, {"principal": "User:*"}, {"rest_endpoint": elsewhere}},
		"kafka_cluster_config": {{"rest_endpoint": elsewhere}},
		"kafka_cluster":        {{"region": "x"}, {"cloud": "GCP"}, {"availability": "HIGH"}, {"environment": ref("env-x")}, {"network": ref("n-x")}},
		"role_binding":         {{"role_name": "x"}, {"principal": "User:x"}, {"crn_pattern": "crn://x"}},
		"api_key":              {{"managed_resource": nil}, {"owner": one(obj{"id": "u-x", "kind": "User", "api_version": "iam/v2"})}},
		"schema":               {{"subject_name": "x"}, {"format": "JSON"}, {"rest_endpoint": elsewhere}},
		"subject_config":       {{"subject_name": "x"}, {"schema_registry_cluster": ref("lsrc-x")}},
		"connector":            {{"kafka_cluster": ref("lkc-x")}},
	} {
		state := w.ok(w.create(name, w.config(name)))
		for _, change := range replacing {
			assert.True(t, w.plan(name, state, w.config(name, change)).replace, "%s %v", name, change)
		}
		switch name {
		case "kafka_topic":
			assert.False(t, w.plan(name, state, w.config(name, obj{"rest_endpoint": elsewhere, "partitions_count": unknown})).replace)
		case "kafka_cluster":
			w.settled(name, state, w.config(name, obj{"availability": "LOW"}))
		case "role_binding":
			w.settled(name, with(state, obj{"crn_pattern": "crn://a/topic=%2A"}), w.config(name, obj{"crn_pattern": "crn://a/topic=*"}))
		}
	}
}

func TestOldStateIsUpgraded(t *testing.T) {
	t.Parallel()
	e := unconfigured(t, builtin.Options{}, patient)
	for _, c := range []struct {
		name    string
		version int64
		state   obj
	}{
		{"kafka_topic", 0, obj{"kafka_cluster": "lkc-1", "http_endpoint": "https://a"}},
		{"kafka_acl", 0, obj{"kafka_cluster": "lkc-1", "http_endpoint": "https://a"}},
		{"kafka_acl", 1, obj{"kafka_cluster": ref("lkc-1"), "http_endpoint": "https://a"}},
		{"kafka_topic", 0, obj{"kafka_cluster": ref("lkc-1"), "rest_endpoint": "https://a"}},
		{"kafka_topic", 1, obj{"kafka_cluster": ref("lkc-1"), "rest_endpoint": "https://a", "http_endpoint": nil}},
		{"kafka_cluster", 0, obj{"http_endpoint": "https://a"}},
	} {
		typeName, s := e.resource(c.name)
		resp := must(e.server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
			TypeName: typeName, Version: c.version, RawState: &tfprotov6.RawState{JSON: []byte(toJSON(with(c.state, obj{"id": "x"})))},
		}))
		state := e.ok(answer(decode(s, resp.UpgradedState), resp.Diagnostics))
		assert.Equal(t, "https://a", state["rest_endpoint"], c)
		if c.name != "kafka_cluster" {
			assert.Equal(t, ref("lkc-1"), state["kafka_cluster"], c)
		}
	}
}

func TestStandingInRefusesOtherHosts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, patient)
	w.engine = newEngine(t, builtin.Tuning{Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		t.Error("dialled", address)
		return nil, errors.New("no network")
	}}, obj{"endpoint": "https://api.invalid"})
	w.kafka.Endpoint, w.registry.Endpoint = "https://api.invalid", "https://api.invalid"
	for name := range changes {
		w.ok(w.plan(name, nil, w.config(name)))
		o := w.create(name, w.config(name))
		diagtest.Want(t, o.text, "BH4001", "`api.invalid`", "bulkhead upstream install confluent", "BULKHEAD_UPSTREAM_CONFLUENT=builtin")
		require.Nil(t, o.state)
	}
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	configure := func(settings obj) string {
		return unconfigured(t, builtin.Options{}, patient).configure(settings).text
	}
	diagtest.Want(t, configure(obj{"oauth": one(obj{"oauth_identity_pool_id": "pool-1"})}), "BH4002", "bulkhead upstream install confluent")
	diagtest.Want(t, configure(obj{"kafka_api_key": "K"}), "BH4003", "lacks `kafka_rest_endpoint`, `kafka_api_secret`")
	diagtest.Want(t, configure(obj{"schema_registry_id": "lsrc-1"}), "BH4003", "`schema_registry_api_key`")
	for _, endpoint := range []string{"api.invalid", "SASL_SSL://api.invalid:9092", "https://user:hunter2@api.invalid", "https://api.invalid?x"} {
		text := configure(obj{"endpoint": endpoint})
		diagtest.Want(t, text, "BH4011", "`endpoint`")
		require.NotContains(t, text, "hunter2")
	}
	require.Empty(t, configure(obj{"kafka_api_key": "K", "kafka_api_secret": unknown, "kafka_rest_endpoint": unknown}))
}

func TestRouteOnTheProvider(t *testing.T) {
	w := newWorld(t, patient)
	bare := obj{"kafka_cluster": nil, "rest_endpoint": nil, "credentials": nil}
	config := w.config("kafka_acl", bare)
	diagtest.Want(t, w.create("kafka_acl", config).text, "BH4003", "`kafka_cluster`, `rest_endpoint`, `credentials`")

	t.Setenv("KAFKA_ID", w.kafka.ID)
	t.Setenv("KAFKA_REST_ENDPOINT", w.kafka.Endpoint+"/")
	t.Setenv("KAFKA_API_KEY", w.kafka.Key)
	t.Setenv("KAFKA_API_SECRET", w.kafka.Secret+"\n")
	e := newEngine(t, patient, with(w.settings(), obj{"endpoint": w.cloud.URL + "//"}))
	e.ok(e.lookUp("organization", obj{}))
	state := e.ok(e.create("kafka_acl", config))
	require.NotContains(t, toJSON(state), w.kafka.Secret)
	e.settled("kafka_acl", e.ok(e.adopt("kafka_acl", state["id"].(string))), config)

	t.Setenv("KAFKA_ID", "lkc-other")
	e = newEngine(t, patient, w.settings())
	w.cloud.ClearRequests()
	for _, o := range []outcome{e.read("kafka_acl", state), e.delete("kafka_acl", state), e.apply("kafka_acl", state, config)} {
		diagtest.Want(t, o.text, "BH4004", w.kafka.ID, "lkc-other")
	}
	require.Empty(t, w.cloud.Requests(anything))
}

func TestTrailingSlashStaysInTheState(t *testing.T) {
	each(t, patient, func(t *testing.T, w *world, name string) {
		config := w.config(name, obj{"rest_endpoint": w.cloud.URL + "/"})
		w.settled(name, w.ok(w.read(name, w.ok(w.create(name, config)))), config)
	}, "kafka_acl", "schema")
}
