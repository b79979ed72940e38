package confluentcloud_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
)

// The provider's groups, each with the values that the sound inputs have.
const (
	kafkaGroup    = `kafka_api_key: KEY, kafka_api_secret: hunter2, kafka_rest_endpoint: "https://own.test"`
	registryKeys  = `schema_registry_api_key: KEY, schema_registry_api_secret: hunter2, schema_registry_id: lsrc-1`
	registryGroup = registryKeys + `, schema_registry_rest_endpoint: "https://own.test"`
	catalogGroup  = registryKeys + `, catalog_rest_endpoint: "https://own.test"`
	flinkPlace    = `flink_rest_endpoint: "https://own.test", organization_id: org, environment_id: env-1,
		flink_compute_pool_id: lfcp-1, flink_principal_id: sa-1`
	flinkGroup     = flinkPlace + `, flink_api_key: KEY, flink_api_secret: hunter2`
	tableflowGroup = `tableflow_api_key: KEY, tableflow_api_secret: hunter2`

	kafkaImport    = "KAFKA_REST_ENDPOINT KAFKA_API_KEY KAFKA_API_SECRET"
	registryImport = "SCHEMA_REGISTRY_REST_ENDPOINT SCHEMA_REGISTRY_API_KEY SCHEMA_REGISTRY_API_SECRET"
	catalogImport  = "CATALOG_REST_ENDPOINT SCHEMA_REGISTRY_API_KEY SCHEMA_REGISTRY_API_SECRET"
	flinkImport    = "FLINK_REST_ENDPOINT CONFLUENT_ORGANIZATION_ID CONFLUENT_ENVIRONMENT_ID FLINK_COMPUTE_POOL_ID " +
		"FLINK_PRINCIPAL_ID FLINK_API_KEY FLINK_API_SECRET"

	inRegistry = "rest_endpoint schema_registry_cluster credentials"
)

// families restates, apart from the patch, what each type must be given and where that can come from.
var families = []struct {
	types, attributes, settings string
	imports                     string // Without "IMPORT_". Empty where only the provider serves an import.
}{
	{
		"kafka_topic kafka_acl kafka_cluster_config data.kafka_topic data.cluster_link",
		"rest_endpoint kafka_cluster credentials", kafkaGroup + `, kafka_id: lkc-1`, kafkaImport,
	},
	{
		"schema subject_config subject_mode schema_registry_cluster_config schema_registry_cluster_mode data.schema " +
			"data.schemas data.subject_config data.subject_mode data.schema_registry_cluster_config data.schema_registry_cluster_mode",
		inRegistry, registryGroup, registryImport,
	},
	{"schema_exporter", inRegistry, registryGroup, registryImport + " SCHEMA_REGISTRY_ID"},
	{"schema_registry_kek schema_registry_dek data.schema_registry_kek data.schema_registry_dek", inRegistry, registryGroup, ""},
	{"tag catalog_entity_attributes data.tag", inRegistry, catalogGroup, catalogImport},
	{
		"tag_binding business_metadata business_metadata_binding data.tag_binding data.business_metadata data.business_metadata_binding",
		inRegistry, registryGroup, "",
	},
	{
		"flink_statement flink_materialized_table flink_connection data.flink_connection",
		"rest_endpoint organization environment principal credentials", flinkGroup, flinkImport,
	},
	{"data.flink_materialized_table", "rest_endpoint organization environment credentials", flinkGroup, ""},
	{
		"tableflow_topic catalog_integration data.tableflow_topic data.catalog_integration",
		"credentials", tableflowGroup, "TABLEFLOW_API_KEY TABLEFLOW_API_SECRET",
	},
}

// setAll is the change that gives one value to each of the names.
func setAll(names []string, prefix, value string) string {
	var entries []string
	for _, name := range names {
		entries = append(entries, prefix+name+": "+value)
	}
	return strings.Join(entries, ", ")
}

func onProvider(settings string) string { return "provider: {" + settings + "}" }

func importing(variables []string) string {
	return "env: {" + setAll(variables, "IMPORT_", `"https://a.test"`) + "}"
}

func TestNeeds(t *testing.T) {
	for _, family := range families {
		attributes := strings.Fields(family.attributes)
		for _, typ := range strings.Fields(family.types) {
			t.Run(typ, func(t *testing.T) {
				says := func(changes ...string) string {
					c := newCall(t, typ, append(changes, `provider: {cloud_api_key: "", cloud_api_secret: ""}`)...)
					if c.isLookup() {
						return c.says(patch.Input)
					}
					return c.says(patch.Input, patch.Create)
				}
				for _, attribute := range attributes {
					diagtest.Want(t, says(attribute+": null"), "BH1001", "error: ", "`"+attribute+"` is missing")
					assert.Empty(t, says(attribute+`: "?"`))
				}
				bare := setAll(attributes, "", "null")
				all := newCall(t, typ, bare).check(confluent(), patch.Input)
				require.Len(t, all, 1, "all that is missing is one message")
				for _, attribute := range attributes {
					assert.Contains(t, all[0].Headline, "`"+attribute+"`")
				}
				assert.Empty(t, says(bare, onProvider(family.settings)))
				assert.Empty(t, says(onProvider(family.settings)), "equal values do not clash")
				diagtest.Want(t, says(onProvider(family.settings), `credentials: {key: OTHER}`), "BH1002", "warning: ")
			})
		}
	}
}

