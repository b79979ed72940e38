package composer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/cloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// With a variable left behind, a shared server would make the environment as another account, or in another project,
// than the one in which ExtraPackages looks for it.
func TestEachVariableTravelsToASharedServer(t *testing.T) {
	read := []string{"GOOGLE_APPLICATION_CREDENTIALS"} // Google's library reads this one.
	s := settings{nil, func(name string) string { read = append(read, name); return "" }}
	s.project()
	s.region()
	s.forCloud()
	rules, err := Package().Rules()
	require.NoError(t, err)
	assert.Subset(t, rules.Variables(), read)
}

func TestSettingsOverrideVariables(t *testing.T) {
	variables := map[string]string{"GOOGLE_OAUTH_ACCESS_TOKEN": "token", "GCLOUD_KEYFILE_JSON": "key.json", "CLOUDSDK_COMPUTE_ZONE": "us-east1-b"}
	given := func(values tfvalue.View) settings {
		return settings{values, func(name string) string { return variables[name] }}
	}
	assert.Equal(t, cloud.Settings{AccessToken: "token", Credentials: "key.json"}, given(tfvalue.View{"billing_project": "payer"}).forCloud())
	assert.Equal(t, cloud.Settings{Credentials: "own.json", QuotaProject: "payer"},
		given(tfvalue.View{"credentials": "own.json", "billing_project": "payer", "user_project_override": true}).forCloud())
	assert.Equal(t, "us-east1", given(nil).region())
	assert.Equal(t, "europe-west1", given(tfvalue.View{"region": "europe-west1"}).region())
}
