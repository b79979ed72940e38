package rest

import (
	"net/http"
	"sync"
)

// flights lets identical reads share one call, with its retries. Nothing is cached: a reply is forgotten as soon as
// it has arrived.
//
// Unlike singleflight, it runs each call on a caller's own goroutine while still letting the others be cancelled.
type flights struct {
	mu     sync.Mutex
	active map[flightKey]*flight
}

type flightKey struct{ url, authorization string }

type flight struct {
	done     chan struct{}
	answered bool // False if the caller that made the call gave up, which says nothing to the others.
	body     []byte
	err      error
}

// wrote keeps later reads from joining those under way, whose replies may predate the write.
func (f *flights) wrote() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.active = nil
}

func (f *flights) share(req *http.Request, send func() ([]byte, error)) ([]byte, error) {
	key := flightKey{req.URL.String(), req.Header.Get("Authorization")}
	for {
		call, first := f.join(key)
		if first {
			defer f.finish(key, call)
			call.body, call.err = send()
			call.answered = req.Context().Err() == nil
			return call.body, call.err
		}
		select {
		case <-req.Context().Done():
			return nil, failure(req, req.Context().Err())
		case <-call.done:
			if call.answered {
				return call.body, call.err
			}
		}
	}
}

func (f *flights) join(key flightKey) (call *flight, first bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if call, ok := f.active[key]; ok {
		return call, false
	}
	if f.active == nil {
		f.active = map[flightKey]*flight{}
	}
	f.active[key] = &flight{done: make(chan struct{})}
	return f.active[key], true
}

func (f *flights) finish(key flightKey, call *flight) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.active[key] == call {
		delete(f.active, key)
	}
	close(call.done)
}
