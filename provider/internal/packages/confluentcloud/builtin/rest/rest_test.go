package rest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin/rest"
)

const address = "http://localhost/things"

// fake answers in place of the network, so that tests can run on synctest's clock. n counts from 1.
type fake struct {
	calls  atomic.Int32
	answer func(n int, req *http.Request, w http.ResponseWriter)
}

func (f *fake) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	f.answer(int(f.calls.Add(1)), req, w)
	return w.Result(), req.Context().Err()
}

func faked(answer func(int, *http.Request, http.ResponseWriter)) (*fake, *rest.Client) {
	f := &fake{answer: answer}
	return f, rest.New(rest.Options{MaxRetries: 4, Transport: func(http.RoundTripper) http.RoundTripper { return f }})
}

func call(ctx context.Context, c *rest.Client, method, url string) (int, error) {
	return rest.Call[int](ctx, c.As(rest.Caller{Key: "key", Secret: "hunter2"}), method, url, nil).Need("a number", func(n int) bool { return n > 0 })
}

func TestWhatIsRetried(t *testing.T) {
	for _, c := range []struct {
		method        string
		repeatable    bool
		status, calls int
		uncertain     bool
	}{
		{"GET", false, 500, 9, true}, {"DELETE", false, 503, 9, true}, {"PATCH", false, 502, 9, true}, {"POST", true, 500, 9, true},
		{"POST", false, 500, 1, true}, {"POST", false, 503, 1, true},
		{"GET", false, 501, 1, false}, {"GET", false, 401, 1, false}, {"POST", false, 409, 1, false}, {"GET", false, 302, 1, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			f, client := faked(func(_ int, _ *http.Request, w http.ResponseWriter) {
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(c.status)
			})
			ctx := t.Context()
			if c.repeatable {
				ctx = rest.Repeatable(ctx)
			}
			_, err := call(ctx, client, c.method, address)
			assert.Equal(t, []any{c.status, c.calls, c.uncertain}, []any{rest.Status(err), int(f.calls.Load()), rest.Details(err).Uncertain}, c)
		})
	}
}

func TestRetryAfterIsFollowedAndCostsNoRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		_, client := faked(func(n int, _ *http.Request, w http.ResponseWriter) {
			if times = append(times, time.Now()); n <= 10 {
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			_, _ = fmt.Fprint(w, n)
		})
		n, err := call(t.Context(), client, "POST", address)
		require.NoError(t, err)
		require.Equal(t, 11, n)
		require.Equal(t, 7*time.Second, times[1].Sub(times[0]))
	})
}

func TestEndlessThrottlingEnds(t *testing.T) {
	for _, retryAfter := range []string{"", "0", "86400", "soon"} {
		synctest.Test(t, func(t *testing.T) {
			f, client := faked(func(_ int, _ *http.Request, w http.ResponseWriter) {
				w.Header().Set("Retry-After", retryAfter)
				w.WriteHeader(http.StatusTooManyRequests)
			})
			start := time.Now()
			_, err := call(t.Context(), client, "POST", address)
			require.ErrorContains(t, err, "429 Too Many Requests")
			require.False(t, rest.Details(err).Uncertain)
			require.LessOrEqual(t, time.Since(start), 5*time.Minute)
			require.Less(t, f.calls.Load(), int32(40))
		})
	}
}

func TestSilentServerTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, client := faked(func(_ int, req *http.Request, _ http.ResponseWriter) { <-req.Context().Done() })
		_, err := call(t.Context(), client, "GET", address)
		require.ErrorContains(t, err, "did not answer in time")
		require.EqualValues(t, 9, f.calls.Load())
	})
}

func TestReadsAreSharedButNotAcrossAWriteOrKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, client := faked(func(n int, req *http.Request, w http.ResponseWriter) {
			if req.Method == "GET" {
				time.Sleep(time.Second)
			}
			_, _ = fmt.Fprint(w, n)
		})
		var wg sync.WaitGroup
		for range 200 {
			wg.Go(func() {
				n, err := call(t.Context(), client, "GET", address)
				assert.NoError(t, err)
				assert.Equal(t, 1, n)
			})
		}
		synctest.Wait()
		wg.Go(func() {
			assert.NoError(t, rest.Call[int](t.Context(), client.As(rest.Caller{}), "GET", address, nil).Err())
		})
		synctest.Wait()
		require.EqualValues(t, 2, f.calls.Load())

		_, err := call(t.Context(), client, "PUT", address)
		require.NoError(t, err)
		n, err := call(t.Context(), client, "GET", address)
		require.NoError(t, err)
		require.Equal(t, 4, n)
		wg.Wait()
	})
}

func TestCancellingASharedReadSparesTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client := faked(func(n int, _ *http.Request, w http.ResponseWriter) {
			time.Sleep(time.Second)
			_, _ = fmt.Fprint(w, n)
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		var wg sync.WaitGroup
		for range 2 {
			wg.Go(func() {
				_, err := call(ctx, client, "GET", address)
				assert.ErrorIs(t, err, context.DeadlineExceeded)
			})
		}
		synctest.Wait()
		n, err := call(t.Context(), client, "GET", address)
		require.NoError(t, err)
		require.Equal(t, 2, n)
		wg.Wait()
	})
}

func TestErrorText(t *testing.T) {
	for body, want := range map[string]string{
		`{"errors":[{"detail":"one"},{"title":"two"}]}`: ": one; two",
		`{"error_code":40101,"message":"not hunter2"}`:  ": not [secret]",
		`{"error":{"message":"nested a\"b-c"}}`:         ": nested [secret]",
		`{"other":"a\"b-c"}`:                            `: {"other":"[secret]"}`,
		"<p>\n\x1bplain</p>":                            ": <p> plain</p>",
		strings.Repeat("é", 5000):                       ": " + strings.Repeat("é", 1999) + "...",
		"":                                              "",
	} {
		_, client := faked(func(_ int, _ *http.Request, w http.ResponseWriter) {
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, body)
		})
		_, err := call(rest.WithSecrets(t.Context(), `a"b-c`), client, "GET", address+"?name=private")
		assert.EqualError(t, err, "GET /things: 401 Unauthorized"+want)
	}
}

func TestReplySizeIsBounded(t *testing.T) {
	f, client := faked(func(_ int, _ *http.Request, w http.ResponseWriter) {
		_, _ = w.Write(make([]byte, rest.MaxReplyBytes+1))
	})
	_, err := call(t.Context(), client, "GET", address)
	require.ErrorIs(t, err, rest.ErrUnusable)
	require.ErrorContains(t, err, "64 MiB")
	require.EqualValues(t, 1, f.calls.Load())
}

func TestConnections(t *testing.T) {
	var served, dialled atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch n := served.Add(1); n {
		case 2:
			w.Header().Set("Content-Length", "10") // And then the body is cut short.
			_, _ = fmt.Fprint(w, n)
		case 20:
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = fmt.Fprint(w, n)
		}
	}))
	defer server.Close()
	client := rest.New(rest.Options{LoopbackOnly: true, FirstWait: time.Millisecond, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		if dialled.Add(1) == 1 {
			return nil, errors.New("refused")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}})

	n, err := call(t.Context(), client, "POST", server.URL+"/a")
	require.NoError(t, err, "a create that was never sent is sent again")
	require.Equal(t, 1, n)
	n, err = call(t.Context(), client, "GET", server.URL+"/a")
	require.NoError(t, err)
	require.Equal(t, 3, n)
	for range 50 {
		_, _ = call(t.Context(), client, "GET", server.URL+"/a")
	}
	require.Less(t, dialled.Load(), int32(10), "connections are reused")
}

func TestLoopbackOnly(t *testing.T) {
	f := &fake{answer: func(n int, _ *http.Request, w http.ResponseWriter) { _, _ = fmt.Fprint(w, n) }}
	client := rest.New(rest.Options{LoopbackOnly: true, Transport: func(http.RoundTripper) http.RoundTripper { return f }})
	for host, allowed := range map[string]bool{
		"localhost:1": true, "127.0.0.2": true, "[::1]:1": true,
		"api.invalid": false, "localhost.invalid": false, "127.0.0.1.invalid": false, "192.0.2.1": false,
	} {
		_, err := call(t.Context(), client, "GET", "http://"+host+"/a")
		assert.Equal(t, !allowed, errors.Is(err, rest.ErrNotLoopback), host)
	}
	require.EqualValues(t, 3, f.calls.Load())
}

func TestPages(t *testing.T) {
	follow := func(links map[string]string) ([]string, error) {
		return rest.Pages(func(token string) ([]string, string, error) { return []string{token}, links[token], nil })
	}
	tokens, err := follow(map[string]string{"": "https://api.invalid/x?page_token=a%2Bb", "a+b": "/x?page_token=c"})
	require.NoError(t, err)
	require.Equal(t, []string{"", "a+b", "c"}, tokens)

	for _, links := range []map[string]string{{"": "/x"}, {"": "/x?page_token=a", "a": "/x?page_token=a"}, {"": ":"}} {
		_, err = follow(links)
		require.ErrorIs(t, err, rest.ErrUnusable)
	}
}

func TestAnEndlessListIsGivenUp(t *testing.T) {
	pages := 0
	_, err := rest.Pages(func(string) ([]string, string, error) {
		pages++
		return nil, fmt.Sprint("?page_token=", pages), nil
	})
	require.ErrorIs(t, err, rest.ErrUnusable)
	require.Equal(t, 10_000, pages)
}
