package declared_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/declared"
)

func TestParse(t *testing.T) {
	schema, err := declared.Parse([]byte(`
shared:
  owner: &owner
    is: required block. Who pays.
    token: optional secret deprecated string. Signs in. Keep it
      safe.
resources:
  acme_pool:
    is: A pool.
    owner: *owner
    nodes: {is: computed blocks, tags: computed map(string)}
`))
	require.NoError(t, err)
	assert.Equal(t, &tfprotov6.SchemaBlock{
		Description: "A pool.",
		Attributes: []*tfprotov6.SchemaAttribute{
			{Name: "id", Type: tftypes.String, Optional: true, Computed: true},
			{Name: "nodes", Computed: true, NestedType: &tfprotov6.SchemaObject{
				Nesting: tfprotov6.SchemaObjectNestingModeList,
				Attributes: []*tfprotov6.SchemaAttribute{
					{Name: "tags", Type: tftypes.Map{ElementType: tftypes.String}, Computed: true},
				},
			}},
		},
		BlockTypes: []*tfprotov6.SchemaNestedBlock{{
			TypeName: "owner", Nesting: tfprotov6.SchemaNestedBlockNestingModeList, MinItems: 1, MaxItems: 1,
			Block: &tfprotov6.SchemaBlock{Description: "Who pays.", Attributes: []*tfprotov6.SchemaAttribute{{
				Name: "token", Type: tftypes.String, Optional: true, Sensitive: true, Deprecated: true,
				Description: "Signs in. Keep it safe.",
			}}},
		}},
	}, schema.ResourceSchemas["acme_pool"].Block)
}

func TestMistakesNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"resource: {}":          "field resource not found",
		"settings: {a: string}": `settings.a: cannot read "string"`,
		"settings: {a: }":       `settings.a: cannot read ""`,
		"settings: {a: required bool, a: optional bool}":             `key "a" already defined`,
		"functions: {f: {a: {b: required bool}}}":                    `functions.f.a: cannot read ""`,
		"resources: {r: {a: {is: required block, b: required int}}}": `resources.r.a.b: there is no "required int"`,
		"settings: {a: {is: required bool, b: required bool}}":       `there is no "required bool" with 1 fields`,
		"settings: {a: optional secret block}":                       `there is no "optional secret block"`,
	} {
		_, err := declared.Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}