func TestImports(t *testing.T) {
	for _, family := range families {
		for _, typ := range strings.Fields(family.types) {
			if newCall(t, typ).isLookup() {
				continue
			}
			t.Run(typ, func(t *testing.T) {
				says := func(change string) string { return newCall(t, typ, change).says(patch.Import) }
				assert.Empty(t, says(onProvider(family.settings)))
				variables := strings.Fields(family.imports)
				if len(variables) == 0 {
					said := says(importing(strings.Fields(registryImport)))
					diagtest.Want(t, said, "BH1004", "SCHEMA_REGISTRY_API_KEY")
					assert.NotContains(t, said, "IMPORT_")
					return
				}
				assert.Empty(t, says(importing(variables)))
				for i, variable := range variables {
					diagtest.Want(t, says(importing(slices.Delete(slices.Clone(variables), i, i+1))), "BH1004", "IMPORT_"+variable)
				}
			})
		}
	}
}

func TestEveryTypeWithNeedsOfItsOwnHasCases(t *testing.T) {
	covered := []string{"kafka_mirror_topic", "cluster_link"} // By the tests below.
	for _, family := range families {
		covered = append(covered, strings.Fields(family.types)...)
	}
	unused := maps.Clone(confluent().Needs)
	for prefix, types := range map[string]map[string]*patch.Type{"": confluent().Resources, "data.": confluent().DataSources} {
		for name, entry := range types {
			if !slices.Equal(entry.Needs, confluent().Defaults.Needs) {
				assert.Contains(t, covered, prefix+strings.TrimPrefix(name, "confluent_"))
			}
			for _, need := range entry.Needs {
				delete(unused, need)
			}
		}
	}
	assert.Empty(t, unused)
}

func TestTheCloudKey(t *testing.T) {
	says := func(change string) string { return newCall(t, "service_account", change).says(patch.Input) }
	diagtest.Want(t, says(`provider: {cloud_api_key: "", cloud_api_secret: ""}`), "BH1005", "warning: ", "CONFLUENT_CLOUD_API_KEY")
	assert.Empty(t, says(withOAuth))
	assert.Empty(t, says(`provider: {cloud_api_key: "?", cloud_api_secret: ""}`))
}

func TestAMirrorTopicFallsBackOnTheProviderOnlyInAnImport(t *testing.T) {
	const bare = `kafka_cluster: {rest_endpoint: "", credentials: null}`
	said := newCall(t, "kafka_mirror_topic", bare, onProvider(kafkaGroup)).says(patch.Input)
	diagtest.Want(t, said, "BH1001", "`kafka_cluster.rest_endpoint` and `kafka_cluster.credentials` are missing")
	assert.NotContains(t, said, "provider")
	assert.Empty(t, newCall(t, "kafka_mirror_topic", `kafka_cluster: {rest_endpoint: "?", credentials: "?"}`).says(patch.Input))
	assert.Empty(t, newCall(t, "kafka_mirror_topic", `kafka_cluster: {credentials: null}`, withOAuth).says(patch.Input))

	diagtest.Want(t, newCall(t, "kafka_mirror_topic").says(patch.Import), "BH1004", "IMPORT_KAFKA_REST_ENDPOINT")
	assert.Empty(t, newCall(t, "kafka_mirror_topic", onProvider(kafkaGroup)).says(patch.Import))
	assert.Empty(t, newCall(t, "kafka_mirror_topic", importing(strings.Fields(kafkaImport))).says(patch.Import))
}

