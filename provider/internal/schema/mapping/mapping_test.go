package mapping_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
)

func source(t *testing.T, corrections string) mapping.Source {
	attribute := func(name string, typ tftypes.Type) *tfprotov6.SchemaAttribute {
		return &tfprotov6.SchemaAttribute{Name: name, Type: typ, Optional: true, Description: "The vendor's words."}
	}
	block := func(name string, maxItems int64, attributes ...*tfprotov6.SchemaAttribute) *tfprotov6.SchemaNestedBlock {
		return &tfprotov6.SchemaNestedBlock{
			TypeName: name, Nesting: tfprotov6.SchemaNestedBlockNestingModeList, MaxItems: maxItems,
			Block: &tfprotov6.SchemaBlock{Attributes: attributes},
		}
	}
	pool := &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
		Description: "The vendor's words.",
		Attributes: []*tfprotov6.SchemaAttribute{
			attribute("id", tftypes.String), attribute("node_count", tftypes.Number), attribute("cpu_share", tftypes.Number),
			attribute("extra_env", tftypes.Map{ElementType: tftypes.String}),
		},
		BlockTypes: []*tfprotov6.SchemaNestedBlock{
			block("sign_in", 1, attribute("user_name", tftypes.String), attribute("password", tftypes.String)),
			block("registry", 0, attribute("server_url", tftypes.String), attribute("password", tftypes.String)),
		},
	}}
	c, err := mapping.Parse([]byte("version: 1\n" + corrections))
	require.NoError(t, err)
	return mapping.Source{Package: "batch", Corrections: c, Schema: &tfprotov6.GetProviderSchemaResponse{
		Provider:          &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{attribute("client_id", tftypes.String)}}},
		ResourceSchemas:   map[string]*tfprotov6.Schema{"acme_batch_pool": pool, "acme_other": pool},
		DataSourceSchemas: map[string]*tfprotov6.Schema{"acme_batch_pool": pool},
	}}
}

func TestCorrections(t *testing.T) {
	s := source(t, `
everywhere: {secret: ["**.password"]}
settings: {only: []}
resources:
  acme_batch_pool:
    name: Pool
    integers: [node_count]
    omit: [cpu_share]
    rename: {registry.server_url: host}
    descriptions: {node_count: Our words.}
functions:
  acme_batch_pool: {single: [registry], own: true}
`)
	s.Secrets = func(string) []string { return []string{"extra_env"} }
	require.NoError(t, mapping.Verify(s))
	m := mapping.New(s)
	require.Len(t, m.Resources, 1)
	assert.True(t, m.Settings.Object().ByKey("clientId").Hidden)

	pool := m.Resources["batch:index/pool:Pool"]
	got := map[string]mapping.Field{}
	pool.Object().Walk(func(path string, f *mapping.Field, _ *mapping.Type) {
		got[path] = mapping.Field{Key: f.Key + " " + string(f.Type.Kind), Secret: f.Secret, Hidden: f.Hidden, Description: f.Description}
	})
	assert.Equal(t, map[string]mapping.Field{
		"id":                  {Key: "id string", Hidden: true},
		"node_count":          {Key: "nodeCount integer", Description: "Our words."},
		"cpu_share":           {Key: "cpuShare number", Hidden: true},
		"extra_env":           {Key: "extraEnv map", Secret: true},
		"sign_in":             {Key: "signIn object"},
		"sign_in.user_name":   {Key: "userName string"},
		"sign_in.password":    {Key: "password string", Secret: true},
		"registry":            {Key: "registries array"},
		"registry.server_url": {Key: "host string"},
		"registry.password":   {Key: "password string", Secret: true},
	}, got)
	assert.Empty(t, pool.Description)

	lookup := m.Functions["batch:index/getBatchPool:getBatchPool"]
	assert.Equal(t, mapping.Object, lookup.Object().ByKey("registry").Type.Kind)
	assert.NotEmpty(t, lookup.Description)
}

func TestMistakesInCorrections(t *testing.T) {
	_, err := mapping.Parse([]byte("version: 1\nresources: {a_b: {integer: [x]}}"))
	assert.ErrorContains(t, err, "line 2: field integer not found")
	_, err = mapping.Parse([]byte("version: 2"))
	assert.ErrorContains(t, err, "version 2")

	err = mapping.Verify(source(t, "resources: {acme_gone: , acme_other: {secret: [sign_in.pasword, sign_in.password]}}"))
	assert.ErrorContains(t, err, "upstream has no resource acme_gone")
	assert.ErrorContains(t, err, "resource acme_other has no attribute sign_in.pasword")
	assert.NotContains(t, err.Error(), "password")
}

func TestSpelling(t *testing.T) {
	m := mapping.New(source(t, "resources: {acme_batch_pool: , acme_other: }"))
	pool := m.Resources["batch:index/batchPool:BatchPool"]
	for path, want := range map[string]string{
		"sign_in.user_name":     "signIn.userName",
		"sign_in.0.user_name":   "signIn.userName",
		"registry.server_url":   "registries.serverUrl",
		"registry.2.server_url": "registries[2].serverUrl",
		"extra_env.my_key.1":    "extraEnv.my_key.1",
		"no_such.user_name":     "no_such.user_name",
	} {
		got, _ := pool.Object().Spell(path)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]string{
		"one of `node_count,sign_in.0.user_name`":   "one of `nodeCount,signIn.userName`",
		`"cpu_share": conflicts with node_count`:    `"cpuShare": conflicts with nodeCount`,
		"`server_url` or the setting `client_id`":   "`serverUrl` or the setting `clientId`",
		"from `acme_other` as `acme_other.sign_in`": "from `Other` as `Other.signIn`",
		"`max.message_bytes`, node_count, `A_B`":    "`max.message_bytes`, node_count, `A_B`",
	} {
		assert.Equal(t, want, m.Respell(pool, text))
	}
}
