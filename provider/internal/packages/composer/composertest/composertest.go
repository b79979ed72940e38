// Package composertest is a local stand-in for Cloud Composer v1 and for the object calls of Cloud Storage, written from
// their API documents. It keeps everything in memory, and runs no pip: a test says which packages clash.
package composertest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// The one project and region, and the token that may use them.
const (
	Project = "data-platform"
	Region  = "europe-west1"
	Token   = "local-access-token"

	parent = "projects/" + Project + "/locations/" + Region
)

// Object is a JSON object.
type Object = map[string]any

// Request is a write that the server received.
type Request struct {
	// Kind is "create", "patch" or "delete" for an environment, and "upload" or "remove" for an object.
	Kind string
	// Mask and Packages are those of a patch.
	Mask     string
	Packages map[string]string
}

// Server is a running stand-in. Environments are known by the last part of their names. It is safe for concurrent use.
type Server struct {
	// URL is the root of both APIs.
	URL     string
	missing string

	mu           sync.Mutex
	environments map[string]Object
	operations   []*operation
	objects      map[string]object
	generation   int64
	writes       []Request
	install      func(packages map[string]string, pipConf string) error
	intercept    func(http.ResponseWriter, *http.Request) bool
}

// Start serves until the test ends. A call that the server does not know fails the test.
func Start(t testing.TB) *Server {
	s := &Server{environments: map[string]Object{}, objects: map[string]object{}, missing: filepath.Join(t.TempDir(), "absent.json")}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"POST /v1/" + parent + "/environments":          s.create,
		"GET /v1/" + parent + "/environments/{name}":    s.get,
		"PATCH /v1/" + parent + "/environments/{name}":  s.patch,
		"DELETE /v1/" + parent + "/environments/{name}": s.delete,
		"GET /v1/" + parent + "/operations/{number}":    s.getOperation,
		"GET /storage/v1/b/{bucket}/o/{name}":           s.download,
		"DELETE /storage/v1/b/{bucket}/o/{name}":        s.remove,
		"POST /upload/storage/v1/b/{bucket}/o":          s.upload,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+Token {
				Refuse(w, http.StatusUnauthorized, "UNAUTHENTICATED", "not signed in")
				return
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			handler(w, r)
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("unexpected call to Google: %s %s", r.Method, r.URL)
		Refuse(w, http.StatusNotImplemented, "UNIMPLEMENTED", "no such call")
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		intercept := s.intercept
		s.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Name is the full name of an environment, which is also its id.
func Name(environment string) string { return parent + "/environments/" + environment }

// Env and Settings together make the google binary call this server and nothing else. A token alone does not: the
// binary would still look for default credentials, and ask Google whose token it is.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"GOOGLE_PROJECT": Project, "GOOGLE_REGION": Region, "GOOGLE_OAUTH_ACCESS_TOKEN": Token,
		"GOOGLE_COMPOSER_CUSTOM_ENDPOINT": s.URL + "/v1/",
		"GOOGLE_STORAGE_CUSTOM_ENDPOINT":  s.URL + "/storage/v1/",
		"GOOGLE_APPLICATION_CREDENTIALS":  s.missing,
		"GCE_METADATA_HOST":               strings.TrimPrefix(s.URL, "http://"),
	}
}

// Settings are the provider's settings that go with Env, by their Pulumi names.
func Settings() map[string]any {
	return map[string]any{"universeDomain": "mock.localhost", "pollInterval": "20ms"}
}

// Intercept shows each request to f first, which reports whether it has answered. It may call the server's methods.
func (s *Server) Intercept(f func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = f
}

// OnInstall lets f judge each install, by all the packages that it would leave and by pip.conf as it then is.
func (s *Server) OnInstall(f func(packages map[string]string, pipConf string) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.install = f
}

// TakeWrites returns the writes received since it was last called, the refused ones too.
func (s *Server) TakeWrites() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

// Kinds lists the kind of each write.
func Kinds(writes []Request) []string {
	var kinds []string
	for _, write := range writes {
		kinds = append(kinds, write.Kind)
	}
	return kinds
}

func reply(w http.ResponseWriter, status int, body Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

// Refuse answers with an error as Google's APIs do.
func Refuse(w http.ResponseWriter, code int, status, message string) {
	reply(w, code, Object{"error": Object{"code": code, "status": status, "message": message}})
}

func decode(r io.Reader) Object {
	o := Object{}
	_ = json.NewDecoder(r).Decode(&o) // What is no object counts as an empty one.
	return o
}

func clone(o Object) Object {
	text, _ := json.Marshal(o) // It came from JSON.
	return decode(bytes.NewReader(text))
}
