package confluentcloud_test

import (
	"flag"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

type Map = bridgetest.Map

var anything = rapid.SampledFrom([]any{
	nil, "", "x", "NaN", true, 0, -1, 1.5, 1e30, math.Inf(1), []any{}, []any{nil}, []any{"x"}, []any{Map{}}, Map{}, Map{"x": nil}, Map{"id": 1},
})

// inputs draws values for a type. Each kind of oddity strikes about once in rarity values.
type inputs struct {
	*rapid.T
	rarity int
	// accepted holds texts that pass validation, by path, so that plans and writes are reached too.
	accepted map[string][]string
	unknowns bool
}

// odd draws from the middle of a range, since rapid favours its ends.
func (g inputs) odd(label string) bool {
	return rapid.IntRange(0, g.rarity).Draw(g.T, label) == g.rarity/2
}

func (g inputs) value(name string, t *mapping.Type) any {
	switch {
	case g.odd("wrong"):
		return anything.Draw(g.T, "anything")
	case g.unknowns && g.odd("unknown"):
		return bridgetest.Unknown
	case g.odd("secret"):
		return bridgetest.Secret(g.value(name, t))
	}
	switch t.Kind {
	case mapping.Object:
		return g.object(name, t)
	case mapping.List:
		return []any{g.value(name, t.Elem), g.value(name, t.Elem)}[:rapid.IntRange(0, 2).Draw(g.T, "length")]
	case mapping.Map:
		return Map{rapid.SampledFrom([]string{"name", "retention.ms", "", "%"}).Draw(g.T, "key"): g.value(name, t.Elem)}
	case mapping.Bool:
		return rapid.Bool().Draw(g.T, name)
	case mapping.String:
		if texts := g.accepted[name]; texts != nil {
			return rapid.SampledFrom(texts).Draw(g.T, name)
		}
		return name
	}
	return rapid.IntRange(1, 6).Draw(g.T, name)
}

func (g inputs) object(parent string, t *mapping.Type) Map {
	object := Map{}
	for _, f := range t.Fields {
		if f.Required && !g.odd("absent") || f.Input() && rapid.IntRange(0, 2).Draw(g.T, "present") == 2 {
			object[f.Key] = g.value(strings.TrimPrefix(parent+"."+f.Name, "."), f.Type)
		}
	}
	return object
}

var (
	coded = regexp.MustCompile(`^(rpc error: code = Unknown desc = )?BH\d{4}: `)
	// A panic, or a value that got as far as the bridge without fitting.
	faults = regexp.MustCompile(`BH2001|BH2110`)
)

func TestAnyInputsEndInSuccessOrADiagnostic(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
		}
	}
	for name, engine := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pkg, cloud := engine(t), pulumitest.Sandbox(t, sandbox.Faults{})
			kafka, registry := cloud.SeedKafka("lkc-aaa111"), cloud.SeedRegistry("lsrc-aaa111")
			p := bridgetest.New(t, pkg).Start(Map{
				"endpoint": cloud.URL, "cloudApiKey": cloud.CloudKey, "cloudApiSecret": cloud.CloudSecret,
				"kafkaId": kafka.ID, "kafkaRestEndpoint": cloud.URL, "kafkaApiKey": kafka.Key, "kafkaApiSecret": kafka.Secret,
				"schemaRegistryId": registry.ID, "schemaRegistryRestEndpoint": cloud.URL,
				"schemaRegistryApiKey": registry.Key, "schemaRegistryApiSecret": registry.Secret,
			})
			accepted := map[string][]string{
				"rest_endpoint": {cloud.URL}, "kafka_cluster.id": {kafka.ID}, "schema_registry_cluster.id": {registry.ID},
				"environment.id": {kafka.Environment}, "owner.id": {"sa-aaa111"}, "owner.kind": {"ServiceAccount"}, "owner.api_version": {"iam/v2"},
				"principal": {"User:sa-aaa111"}, "resource_type": {"TOPIC"}, "pattern_type": {"LITERAL"}, "host": {"*"},
				"operation": {"READ", "WRITE"}, "permission": {"ALLOW"}, "crn_pattern": {"crn://confluent.cloud"},
				"availability": {"SINGLE_ZONE"}, "cloud": {"AWS"}, "format": {"AVRO"}, "schema": {`"string"`}, "stream_governance.package": {"ESSENTIALS"},
				"compatibility_level": {"FULL"}, "status": {"RUNNING"}, "topic_name": {"a", "b", "c"},
			}
			pipeline, err := pkg.Open(t.Context(), packages.Output{})
			require.NoError(t, err)
			require.NoError(t, pipeline.Close())
			m := mapping.New(pipeline.Source)

			succeeded := map[string]int{}
			try := func(t *rapid.T, step string, err error) bool {
				if err == nil {
					succeeded[step]++
					return true
				}
				require.Regexp(t, coded, err.Error(), step)
				require.NotRegexp(t, faults, err.Error(), step)
				return false
			}
			each := func(entities map[string]*mapping.Entity, property func(*mapping.Entity, inputs)) {
				for _, token := range slices.Sorted(maps.Keys(entities)) {
					if e := entities[token]; e.Schema != nil {
						t.Run(e.Name, rapid.MakeCheck(func(t *rapid.T) {
							property(e, inputs{T: t, rarity: rapid.SampledFrom([]int{60, 15, 4}).Draw(t, "rarity"), accepted: accepted})
						}))
					}
				}
			}
			each(m.Resources, func(e *mapping.Entity, g inputs) {
				r, previewing := bridgetest.Resource{URN: p.URN(e.Name, "r")}, g
				previewing.unknowns = true
				_, err := p.Write(r, previewing.object("", e.Object()), bridgetest.Options{Preview: true})
				try(g.T, "preview", err)
				if r, err = p.Write(r, g.object("", e.Object()), bridgetest.Options{}); !try(g.T, "create", err) {
					return
				}
				changed := previewing.object("", e.Object())
				_, err = p.Plan(r, changed)
				try(g.T, "diff", err)
				_, err = p.Write(r, changed, bridgetest.Options{Preview: true})
				try(g.T, "preview of an update", err)
				_, err = p.Refresh(r)
				try(g.T, "refresh", err)
				try(g.T, "delete", p.Remove(r, bridgetest.Options{}))
			})
			each(m.Functions, func(e *mapping.Entity, g inputs) {
				_, err := p.LookUp(e.Name, g.object("", e.Object()))
				try(g.T, "invoke", err)
			})
			each(map[string]*mapping.Entity{"": m.Settings}, func(e *mapping.Entity, g inputs) {
				g.unknowns = true
				_, err := p.CheckSettings(g.object("", e.Object()))
				try(g.T, "settings", err)
			})
			t.Log(succeeded)
			for _, step := range []string{"preview", "create", "diff", "preview of an update", "refresh", "delete", "invoke"} {
				assert.Positive(t, succeeded[step], "the inputs never got through %s", step)
			}
		})
	}
}

