package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
)

// composerAPI is as much of Cloud Composer's API as it takes to create, read and delete a bare environment at once.
type composerAPI struct {
	mu               sync.Mutex
	environments     map[string]bool
	created, deleted int
	strays           []string
}

func (a *composerAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	name := strings.TrimPrefix(r.URL.Path, "/v1/")
	reply := map[string]any{"name": "projects/bench/locations/us-central1/operations/last", "done": true}
	switch collection := path.Base(path.Dir(name)); {
	case r.Method == http.MethodPost && path.Base(name) == "environments":
		var body struct{ Name string }
		_ = json.NewDecoder(r.Body).Decode(&body) // A bad body makes an environment that is never found.
		if a.environments == nil {
			a.environments = map[string]bool{}
		}
		a.environments[body.Name] = true
		a.created++
	case r.Method == http.MethodGet && collection == "operations":
	case r.Method == http.MethodGet && a.environments[name]:
		reply = map[string]any{"name": name, "state": "RUNNING"}
	case r.Method == http.MethodDelete && a.environments[name]:
		delete(a.environments, name)
		a.deleted++
	default:
		a.strays = append(a.strays, r.Method+" "+r.Host+r.URL.Path)
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // The client reports a broken reply.
}

// verify checks that n environments were created and deleted since it was last called, and that nothing else was asked.
func (a *composerAPI) verify(n int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	created, deleted := a.created, a.deleted
	a.created, a.deleted = 0, 0
	if created != n || deleted != n || len(a.strays) > 0 {
		return fmt.Errorf("want %d environments created and deleted, got %d and %d, and these other requests: %q", n, created, deleted, a.strays)
	}
	return nil
}
