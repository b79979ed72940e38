package cloud_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/cloud"
)

func TestSigningIn(t *testing.T) {
	// The environment's state reports the headers that the call came with.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var answer map[string]any
		switch r.URL.Path {
		case "/token":
			assert.Contains(t, string(body), "refresh_token=refresh")
			answer = map[string]any{"access_token": "exchanged", "expires_in": 3600}
		case "/iam/v1/projects/-/serviceAccounts/deployer@example.test:generateAccessToken":
			assert.Equal(t, "Bearer given", r.Header.Get("Authorization"))
			assert.JSONEq(t, `{"scope": ["s"], "delegates": ["projects/-/serviceAccounts/between@example.test"]}`, string(body))
			answer = map[string]any{"accessToken": "borrowed", "expireTime": time.Now().Add(time.Hour)}
		case "/composer/v1/projects/p/locations/r/environments/e":
			answer = map[string]any{"state": strings.TrimSpace(r.Header.Get("Authorization") + " " +
				r.Header.Get("X-Goog-User-Project") + " " + r.Header.Get("X-Goog-Request-Reason"))}
		default:
			t.Errorf("unexpected call to %s", r.URL)
		}
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(answer))
	}))
	defer server.Close()
	credentials := `{"type": "authorized_user", "client_id": "c", "client_secret": "s", "refresh_token": "refresh", "token_uri": "` + server.URL + `/token"}`
	file := filepath.Join(t.TempDir(), "credentials.json")
	require.NoError(t, os.WriteFile(file, []byte(credentials), 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)

	for name, c := range map[string]struct {
		cloud.Settings
		want string
	}{
		"a token":             {cloud.Settings{AccessToken: "given", QuotaProject: "payer", RequestReason: "audit"}, "Bearer given payer audit"},
		"credentials as text": {cloud.Settings{Credentials: credentials}, "Bearer exchanged"},
		"credentials by path": {cloud.Settings{Credentials: file}, "Bearer exchanged"},
		"default credentials": {cloud.Settings{}, "Bearer exchanged"},
		"impersonation": {cloud.Settings{
			AccessToken: "given", Impersonate: "deployer@example.test", Delegates: []string{"between@example.test"}, Scopes: []string{"s"},
		}, "Bearer borrowed"},
	} {
		c.ComposerEndpoint, c.IAMEndpoint, c.PollInterval = server.URL+"/composer/v1/", server.URL+"/iam/v1/", time.Millisecond
		client, err := cloud.New(c.Settings)
		require.NoError(t, err, name)
		e, err := client.Environment(t.Context(), "projects/p/locations/r/environments/e")
		require.NoError(t, err, name)
		assert.Equal(t, c.want, e.State, name)
	}

	_, err := cloud.New(cloud.Settings{Credentials: `{"private_key": "cut short`})
	require.ErrorContains(t, err, "neither JSON")
	assert.NotContains(t, err.Error(), "cut short")
}
