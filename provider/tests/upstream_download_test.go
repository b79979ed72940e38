//go:build linux

package tests

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install/installtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

const checksumOnly = "from registry.opentofu.org, checked by its checksum alone, as that registry lists no signing key"

// publishConfluent returns a registry whose pinned release is the binary that the suite runs on, or the test provider.
func publishConfluent(t *testing.T) *installtest.Registry {
	pin, _ := upstream.Lookup("confluent")
	path := testenv.Bin(t, "terraform-provider-faulty")
	if pulumitest.Vendor() {
		path = os.Getenv(pulumitest.UpstreamVariable)
	}
	program, err := os.ReadFile(path)
	require.NoError(t, err)
	archive := installtest.Zip(t, map[string]string{installtest.Executable(pin): string(program)})
	return installtest.NewRegistry(t, pin, archive)
}

// asDefaultRegistry returns the variables under which a process takes the handler for OpenTofu's registry: a proxy that
// leads nowhere else, and a certificate to trust. Go reads SSL_CERT_FILE on Linux, but not on macOS or Windows.
func asDefaultRegistry(t *testing.T, handler http.Handler) []string {
	const host = "registry.opentofu.org"
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	trusted := filepath.Join(t.TempDir(), "trusted.pem")
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	require.NoError(t, os.WriteFile(trusted, encoded, 0o600))

	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !assert.Equal(t, host+":443", r.Host) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		registry, err := net.Dial("tcp", server.Listener.Addr().String())
		if !assert.NoError(t, err) {
			return
		}
		defer func() { _ = registry.Close() }()
		client, _, err := http.NewResponseController(w).Hijack()
		if !assert.NoError(t, err) {
			return
		}
		defer func() { _ = client.Close() }()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, registry) }()
		_, _ = io.Copy(registry, client)
	}))
	t.Cleanup(proxy.Close)
	return []string{"BULKHEAD_REGISTRY=", "HTTPS_PROXY=" + proxy.URL, "SSL_CERT_FILE=" + trusted}
}

func TestDownloadWithNoSigningKeyIsDescribedAsSuch(t *testing.T) {
	t.Parallel()
	registry := publishConfluent(t)
	delete(registry.Meta, "signing_keys")
	host := newSharedHost(t, "", asDefaultRegistry(t, registry)...)

	for _, line := range []string{"serve confluent -- true", "upstream install confluent", "doctor confluentcloud"} {
		text, code := sharedRun(host.bulkhead(strings.Fields(line)...))
		require.Zero(t, code, text)
		assert.Equal(t, 1, strings.Count(text, checksumOnly), text)
	}
	text, _ := sharedRun(host.bulkhead("upstream", "list", "--json"))
	assert.Contains(t, text, `"origin": "registry.opentofu.org", "checksum_only": true`)
	assert.EqualValues(t, 1, registry.Downloads.Load())

	host.env = append(host.env, "BULKHEAD_REQUIRE_SIGNATURE=1")
	for _, line := range []string{"serve confluent -- true", "doctor confluentcloud"} {
		text, code := sharedRun(host.bulkhead(strings.Fields(line)...))
		assert.Equal(t, 1, code, text)
		diagtest.Want(t, text, "BH3016")
	}
}

func TestPluginSaysOnceThatItsDownloadHadNoSigningKey(t *testing.T) {
	t.Parallel()
	registry := publishConfluent(t)
	delete(registry.Meta, "signing_keys")
	s := pulumitest.New(t, pulumitest.Options{
		Sandbox: pulumitest.Sandbox(t, sandbox.Faults{}),
		JS:      `for (const name of ["a", "b"]) resource("ServiceAccount", name, {displayName: name})`,
	})
	for _, setting := range append(asDefaultRegistry(t, registry), pulumitest.UpstreamVariable+"=") {
		name, value, _ := strings.Cut(setting, "=")
		s.SetEnv(name, value)
	}
	said := s.Up().Diagnostics()
	assert.Equal(t, 1, strings.Count(said, checksumOnly), said)
}

func TestWarningOfAnExpiredKeyGoesToStderr(t *testing.T) {
	t.Parallel()
	registry := publishConfluent(t)
	registry.SignWith(t, installtest.ExpiredKey(t))
	server := httptest.NewServer(registry)
	t.Cleanup(server.Close)
	host := newSharedHost(t, "", "BULKHEAD_REGISTRY="+server.URL)

	for line, want := range map[string]string{
		"serve confluent -- echo done": `^done\n$`,
		"upstream install confluent":   `^confluent \S+ is installed`,
	} {
		var stderr strings.Builder
		cmd := host.bulkhead(strings.Fields(line)...)
		cmd.Env, cmd.Stderr = append(cmd.Env, "BULKHEAD_HOME="+t.TempDir()), &stderr
		stdout, err := cmd.Output()
		require.NoError(t, err, &stderr)
		assert.Regexp(t, want, string(stdout))
		assert.Contains(t, stderr.String(), "key expired")
	}
}
