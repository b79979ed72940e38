package confluentcloud_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/publishedsdk"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/shapetest"
)

func generate(t *testing.T, p packages.Package) pschema.PackageSpec {
	spec, err := p.GenerateSchema(t.Context())
	require.NoError(t, err)
	return spec
}

// specOf returns the embedded schema, or else the one that an engine implies.
func specOf(t *testing.T, engine string) pschema.PackageSpec {
	if engine == "embedded" {
		return served(t)
	}
	return generate(t, engines[engine](t))
}

// differences holds ours against a schema of pulumi-confluentcloud. The built-in engine answers for its own resources
// and functions only.
func differences(t *testing.T, engine string, official publishedsdk.Schema, spec pschema.PackageSpec) []string {
	ours := publishedsdk.Parse(t, must(json.Marshal(spec)))
	if engine == "built-in" {
		require.Len(t, ours.Resources, 11)
		require.Len(t, ours.Functions, 6)
		keep(official.Resources, ours.Resources)
		keep(official.Functions, ours.Functions)
	}
	found := publishedsdk.Differences(official, ours)
	for i, line := range found {
		found[i] = strings.TrimPrefix(line, "confluentcloud:index/")
	}
	return found
}

// keep drops from official what ours lacks.
func keep(official, ours map[string]publishedsdk.Entity) {
	maps.DeleteFunc(official, func(token string, _ publishedsdk.Entity) bool { _, ok := ours[token]; return !ok })
}

// Nothing fills this output in pulumi-confluentcloud, though it is declared as required.
const topicEndpoint = "kafkaTopic:KafkaTopic outputs.httpEndpoint: required is false, not true"

func TestSchemaIsThatOfThePublishedSDK(t *testing.T) {
	known := []string{
		topicEndpoint,
		// A wire schema cannot say that a block is computed, and no correction says so for this one.
		"SchemaMetadata:SchemaMetadata outputs.tags: required is false, not true",
		// The published SDK is made from a later upstream than the pinned one.
		"config.userAgentSuffix: is missing",
		"provider inputs.userAgentSuffix: is missing",
		"provider outputs.userAgentSuffix: is missing",
		"getEnvironment:getEnvironment inputs.streamGovernance: is not published",
	}
	later := []string{ // These come from the later upstream too.
		"getDnsForwarder:getDnsForwarder: is missing",
		"getPlugin:getPlugin: is missing",
		"getFlinkComputePoolConfig:getFlinkComputePoolConfig inputs.id: required is true, not false",
		"providerIntegration:ProviderIntegration outputs.aws: required is false, not true",
	}
	for engine, want := range map[string][]string{
		"built-in": known,
		// The embedded schema has every type as the pinned upstream does, and so shows all that has changed since.
		"embedded": slices.Concat(known, later, []string{
			"connectArtifact:ConnectArtifact outputs.description: required is false, not true",
			"plugin:Plugin outputs.description: required is false, not true",
			"getConnectArtifact:getConnectArtifact outputs.status: is missing",
			"getCertificateAuthority:getCertificateAuthority inputs.crlSource: is not published",
			"getCertificateAuthority:getCertificateAuthority inputs.crlUpdatedAt: is not published",
			"getCertificateAuthority:getCertificateAuthority inputs.crlUrl: is not published",
			"getNetwork:getNetwork inputs.aws: is not published",
			"getNetwork:getNetwork inputs.azures: is not published",
			"getNetwork:getNetwork inputs.dnsConfigs: is not published",
			"getNetwork:getNetwork inputs.gcps: is not published",
		}),
		// This engine has its other types from the SDK itself. For those it shows only that the corrections and the
		// generator lead back to the SDK.
		"derived": slices.Concat(known, later),
	} {
		t.Run(engine, func(t *testing.T) {
			assert.ElementsMatch(t, want, differences(t, engine, publishedsdk.Read(t), specOf(t, engine)))
		})
	}
}

// An extra: the recording is of the pinned upstream, and shows all secrets.
func TestSchemaIsTheRecordedOne(t *testing.T) {
	for _, engine := range []string{"built-in", "embedded", "recorded"} {
		t.Run(engine, func(t *testing.T) {
			official, spec := shapetest.RecordedPulumi(t), specOf(t, engine)
			for token, nested := range spec.Types {
				nested.Language = nil // The recording has no settings for languages.
				spec.Types[token] = nested
			}
			assert.Equal(t, []string{topicEndpoint}, differences(t, engine, official, spec))
		})
	}
}

// An SDK does not show the secrets of functions and nested types, so this lists them.
func TestSecretsOfFunctionsAndNestedTypes(t *testing.T) {
	ours := publishedsdk.Parse(t, must(json.Marshal(generate(t, builtin(t)))))
	var secrets []string
	for _, entities := range []map[string]publishedsdk.Entity{ours.Functions, ours.Types} {
		for token, e := range entities {
			for name, p := range e.Outputs {
				if p.Secret {
					secrets = append(secrets, token[strings.LastIndex(token, ":")+1:]+"."+name)
				}
			}
		}
	}
	want := []string{"getKafkaTopic.credentials"}
	owners := []string{"KafkaAcl", "KafkaClusterConfig", "KafkaTopic", "getKafkaTopic", "Schema", "SubjectConfig"}
	for _, owner := range owners {
		want = append(want, owner+"Credentials.key", owner+"Credentials.secret")
	}
	for _, oauth := range []string{"oauth", "ProviderOauth"} {
		want = append(want, oauth+".oauthExternalAccessToken", oauth+".oauthExternalClientSecret")
	}
	assert.ElementsMatch(t, want, secrets)
}

func TestSecretsThatUpstreamLeavesInClear(t *testing.T) {
	eachFullSchema(t, func(t *testing.T, schema wireSchema) {
		ours := generate(t, echoing(schema))
		for token, names := range map[string][]string{
			"confluentcloud:index/flinkConnection:FlinkConnection": {
				"apiKey", "awsAccessKey", "awsSecretKey", "awsSessionToken", "serviceKey", "password",
			},
			"confluentcloud:index/schemaRegistryDek:SchemaRegistryDek": {"keyMaterial", "encryptedKeyMaterial"},
		} {
			for _, name := range names {
				assert.True(t, ours.Resources[token].Properties[name].Secret, "%s %s", token, name)
			}
		}
	})
}

func TestCorrectionsNameWhatExists(t *testing.T) {
	eachFullSchema(t, func(t *testing.T, schema wireSchema) {
		pipeline, err := echoing(schema).Open(t.Context(), packages.Output{})
		require.NoError(t, err)
		assert.NoError(t, mapping.Verify(pipeline.Source))
		assert.NoError(t, pipeline.Close())
	})
}

func TestDescriptionsUsePulumiNames(t *testing.T) {
	spec := generate(t, builtin(t))

	terraformName := regexp.MustCompile("`[a-z]+(_[a-z]+)+`")
	for token, r := range spec.Resources {
		assert.NotEmpty(t, r.Description, token)
		texts := []string{r.Description}
		for name, p := range r.InputProperties {
			assert.NotEmpty(t, p.Description, "%s %s", token, name)
			texts = append(texts, p.Description)
		}
		assert.NotRegexp(t, terraformName, strings.Join(texts, "\n"), token)
	}
}
