package tfvalue_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

type view = tfvalue.View

var unknown = tfvalue.Unknown{}

var pair = &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
	{Name: "a", Type: tftypes.String}, {Name: "b", Type: tftypes.Number},
}}

var block = &tfprotov6.SchemaBlock{
	Attributes: []*tfprotov6.SchemaAttribute{{Name: "tags", Type: tftypes.Map{ElementType: tftypes.String}}},
	BlockTypes: []*tfprotov6.SchemaNestedBlock{
		{TypeName: "one", Block: pair, Nesting: tfprotov6.SchemaNestedBlockNestingModeList, MaxItems: 1},
		{TypeName: "many", Block: pair, Nesting: tfprotov6.SchemaNestedBlockNestingModeList},
	},
}

func value(t *testing.T, json string) tftypes.Value {
	v, err := (&tfprotov6.DynamicValue{JSON: []byte(json)}).Unmarshal(block.ValueType())
	require.NoError(t, err)
	return v
}

func TestViewOf(t *testing.T) {
	assert.Nil(t, tfvalue.ViewOf(value(t, `null`), block))
	assert.Equal(t, view{"tags": view{}, "one": nil, "many": []any{}}, tfvalue.ViewOf(value(t, `{"one":[]}`), block))

	v := tfvalue.ViewOf(value(t, `{"one":[{"b":2}],"many":[{"b":0.5},{"a":"x"}]}`), block)
	assert.Equal(t, view{"a": "", "b": int64(2)}, v["one"])
	assert.Equal(t, []any{0.5, nil}, tfvalue.At(v, "many.b"))
}

func TestUnknownsAreSeenAndCanBeNulled(t *testing.T) {
	empty := value(t, `{}`)
	v := tfvalue.With(empty, "one", tftypes.NewValue(tfvalue.Attr(empty, "one").Type(), tftypes.UnknownValue))
	assert.Equal(t, unknown, tfvalue.At(tfvalue.ViewOf(v, block), "one.a"))
	assert.True(t, tfvalue.Known(v).Equal(empty))
}

func TestCopy(t *testing.T) {
	const before = `{"one":[{"a":"old","b":1}],"many":[]}`
	dst, src := value(t, before), value(t, `{"one":[{"a":"new","b":2}],"many":[{"a":"x"}]}`)
	assert.True(t, tfvalue.Copy(dst, src, "one.a").Equal(value(t, `{"one":[{"a":"new","b":1}],"many":[]}`)))
	assert.True(t, tfvalue.Copy(dst, src, "many.a").Equal(dst))
	assert.True(t, dst.Equal(value(t, before)), "the original is left as it was")
}

func TestComparing(t *testing.T) {
	for _, c := range []struct {
		actual, wanted any
		differ, covers bool
	}{
		{"a", "a", false, true},
		{"a", "b", true, false},
		{"a", unknown, false, true},
		{"a", "", true, true},
		{nil, int64(0), false, true},
		{true, false, true, false},
		{view{"a": "1", "b": "2"}, view{"a": "1"}, true, true},
		{view{"a": "1"}, view{"a": "1", "b": "2"}, true, false},
		{[]any{"a", "b"}, []any{"b", "a"}, false, true},
		{[]any{"a", "b"}, []any{"a", "a"}, true, false},
		{[]any{"a", "b"}, []any{"a", unknown}, false, true},
	} {
		assert.Equal(t, c.differ, tfvalue.Differ(c.actual, c.wanted), "%v differs from %v", c.actual, c.wanted)
		assert.Equal(t, c.covers, tfvalue.Covers(c.actual, c.wanted), "%v covers %v", c.actual, c.wanted)
	}
}
