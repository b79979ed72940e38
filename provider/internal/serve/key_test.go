package serve

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysAreEqualOnlyForEqualProfiles(t *testing.T) {
	list, dictionary := tftypes.List{ElementType: tftypes.String}, tftypes.Map{ElementType: tftypes.String}
	configType := tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"a": tftypes.String, "b": tftypes.String, "n": tftypes.Number, "flag": tftypes.Bool,
		"list": list, "map": dictionary, "any": tftypes.DynamicPseudoType,
	}}
	of := func(json string) profile {
		return profile{request: &tfprotov6.ConfigureProviderRequest{Config: &tfprotov6.DynamicValue{JSON: []byte(json)}}}
	}
	profiles := []profile{
		{request: &tfprotov6.ConfigureProviderRequest{}},
		{request: &tfprotov6.ConfigureProviderRequest{TerraformVersion: "1.9.0"}},
		{request: &tfprotov6.ConfigureProviderRequest{ClientCapabilities: &tfprotov6.ConfigureProviderClientCapabilities{DeferralAllowed: true}}},
		{request: &tfprotov6.ConfigureProviderRequest{}, plugin: true},
		{request: &tfprotov6.ConfigureProviderRequest{}, env: map[string]string{"A": "1 B:2"}},
		{request: &tfprotov6.ConfigureProviderRequest{}, env: map[string]string{"A": "1", "B": "2"}},
	}
	for _, json := range []string{
		`{}`, `{"a":""}`, `{"a":"null"}`, `{"a":"unknown"}`, `{"b":""}`, `{"a":"x","b":"yz"}`, `{"a":"xy","b":"z"}`,
		`{"n":0}`, `{"n":9007199254740992}`, `{"n":9007199254740993}`, `{"n":0.5}`, `{"flag":false}`, `{"flag":true}`,
		`{"list":[]}`, `{"list":[""]}`, `{"list":[null]}`, `{"list":["a","b"]}`, `{"list":["b","a"]}`, `{"list":["a b"]}`,
		`{"map":{}}`, `{"map":{"a":"1","b":"2","c":"3"}}`, `{"map":{"a":"2","b":"1","c":"3"}}`, `{"map":{"a b":"1"}}`,
		`{"any":{"type":"string","value":"1"}}`, `{"any":{"type":"number","value":1}}`,
		`{"any":{"type":["list","string"],"value":[]}}`, `{"any":{"type":["set","string"],"value":[]}}`,
	} {
		profiles = append(profiles, of(json))
	}

	seen := map[key]int{{}: -1} // The zero key is the unconfigured tenant's.
	for i, p := range profiles {
		k, err := keyOf(p, configType)
		require.NoError(t, err)
		other, taken := seen[k]
		require.False(t, taken, "profiles %d and %d", other, i)
		seen[k] = i
		if p.request.Config == nil {
			continue
		}
		// MessagePack is written with the keys of a map in any order.
		value, err := p.request.Config.Unmarshal(configType)
		require.NoError(t, err)
		for range 5 {
			packed, err := tfprotov6.NewDynamicValue(configType, value)
			require.NoError(t, err)
			again, err := keyOf(profile{request: &tfprotov6.ConfigureProviderRequest{Config: &packed}}, configType)
			require.NoError(t, err)
			assert.Equal(t, k, again, "%s", p.request.Config.JSON)
		}
	}

	_, err := keyOf(of(`{"undeclared":1}`), configType)
	assert.ErrorContains(t, err, "cannot decode the configuration")
}
