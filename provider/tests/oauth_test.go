package tests

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

func TestWritesOutlastThrottledSignIns(t *testing.T) {
	if filepath.Base(pulumitest.VendorBinary(t)) == "terraform-provider-habits" {
		t.Skip("only Confluent's own binary has oauth: name it in " + pulumitest.UpstreamVariable)
	}
	t.Parallel()
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	s := pulumitest.New(t, pulumitest.Options{
		Sandbox: cloud,
		Env:     map[string]string{"CONFLUENT_CLOUD_API_KEY": "", "CONFLUENT_CLOUD_API_SECRET": ""},
		JS: `const kafka = ` + pulumitest.JSON(cloud.SeedKafka("lkc-oauth")) + `;
			const options = {provider: provider("signed-in", {oauth: {
				oauthExternalTokenUrl: process.env.SANDBOX_URL + "` + sandbox.TokenPath + `",
				oauthExternalClientId: "` + sandbox.OAuthClientID + `",
				oauthExternalClientSecret: process.env.CLIENT_SECRET,
				oauthIdentityPoolId: "` + sandbox.IdentityPoolID + `",
			}})};
			for (let i = 0; i < 4; i++) {
				resource("ServiceAccount", "account-" + i, {displayName: "account-" + i}, options);
				resource("KafkaTopic", "topic-" + i,
					{kafkaCluster: {id: kafka.ID}, restEndpoint: kafka.Endpoint, topicName: "topic-" + i}, options);
			}`,
	})
	signIns := sandbox.Match{Path: sandbox.TokenPath}

	s.SetEnv("CLIENT_SECRET", "a-wrong-secret")
	assert.Contains(t, s.Fail("up").Diagnostics(), "invalid_client")
	assert.Len(t, cloud.Requests(signIns), 1, "a wrong secret is not tried again")

	// The binary itself tries five times, a second apart, which is too few for all eight.
	cloud.SetFaults(sandbox.Faults{SignInInterval: 2 * time.Second})
	s.SetEnv("CLIENT_SECRET", sandbox.OAuthClientSecret)
	s.Up("--parallel", "8")

	assert.Len(t, cloud.Writes(), 8)
	assert.Greater(t, len(cloud.Requests(signIns)), len(cloud.Requests(sandbox.Match{Path: sandbox.ExchangePath}))+1,
		"some sign-ins were throttled")
}
