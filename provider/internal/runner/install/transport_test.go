package install_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install"
)

var errSlowLookup = &net.DNSError{Err: "i/o timeout", Name: "registry.example", IsTimeout: true}

// failDials gives each request a connection of its own, and fails those for which fail returns an error. They are
// numbered from 1.
func failDials(t *testing.T, fail func(dial int32) error) *atomic.Int32 {
	var dials atomic.Int32
	install.SetTransport(t, &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if err := fail(dials.Add(1)); err != nil {
				return nil, err
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	})
	return &dials
}

func TestFailedDialIsRetried(t *testing.T) {
	for name, c := range map[string]struct {
		dial int32
		err  error
	}{
		"the first lookup is slow":       {1, errSlowLookup},
		"the checksums' lookup is slow":  {3, errSlowLookup},
		"the archive's host is not seen": {5, errors.New("no such host")},
	} {
		t.Run(name, func(t *testing.T) {
			offered(t)
			dials := failDials(t, func(dial int32) error { return map[int32]error{c.dial: c.err}[dial] })
			var progress strings.Builder
			require.Equal(t, sum(content), mustEnsure(t, install.Options{Progress: &progress}).SHA256)
			require.EqualValues(t, 6, dials.Load())
			require.Contains(t, progress.String(), c.err.Error()+"; trying again\n")
		})
	}
}

func TestSilentNetworkIsTriedTwice(t *testing.T) {
	offered(t)
	dials := failDials(t, func(int32) error { return errSlowLookup })
	diagtest.Want(t, ensureError(t, install.Options{}).Error(), "BH3011", "i/o timeout")
	require.EqualValues(t, 2, dials.Load())
}

// An install makes five requests: discovery, the release's description, checksums, signature and archive.
func TestEachCutReplyIsFetchedAgain(t *testing.T) {
	r := offered(t)
	var requests atomic.Int32
	r.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if requests.Add(1)%2 == 0 {
			return false
		}
		w.Header().Set("Content-Length", "100000")
		_, _ = io.WriteString(w, content[:1000])
		return true
	})
	require.Equal(t, sum(content), mustEnsure(t, install.Options{}).SHA256)
	require.EqualValues(t, 10, requests.Load())
}

func TestStalledDownloadIsFetchedAgain(t *testing.T) {
	install.SetStallTimeout(t, time.Second)
	hangOnce(offered(t))
	var progress strings.Builder
	require.Equal(t, sum(content), mustEnsure(t, install.Options{Progress: &progress}).SHA256)
	require.Contains(t, progress.String(), "nothing arrived for 1s; trying again")
}

func TestFileThatAnotherHostWithholdsIsUnavailable(t *testing.T) {
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		want     string
		requests int
	}{
		"403": {status(http.StatusForbidden), "403 Forbidden", 1},
		"404": {status(http.StatusNotFound), "404 Not Found", 1},
		"407": {status(http.StatusProxyAuthRequired), "407", 1},
		"503": {status(http.StatusServiceUnavailable), "503", 4},
		"block page": {func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "\n<!DOCTYPE html><title>Blocked</title>")
		}, "a web page", 1},
	} {
		for _, field := range []string{"shasums_url", "shasums_signature_url", "download_url"} {
			t.Run(name+" "+field, func(t *testing.T) {
				var requests atomic.Int32
				files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					requests.Add(1)
					c.handler(w, r)
				}))
				t.Cleanup(files.Close)
				r := offered(t)
				r.Meta[field] = "/moved"
				r.Intercept(answer("/moved", http.RedirectHandler(files.URL+"/?token=hunter2", http.StatusFound).ServeHTTP))

				err := ensureError(t, install.Options{})
				diagtest.Want(t, err.Error(), "BH3011", c.want, "where "+files.Listener.Addr().String()+" can be reached")
				require.NotContains(t, err.Error(), "hunter2")
				require.EqualValues(t, c.requests, requests.Load())
				require.Empty(t, filesAtHome(t))
			})
		}
	}
}

func TestProxyThatOpensNoTunnel(t *testing.T) {
	for name, c := range map[string]struct {
		// registry is set if the proxy stands before the registry, and not only before the checksums.
		registry string
		code     int
		want     string
		attempts int
	}{
		"the files' host is blocked": {"", http.StatusForbidden, "files.example: the proxy answered 403", 1},
		"the proxy is offline":       {"registry.example", http.StatusBadGateway, "the proxy answered 502", 1},
		"the proxy is slow":          {"registry.example", http.StatusGatewayTimeout, "the proxy answered 504", 2},
	} {
		t.Run(name, func(t *testing.T) {
			offered(t).Meta["shasums_url"] = "https://files.example/sums"
			if c.registry != "" {
				t.Setenv("BULKHEAD_REGISTRY", c.registry)
			}
			var attempts atomic.Int32
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				attempts.Add(1)
				w.WriteHeader(c.code)
			}))
			t.Cleanup(proxy.Close)
			install.SetTransport(t, &http.Transport{Proxy: func(request *http.Request) (*url.URL, error) {
				if request.URL.Scheme == "http" { // The registry on loopback.
					return nil, nil
				}
				return url.Parse(proxy.URL)
			}})

			diagtest.Want(t, ensureError(t, install.Options{}).Error(), "BH3011", c.want)
			require.EqualValues(t, c.attempts, attempts.Load())
		})
	}
}
