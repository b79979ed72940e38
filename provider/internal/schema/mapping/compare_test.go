package mapping_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/declared"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
)

func TestCompareListsLackingTypesApartFromDifferences(t *testing.T) {
	corrections, err := mapping.Parse([]byte(`
version: 1
resources: {acme_pool: {}, acme_job: {}}
functions: {acme_pool: {}}
`))
	require.NoError(t, err)
	ours, err := declared.Parse([]byte(`
settings: {token: optional secret string}
resources:
  acme_job: {}
  acme_pool:
    name: required string. Ours.
    size: optional number
    zone: optional string
    disk: {is: optional block, tags: optional list(string)}
    node: {is: optional block}
functions: {acme_pool: {}}
`))
	require.NoError(t, err)
	engine, err := declared.Parse([]byte(`
settings: {token: optional string}
resources:
  acme_new: {}
  acme_pool:
    name: required string. Theirs.
    size: required number
    region: optional string
    disk: {is: optional block, tags: optional map(string)}
    node: {is: optional blocks}
    timeouts: {is: optional block, create: optional string}
`))
	require.NoError(t, err)

	assert.Equal(t, mapping.Comparison{
		Lacking: []string{"Job", "getPool"},
		Differences: []string{
			"Pool.disk.tags: declared as optional array of string, but optional map of string in the engine",
			"Pool.node: declared as optional object, but optional array of object in the engine",
			"Pool.region: declared as absent, but optional string in the engine",
			"Pool.size: declared as optional number, but required number in the engine",
			"Pool.zone: declared as optional string, but absent in the engine",
			"Provider.token: declared as optional secret string, but optional string in the engine",
			"acme_new: the engine has this resource, which is not declared",
		},
	}, mapping.Compare(mapping.Source{Package: "acme", Corrections: corrections, Schema: ours, Own: true}, engine))
}
