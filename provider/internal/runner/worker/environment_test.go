package worker

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProviderIsToldNotToLogUnlessItsLogIsWanted(t *testing.T) {
	for path, variable := range map[string]string{
		"/p/terraform-provider-google-beta_v7.33.0_x5": "TF_LOG_PROVIDER_GOOGLE_BETA=off",
		"/p/terraform-provider-confluent_2.83.0":       "TF_LOG_PROVIDER_CONFLUENT=off",
		"/p/terraform-provider-helm.exe":               "TF_LOG_PROVIDER_HELM=off",
	} {
		assert.Subset(t, Options{Path: path}.environment(nil), []string{variable, "TF_LOG_SDK=off", "TF_LOG="})
	}

	wanted := Options{Env: []string{"TF_LOG=debug", "PLUGIN_CLIENT_CERT=of-our-parent"}, Log: func(string) {}}
	assert.Equal(t, []string{"TF_LOG=debug", "GOTRACEBACK=single", "COOKIE=1"}, wanted.environment([]string{"COOKIE=1"}))
}
