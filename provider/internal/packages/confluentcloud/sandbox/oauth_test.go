package sandbox_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
)

const clientCredentials = "grant_type=client_credentials&client_id=" + sandbox.OAuthClientID + "&client_secret="

// keyless sends a request with a form, which may be empty, and the headers given as names and values in turn.
func (w world) keyless(t *testing.T, method, path, form string, headers ...string) answer {
	request, err := http.NewRequestWithContext(t.Context(), method, w.URL+path, strings.NewReader(form))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func TestEachTokenOpensItsOwnAPIs(t *testing.T) {
	w := start(t, sandbox.Faults{})
	const exchange = "grant_type=urn:ietf:params:oauth:grant-type:token-exchange&identity_pool_id=" +
		sandbox.IdentityPoolID + "&subject_token="
	assert.Equal(t, 401, w.keyless(t, "POST", sandbox.TokenPath, clientCredentials+"wrong").status)
	assert.Equal(t, 400, w.keyless(t, "POST", sandbox.ExchangePath, exchange+"wrong").status)

	external := w.keyless(t, "POST", sandbox.TokenPath, clientCredentials+sandbox.OAuthClientSecret).at("access_token")
	exchanged := w.keyless(t, "POST", sandbox.ExchangePath, exchange+external).at("access_token")

	const accounts, topics = "/iam/v2/service-accounts", "/kafka/v3/clusters/lkc-1/topics"
	for _, c := range []struct {
		path, token, pool, registry string
		status                      int
	}{
		{accounts, exchanged, "", "", 200},
		{accounts, external, sandbox.IdentityPoolID, "", 401},
		{accounts, "wrong", "", "", 401},
		{topics, external, sandbox.IdentityPoolID, "", 200},
		{topics, external, "", "", 401},
		{topics, exchanged, sandbox.IdentityPoolID, "", 401},
		{"/subjects", external, sandbox.IdentityPoolID, "lsrc-1", 200},
		{"/subjects", external, sandbox.IdentityPoolID, "", 401},
	} {
		got := w.keyless(t, "GET", c.path, "",
			"Authorization", "Bearer "+c.token, "Confluent-Identity-Pool-Id", c.pool, "Target-Sr-Cluster", c.registry)
		assert.Equal(t, c.status, got.status, "%+v", c)
	}
	assert.Empty(t, w.Writes())
}

func TestSignInsCanBeThrottled(t *testing.T) {
	w := start(t, sandbox.Faults{SignInInterval: time.Hour})
	assert.Equal(t, 200, w.keyless(t, "POST", sandbox.TokenPath, clientCredentials+sandbox.OAuthClientSecret).status)

	second := w.keyless(t, "POST", sandbox.TokenPath, clientCredentials+sandbox.OAuthClientSecret)

	assert.Equal(t, 429, second.status)
	assert.Equal(t, "1", second.header.Get("Retry-After"))
	w.cloud.want(200, "GET /iam/v2/service-accounts")
}
