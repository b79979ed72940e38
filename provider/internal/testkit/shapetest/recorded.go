package shapetest

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/publishedsdk"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// Recorded returns the wire schema of Confluent's provider as it is recorded in ../shared, and skips the test where
// that is absent. Types that the recording lacks are derived from RecordedPulumi. The caller may change the result.
func Recorded(t testing.TB) *tfprotov6.GetProviderSchemaResponse {
	t.Helper()
	var file struct {
		Provider    schema
		Resources   map[string]schema `json:"resource_schemas"`
		DataSources map[string]schema `json:"data_source_schemas"`
	}
	require.NoError(t, json.Unmarshal(read(t, "confluent/terraform-shapes.json"), &file))
	resp := derive(RecordedPulumi(t))
	resp.Provider = file.Provider.proto(t)
	for name, s := range file.Resources {
		resp.ResourceSchemas[name] = s.proto(t)
	}
	for name, s := range file.DataSources {
		resp.DataSourceSchemas[name] = s.proto(t)
	}
	return resp
}

// RecordedPulumi returns the schema of pulumi-confluentcloud as it is recorded in ../shared, and skips the test where
// that is absent. Unlike the published SDK, it shows the secrets within nested types and functions.
func RecordedPulumi(t testing.TB) publishedsdk.Schema {
	t.Helper()
	return publishedsdk.Parse(t, read(t, "confluent/pulumi-shapes.json"))
}

func read(t testing.TB, rel string) []byte {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, rel))
	require.NoError(t, err)
	return text
}

// schema and block follow the output of `terraform providers schema -json`.
type schema struct {
	Version int64
	Block   block
}

type block struct {
	Attributes map[string]struct {
		Type                                                any
		Required, Optional, Computed, Sensitive, Deprecated bool
	}
	Blocks map[string]struct {
		Nesting  string `json:"nesting_mode"`
		MinItems int64  `json:"min_items"`
		MaxItems int64  `json:"max_items"`
		Block    block
	} `json:"block_types"`
}

var nestings = map[string]tfprotov6.SchemaNestedBlockNestingMode{
	"single": tfprotov6.SchemaNestedBlockNestingModeSingle,
	"list":   tfprotov6.SchemaNestedBlockNestingModeList,
	"set":    tfprotov6.SchemaNestedBlockNestingModeSet,
}

func (s schema) proto(t testing.TB) *tfprotov6.Schema {
	return &tfprotov6.Schema{Version: s.Version, Block: s.Block.proto(t)}
}

func (b block) proto(t testing.TB) *tfprotov6.SchemaBlock {
	out := &tfprotov6.SchemaBlock{}
	for _, name := range slices.Sorted(maps.Keys(b.Attributes)) {
		a := b.Attributes[name]
		out.Attributes = append(out.Attributes, &tfprotov6.SchemaAttribute{
			Name: name, Type: parseType(t, a.Type),
			Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, Deprecated: a.Deprecated,
		})
	}
	for _, name := range slices.Sorted(maps.Keys(b.Blocks)) {
		nested := b.Blocks[name]
		out.BlockTypes = append(out.BlockTypes, &tfprotov6.SchemaNestedBlock{
			TypeName: name, Nesting: nestings[nested.Nesting],
			MinItems: nested.MinItems, MaxItems: nested.MaxItems, Block: nested.Block.proto(t),
		})
	}
	return out
}

var primitives = map[string]tftypes.Type{
	"string": tftypes.String,
	"number": tftypes.Number, "integer": tftypes.Number,
	"bool": tftypes.Bool, "boolean": tftypes.Bool,
}

func parseType(t testing.TB, typ any) tftypes.Type {
	if name, ok := typ.(string); ok {
		require.Contains(t, primitives, name)
		return primitives[name]
	}
	pair := typ.([]any)
	switch pair[0] {
	case "list":
		return tftypes.List{ElementType: parseType(t, pair[1])}
	case "set":
		return tftypes.Set{ElementType: parseType(t, pair[1])}
	case "map":
		return tftypes.Map{ElementType: parseType(t, pair[1])}
	}
	require.Equal(t, "object", pair[0])
	attributes := map[string]tftypes.Type{}
	for name, attribute := range pair[1].(map[string]any) {
		attributes[name] = parseType(t, attribute)
	}
	return tftypes.Object{AttributeTypes: attributes}
}
