package kube_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/kyuubi/kube"
)

type (
	settings  = map[string]any
	variables = map[string]string
)

// server answers with a ConfigMap that tells who asked, and with a few fixed replies.
func server(t *testing.T) (host, ca string) {
	s := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/v1/namespaces/n/configmaps/who":
			_, _ = fmt.Fprintf(w, `{"kind":"ConfigMap","data":{"who":%q},"binaryData":{"raw":"/w=="}}`, r.Header.Get("Authorization"))
		case "/api/v1/namespaces/n/secrets/tls":
			_, _ = fmt.Fprint(w, `{"kind":"Secret","metadata":{"uid":"u","resourceVersion":"7"},"data":{"key":"aGlkZGVu"}}`)
		case "/api/v1/namespaces/n/secrets/cut":
			_, _ = fmt.Fprint(w, `{"kind":"Secret","data":{"key":"aGlkZGVu`)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
}

func TestSettingsAreResolvedAsTheProviderDoes(t *testing.T) {
	host, ca := server(t)
	kubeconfig := func(current string) string {
		path := filepath.Join(t.TempDir(), "config")
		require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `
current-context: %s
contexts: [{name: a, context: {cluster: c, user: a}}, {name: b, context: {cluster: c, user: b}}]
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: a, user: {token: a}}, {name: b, user: {token: b}}]
`, current, host), 0o600))
		return path
	}
	a, b := kubeconfig("a"), kubeconfig("b")
	const credential = `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"printed"}}`
	for name, c := range map[string]struct {
		settings  settings
		variables variables
		token     string
	}{
		"variables":                {nil, variables{"KUBE_HOST": host, "KUBE_CLUSTER_CA_CERT_DATA": ca, "KUBE_TOKEN": "v"}, "v"},
		"a setting over variables": {settings{"host": host, "token": "s"}, variables{"KUBE_INSECURE": "1", "KUBE_TOKEN": "v"}, "s"},
		"a file":                   {settings{"config_path": a}, variables{"KUBE_CONFIG_PATH": b}, "a"},
		"a context":                {settings{"config_paths": []any{a, b}}, variables{"KUBE_CTX": "b"}, "b"},
		"the list variable wins":   {settings{"config_path": a}, variables{"KUBE_CONFIG_PATHS": b}, "b"},
		"a program": {settings{"host": host, "cluster_ca_certificate": ca, "exec": settings{
			"api_version": "client.authentication.k8s.io/v1", "command": "printenv", "args": []any{"REPLY"}, "env": settings{"REPLY": credential},
		}}, nil, "printed"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("printenv"); err != nil && c.settings["exec"] != nil {
				t.Skip("this system has no printenv")
			}
			client, err := kube.New(c.settings, func(name string) string { return c.variables[name] })
			require.NoError(t, err)
			found, err := client.Get(t.Context(), "n", kube.Ref{Kind: kube.ConfigMap, Name: "who"})
			require.NoError(t, err)
			assert.Equal(t, map[string]string{"who": "Bearer " + c.token, "raw": "\xff"}, found.Files)
		})
	}
}

func TestReplies(t *testing.T) {
	host, ca := server(t)
	client, err := kube.New(settings{"host": host, "cluster_ca_certificate": ca, "token": "t"}, func(string) string { return "" })
	require.NoError(t, err)
	get := func(name string) (*kube.Object, error) {
		return client.Get(t.Context(), "n", kube.Ref{Kind: kube.Secret, Name: name})
	}

	found, err := get("tls")
	require.NoError(t, err)
	assert.Equal(t, &kube.Object{UID: "u", ResourceVersion: "7", Files: map[string]string{"key": ""}}, found)

	_, err = get("cut")
	assert.EqualError(t, err, "the server answered 200 OK, with no Secret")
	_, err = get("elsewhere")
	assert.EqualError(t, err, "the server answered 404 Not Found, with no Secret", "only the API server can say that an object is absent")
}
