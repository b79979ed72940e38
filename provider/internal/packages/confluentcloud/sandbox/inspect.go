package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

const statePath = "/sandbox/state"

// showState serves the snapshot without secrets.
func (s *Server) showState(*call) reply {
	state := s.snapshot()
	for i, k := range state.Connectors {
		state.Connectors[i].Config = masked(k.Config)
	}
	return ok(state)
}

// FetchState reads the state of a sandbox that another process runs at a loopback host and port. It holds no secrets.
func FetchState(ctx context.Context, addr, cloudKey, cloudSecret string) (State, error) {
	addr, err := loopback(addr)
	if err != nil {
		return State{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+statePath, nil)
	if err != nil {
		return State{}, err
	}
	request.SetBasicAuth(cloudKey, cloudSecret)
	// A bare transport uses no proxy and follows no redirect, so the request cannot leave loopback.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return State{}, fmt.Errorf("no sandbox answers at %s: %w", addr, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return State{}, fmt.Errorf("the server at %s answered %s", addr, response.Status)
	}
	var state State
	if err := json.NewDecoder(response.Body).Decode(&state); err != nil {
		return State{}, fmt.Errorf("the server at %s is not a sandbox: %w", addr, err)
	}
	return state, nil
}