func TestNamesAreMadeUpWhereTheOfficialPackageDoes(t *testing.T) {
	eachFullSchema(t, checkAutoNames)
}

func checkAutoNames(t *testing.T, schema wireSchema) {
	pipeline, err := echoing(schema).Open(t.Context(), packages.Output{})
	require.NoError(t, err)
	require.NoError(t, pipeline.Close())
	named := map[string]string{}
	for _, e := range mapping.New(pipeline.Source).Resources {
		if e.AutoName != nil {
			named[e.Name] = e.Object().ByName(e.AutoName.Attribute).Key
		}
	}
	assert.Equal(t, map[string]string{
		"ApiKey": "displayName", "Environment": "displayName", "KafkaCluster": "displayName", "ServiceAccount": "displayName",
		"ClusterLink": "link", "Tag": "name", "BusinessMetadata": "name", "SchemaExporter": "name", "SchemaRegistryKek": "name",
	}, named)

	p := bridgetest.New(t, echoing(schema)).Start(nil)
	for _, typ := range []string{"Tag", "BusinessMetadata"} {
		r := p.Make(typ, "pii-data", Map{
			"schemaRegistryCluster": Map{"id": "lsrc-1"}, "restEndpoint": "https://catalog.example", "credentials": Map{"key": "k", "secret": "s"},
		})
		assert.Regexp(t, `^pii_data_[0-9a-f]{7}$`, r.Outputs["name"], "upstream allows no hyphen")
	}
}

func TestTopicHTTPEndpoint(t *testing.T) {
	p := bridgetest.New(t, builtin(t)).Start(nil)
	topic := Map{
		"topicName": "orders", "kafkaCluster": Map{"id": "lkc-aaa111"}, "httpEndpoint": "http://127.0.0.1:1",
		"credentials": Map{"key": "k", "secret": "s"},
	}
	r := bridgetest.Resource{URN: p.URN("KafkaTopic", "orders")}
	checked, err := p.CheckInputs(r, topic)
	require.NoError(t, err)
	assert.Equal(t, "http://127.0.0.1:1", checked["restEndpoint"])
	assert.NotContains(t, checked, "httpEndpoint")
	diagtest.Want(t, p.Logged(), "BH2106", "`httpEndpoint` is the former name of `restEndpoint`")

	topic["restEndpoint"] = "http://127.0.0.1:1"
	_, err = p.CheckInputs(r, topic)
	assert.ErrorContains(t, err, "BH2107")
}

func TestAGroupRuleIsReportedOnce(t *testing.T) {
	p := bridgetest.New(t, builtin(t)).Start(nil)
	_, err := p.CheckInputs(bridgetest.Resource{URN: p.URN("KafkaCluster", "c")}, Map{
		"cloud": "AWS", "region": "us-east-1", "availability": "LOW", "environment": Map{"id": "env-aaa111"},
	})
	assert.EqualError(t, err, "BH2010: Invalid combination of arguments\n  one of `basic,dedicated,enterprises,freights,standard` must be specified")
}
