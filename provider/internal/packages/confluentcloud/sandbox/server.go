// Package sandbox is a stateful, in-memory stand-in for the Confluent Cloud API that listens on loopback only.
//
// One address serves the control plane, every cluster's Kafka REST API and every Schema Registry. As on the real
// service's shared hosts, the API key decides what a call may reach.
//
// Begin with [Start]. [Server.State] and [Server.Requests] tell what happened, the Put and Remove methods change
// things behind a client's back, and [Server.SetFaults], [Server.Inject] and [Server.Hold] make the server misbehave.
// All methods are safe for concurrent use.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

// The Cloud API key that a sandbox accepts unless [Options] names another. It protects nothing.
const (
	DefaultCloudKey    = "SANDBOXCLOUDKEY1"
	DefaultCloudSecret = "sandbox-cloud-secret"
)

// OrganizationID is the id of the one organization in a sandbox.
const OrganizationID = "00000000-0000-4000-8000-00000000b01d"

// Options configure a sandbox. The zero value is a well-behaved server on a free port.
type Options struct {
	// Addr is a loopback host and port. The default is 127.0.0.1:0.
	Addr string
	// CloudKey and CloudSecret are the organization's first Cloud API key.
	CloudKey, CloudSecret string
	// Faults are in force from the first request.
	Faults Faults
	// Log receives each answered request, possibly from several goroutines. When it is set, the server keeps no
	// log of its own and so runs in constant memory.
	Log func(Request)
}

// Server is a running sandbox.
type Server struct {
	// URL is the provider's endpoint, and the REST endpoint of every cluster and registry.
	URL string
	// CloudKey and CloudSecret open the control plane.
	CloudKey, CloudSecret string

	http    *http.Server
	serving sync.WaitGroup
	routes  *http.ServeMux
	onLog   func(Request)

	mu       sync.Mutex // guards all below, and is held while a handler runs
	store    store
	chaos    chaos
	requests []Request
}

// Start listens and serves until [Server.Close]. It refuses an address that is not loopback.
func Start(o Options) (*Server, error) {
	if err := o.Faults.validate(); err != nil {
		return nil, err
	}
	listener, err := listen(cmp.Or(o.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := &Server{
		URL:         "http://" + listener.Addr().String(),
		CloudKey:    cmp.Or(o.CloudKey, DefaultCloudKey),
		CloudSecret: cmp.Or(o.CloudSecret, DefaultCloudSecret),
		onLog:       o.Log,
		store:       newStore(),
	}
	s.routes = s.newRoutes()
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	s.SetFaults(o.Faults)
	s.PutKey(APIKey{ID: s.CloudKey, Secret: s.CloudSecret, Name: "sandbox"})
	s.accept(listener)
	return s, nil
}

// AnotherURL opens one more address for the same sandbox, for when only the route to an object should change.
func (s *Server) AnotherURL() (string, error) {
	listener, err := listen("127.0.0.1:0")
	if err != nil {
		return "", err
	}
	s.accept(listener)
	return "http://" + listener.Addr().String(), nil
}

// Close stops the server and drops its connections, held requests included. Its state can still be read.
func (s *Server) Close() error {
	err := s.http.Close()
	s.serving.Wait()
	return err
}

func (s *Server) accept(listener net.Listener) {
	// Serve retries temporary errors itself, and otherwise returns only once the listener is closed.
	s.serving.Go(func() { _ = s.http.Serve(listener) })
}

// ErrNotLoopback is returned for an address that other machines could reach.
var ErrNotLoopback = errors.New("the sandbox uses loopback only, such as 127.0.0.1")

// loopback checks a host and port without resolving any name.
func loopback(addr string) (string, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return "", fmt.Errorf("want a host and a port: %w", err)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return "", fmt.Errorf("cannot use %q: %w", addr, ErrNotLoopback)
	}
	return net.JoinHostPort(host, port), nil
}

func listen(addr string) (net.Listener, error) {
	addr, err := loopback(addr)
	if err != nil {
		return nil, err
	}
	return net.Listen("tcp", addr)
}