func TestALinkNeedsTheClusterThatItsModePicks(t *testing.T) {
	for _, c := range []struct {
		mode, connection, side string
		keyIsRoute             bool
	}{
		{"DESTINATION", "OUTBOUND", "destination", true},
		{"DESTINATION", "INBOUND", "destination", true},
		{"SOURCE", "OUTBOUND", "source", false},
		{"BIDIRECTIONAL", "OUTBOUND", "local", false},
		{"BIDIRECTIONAL", "INBOUND", "local", true},
	} {
		t.Run(c.mode+" "+c.connection, func(t *testing.T) {
			block := c.side + "_kafka_cluster"
			modes := fmt.Sprintf("link_mode: %s, connection_mode: %s, id: link/%[1]s/%[2]s/lkc-1/lkc-2", c.mode, c.connection)
			link := func(changes ...string) call {
				return newCall(t, "cluster_link", append([]string{modes}, changes...)...)
			}

			assert.Empty(t, link().says(patch.Input))
			diagtest.Want(t, link(block+": null").says(patch.Input), "BH1001",
				fmt.Sprintf("`%s.rest_endpoint` and `%[1]s.credentials` are missing", block))
			assert.Empty(t, link(block+`: "?"`).says(patch.Input))
			assert.Empty(t, link(block+": null", `link_mode: "?"`).says(patch.Input))

			prefix := strings.ToUpper(c.side) + "_"
			diagtest.Want(t, link().says(patch.Import), "BH1004", "IMPORT_"+prefix+"KAFKA_REST_ENDPOINT", prefix+"KAFKA_API_SECRET")
			assert.Empty(t, link(importing(strings.Fields(strings.ReplaceAll(kafkaImport, "KAFKA", prefix+"KAFKA")))).says(patch.Import))

			route := []string{block + ".rest_endpoint"}
			if c.keyIsRoute {
				route = append(route, block+".credentials")
			}
			assert.ElementsMatch(t, route, link(block+`: {credentials: {secret: new}}`).routePaths())
		})
	}
	diagtest.Want(t, newCall(t, "cluster_link", `link_mode: "", destination_kafka_cluster: null`).says(patch.Input), "BH1001")
}

func TestTraps(t *testing.T) {
	diagtest.Want(t, newCall(t, "kafka_topic", `provider: {kafka_id: lkc-2}`).says(patch.Input),
		"BH1002", "warning: ", "`lkc-1`", "`lkc-2`")
	for _, stage := range []patch.Stage{patch.Input, patch.Import} {
		assert.Contains(t, newCall(t, "schema", onProvider(catalogGroup)).says(stage), "set the provider's `schema_registry_rest_endpoint`")
	}
	assert.Empty(t, newCall(t, "flink_statement", `compute_pool: null`).says(patch.Input, patch.Create))

	// The state of a statement keeps its environment, so an existing one works without it.
	kept := newCall(t, "flink_statement", `environment: null, organization: null, id: env-1/lfcp-1/job`)
	assert.Empty(t, kept.says(patch.Input, patch.Update))
	assert.NotContains(t, kept.routePaths(), "organization")
}

func TestWhitespaceInAVariable(t *testing.T) {
	said := newCall(t, "kafka_topic", importing(strings.Fields(kafkaImport)), `env: {IMPORT_KAFKA_API_SECRET: "hunter2\n"}`).says(patch.Import)
	diagtest.Want(t, said, "BH1104", "IMPORT_KAFKA_API_SECRET has a newline")
	assert.NotContains(t, said, "hunter2")
}

func TestGroups(t *testing.T) {
	const oauth = `oauth: {oauth_external_token_url: ""}`
	tested := map[string]bool{}
	for _, c := range []struct{ group, given, members string }{
		{"cloud", "", `cloud_api_key: a, cloud_api_secret: b`},
		{"kafka", "", kafkaGroup},
		{"kafka", oauth, `kafka_id: lkc-1, kafka_rest_endpoint: a`},
		{"registry", "", registryGroup},
		{"registry", "", catalogGroup},
		{"registry", oauth, `schema_registry_id: lsrc-1, catalog_rest_endpoint: a`},
		{"flink", "", flinkGroup},
		{"flink", oauth, flinkPlace},
		{"tableflow", "", tableflowGroup},
	} {
		tested[c.group] = true
		says := func(change string) string {
			return newCall(t, "provider", `cloud_api_key: "", cloud_api_secret: ""`, c.given, c.members, change).says()
		}
		assert.Empty(t, says(""))
		for member := range parse(t, c.members).(map[string]any) {
			said := says(member + `: ""`)
			diagtest.Want(t, said, "BH1003", "`"+member+"`")
			assert.Equal(t, c.group == "cloud", strings.HasPrefix(said, "warning: "), said)
			assert.Empty(t, says(member+`: "?"`))
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(confluent().Provider.Groups)), slices.Collect(maps.Keys(tested)))
	assert.Empty(t, newCall(t, "provider", `kafka_id: lkc-1`).says(), "the cluster's id works alone")

	lone := confluent().CheckEnvironment(context.Background(), newCall(t, "provider", `env: {CONFLUENT_ENVIRONMENT_ID: env-1}`).getenv)
	diagtest.Want(t, text(lone), "BH1003", "set by CONFLUENT_ENVIRONMENT_ID", "FLINK_API_KEY")
}
