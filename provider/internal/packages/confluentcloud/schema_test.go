package confluentcloud_test

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/pulumischema"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// shapes is the part of a Pulumi schema that programs and stacks depend on.
type shapes struct {
	Config    struct{ Variables map[string]property }
	Provider  object
	Resources map[string]object
	Functions map[string]struct{ Inputs, Outputs object }
	Types     map[string]object
}

type object struct {
	Properties, InputProperties map[string]property
	Required, RequiredInputs    []string
	Methods                     map[string]string
}

type property struct {
	Type                        string
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *property
	Secret, Deprecated          bool
}

func ourShapes(t *testing.T, p packages.Package) (ours shapes) {
	spec, err := pulumischema.Generate(t.Context(), p)
	require.NoError(t, err)
	text, err := json.Marshal(spec)
	require.NoError(t, err)
	text = regexp.MustCompile(`"deprecationMessage":"[^"]*"`).ReplaceAll(text, []byte(`"deprecated":true`))
	require.NoError(t, json.Unmarshal(text, &ours))
	return ours
}

func officialShapes(t *testing.T) (official shapes) {
	text, err := os.ReadFile(testenv.Shared(t, "confluent/pulumi-shapes.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &official))

	// Nothing fills this output there, though it is declared as required.
	const topic = "confluentcloud:index/kafkaTopic:KafkaTopic"
	r := official.Resources[topic]
	r.Required = slices.DeleteFunc(r.Required, func(name string) bool { return name == "httpEndpoint" })
	official.Resources[topic] = r
	return official
}

// keep drops from official what ours lacks.
func keep[V any](official, ours map[string]V) {
	maps.DeleteFunc(official, func(token string, _ V) bool { _, ok := ours[token]; return !ok })
}

// moreSecrets is the one difference made on purpose: a property may be secret here that is not so there.
var moreSecrets = cmp.FilterPath(func(p cmp.Path) bool {
	field, ok := p.Last().(cmp.StructField)
	if !ok || field.Name() != "Secret" {
		return false
	}
	official, _ := field.Values()
	return !official.Bool()
}, cmp.Ignore())

func compare[V any](t *testing.T, official, ours map[string]V) {
	assert.ElementsMatch(t, slices.Collect(maps.Keys(official)), slices.Collect(maps.Keys(ours)))
	for token := range official {
		if diff := cmp.Diff(official[token], ours[token], moreSecrets, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
			t.Errorf("%s (-official +ours):\n%s", token, diff)
		}
	}
}

func TestSchemaIsThatOfPulumiConfluentcloud(t *testing.T) {
	for name, engine := range engines {
		t.Run(name, func(t *testing.T) {
			official, ours := officialShapes(t), ourShapes(t, engine(t))
			if name == "built-in" {
				assert.Len(t, ours.Resources, 11)
				assert.Len(t, ours.Functions, 6+1)
				keep(official.Resources, ours.Resources)
				keep(official.Functions, ours.Functions)
				keep(official.Types, ours.Types) // One that ours should have would differ where it is used.
			} else {
				assert.Len(t, ours.Resources, 64)
			}
			compare(t, official.Config.Variables, ours.Config.Variables)
			compare(t, map[string]object{"provider": official.Provider}, map[string]object{"provider": ours.Provider})
			compare(t, official.Resources, ours.Resources)
			compare(t, official.Functions, ours.Functions)
			compare(t, official.Types, ours.Types)
		})
	}
}

func TestSecretsThatUpstreamLeavesInClear(t *testing.T) {
	ours := ourShapes(t, recorded(t))
	for token, names := range map[string][]string{
		"confluentcloud:index/flinkConnection:FlinkConnection":     {"apiKey", "awsAccessKey", "awsSecretKey", "awsSessionToken", "serviceKey", "password"},
		"confluentcloud:index/schemaRegistryDek:SchemaRegistryDek": {"keyMaterial", "encryptedKeyMaterial"},
	} {
		for _, name := range names {
			assert.True(t, ours.Resources[token].Properties[name].Secret, "%s %s", token, name)
		}
	}
}

func TestCorrectionsNameWhatExists(t *testing.T) {
	pipeline, err := recorded(t).Open(t.Context(), packages.Output{})
	require.NoError(t, err)
	assert.NoError(t, mapping.Verify(pipeline.Source))
	assert.NoError(t, pipeline.Close())
}

func TestDescriptionsUsePulumiNames(t *testing.T) {
	spec, err := pulumischema.Generate(t.Context(), builtin(t))
	require.NoError(t, err)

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
