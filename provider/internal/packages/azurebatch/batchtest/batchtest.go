// Package batchtest is a local stand-in for Azure's sign-in and for the pool calls of Batch Management 2024-07-01,
// written from the API's reference. It keeps pools in memory and, as Azure does, never returns a secret.
package batchtest

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// The one subscription, and the service principal that may use it.
const (
	Subscription = "11111111-1111-1111-1111-111111111111"
	Tenant       = "22222222-2222-2222-2222-222222222222"
	ClientID     = "33333333-3333-3333-3333-333333333333"
	ClientSecret = "local-client-secret"
)

// Object is a JSON object.
type Object = map[string]any

// Request is a write that the server received.
type Request struct {
	Method, Pool string
	Body         Object
}

// Quirks are things that the API's reference allows in its answers about a pool.
type Quirks struct {
	// ReverseRegistries lists the registries in another order than they were given.
	ReverseRegistries bool
	// DropRegistryServer leaves out registryServer, which is optional.
	DropRegistryServer bool
}

// Server is a running stand-in. Pools are known by their names alone. It is safe for concurrent use.
type Server struct {
	url, certificate string

	mu     sync.Mutex
	pools  map[string]Object
	quirks map[string]Quirks
	writes []Request
}

// Start serves until the test ends. A call that the server does not know fails the test.
func Start(t testing.TB) *Server {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		t.Skip("the azurerm binary insists on TLS, and here SSL_CERT_FILE cannot make it trust a local server")
	}
	s := &Server{pools: map[string]Object{}, quirks: map[string]Quirks{}, certificate: filepath.Join(t.TempDir(), "server.pem")}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metadata/endpoints", s.endpoints)
	mux.HandleFunc("POST /"+Tenant+"/oauth2/v2.0/token", signIn)
	mux.HandleFunc(PoolID("{group}", "{account}", "{name}"), s.pool)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("unexpected call to Azure: %s %s", r.Method, r.URL)
		refuse(w, http.StatusNotFound, "InvalidResourceType", "no such call")
	})
	server := httptest.NewUnstartedServer(mux)
	s.url = "https://" + server.Listener.Addr().String()
	server.StartTLS()
	t.Cleanup(server.Close)
	if err := os.WriteFile(s.certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// PoolID is the id of a pool in the subscription.
func PoolID(group, account, name string) string {
	return fmt.Sprintf("/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Batch/batchAccounts/%s/pools/%s", Subscription, group, account, name)
}

// Env holds the variables under which the azurerm binary signs in here and calls nothing else.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"SSL_CERT_FILE":         s.certificate,
		"ARM_METADATA_HOSTNAME": strings.TrimPrefix(s.url, "https://"),
		"ARM_SUBSCRIPTION_ID":   Subscription, "ARM_TENANT_ID": Tenant,
		"ARM_CLIENT_ID": ClientID, "ARM_CLIENT_SECRET": ClientSecret,
		"ARM_USE_CLI": "false", "ARM_USE_MSI": "false", "ARM_USE_OIDC": "false",

		"ARM_PROVIDER_ENHANCED_VALIDATION": "false",
	}
}

// SetQuirks changes the answers about a pool, which need not exist yet.
func (s *Server) SetQuirks(name string, q Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks[name] = q
}

// Pool returns a copy of a pool as it is held, secrets included, or nil.
func (s *Server) Pool(name string) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return clone(s.pools[name])
}

// Edit changes a pool behind the provider's back.
func (s *Server) Edit(name string, change func(pool Object)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.pools[name])
}

// TakeWrites returns the writes received since it was last called.
func (s *Server) TakeWrites() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

func (s *Server) endpoints(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, Object{
		"name": "AzureCloud", "resourceManager": s.url, "microsoftGraphResourceId": s.url, "batch": s.url,
		"authentication": Object{"loginEndpoint": s.url, "audiences": []string{s.url}, "tenant": "common", "identityProvider": "AAD"},
		"suffixes":       Object{"keyVaultDns": "vault.localhost", "storage": "storage.localhost"},
	})
}

// token is an unsigned JWT. Without an oid the provider would ask Microsoft Graph for one.
func token() string {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	return part(`{"alg":"none"}`) + "." + part(fmt.Sprintf(`{"oid":%q,"tid":%q,"appid":%[1]q}`, ClientID, Tenant)) + "." + part("unsigned")
}

func signIn(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("client_id") != ClientID || r.FormValue("client_secret") != ClientSecret {
		reply(w, http.StatusUnauthorized, Object{"error": "invalid_client"})
		return
	}
	reply(w, http.StatusOK, Object{"access_token": token(), "token_type": "Bearer", "expires_in": 3600})
}

func reply(w http.ResponseWriter, status int, body Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	reply(w, status, Object{"error": Object{"code": code, "message": message}})
}

func decode(r io.Reader) (o Object) {
	_ = json.NewDecoder(r).Decode(&o) // What is no object counts as none.
	return o
}

func clone(o Object) Object {
	text, _ := json.Marshal(o) // It came from JSON.
	return decode(strings.NewReader(string(text)))
}
