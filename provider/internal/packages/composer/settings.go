package composer

import (
	"cmp"
	"strings"
	"time"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/cloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// settings reads the provider's settings as upstream does. The guard has filled in the variables of the patch file;
// those named here are upstream's further ones.
type settings struct {
	values tfvalue.View
	getenv func(string) string
}

func (s settings) text(name string, variables ...string) string {
	text, _ := s.values[name].(string)
	for _, variable := range variables {
		text = cmp.Or(text, s.getenv(variable))
	}
	return text
}

// duration is zero for text that is none, which upstream refuses.
func (s settings) duration(name string) time.Duration {
	d, _ := time.ParseDuration(s.text(name))
	return d
}

func (s settings) project() string {
	return s.text("project", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT")
}

func (s settings) region() string {
	zone := s.text("zone", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE")
	return cmp.Or(s.text("region", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"), zone[:max(0, strings.LastIndex(zone, "-"))])
}

func (s settings) forCloud() cloud.Settings {
	c := cloud.Settings{
		AccessToken: s.text("access_token"), Credentials: s.text("credentials"), Scopes: tfvalue.Strings(s.values["scopes"]),
		Impersonate: s.text("impersonate_service_account"), Delegates: tfvalue.Strings(s.values["impersonate_service_account_delegates"]),
		RequestReason: s.text("request_reason"), Universe: s.text("universe_domain"),
		ComposerEndpoint: s.text("composer_custom_endpoint"), StorageEndpoint: s.text("storage_custom_endpoint"),
		IAMEndpoint:    s.text("iam_credentials_custom_endpoint"),
		RequestTimeout: s.duration("request_timeout"), PollInterval: s.duration("poll_interval"),
	}
	// Either setting overrides the variables of both.
	if c.AccessToken == "" && c.Credentials == "" {
		c.AccessToken = s.text("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN")
		c.Credentials = s.text("credentials", "GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON")
	}
	if s.values["user_project_override"] == true {
		c.QuotaProject = s.text("billing_project")
	}
	return c
}
