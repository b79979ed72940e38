package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

// connectTimeout is what a network that drops packets costs a start that has no binary installed.
const connectTimeout = 4 * time.Second

var (
	// stallTimeout ends a request on which nothing has arrived for this long. A slow download may take any time.
	stallTimeout = 30 * time.Second

	newTransport = func() *http.Transport {
		return &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			DisableCompression:  true, // Checksums are of the bytes as they are stored.
		}
	}
)

// networkError is a failure to get an answer, as opposed to a wrong answer. It names the host alone, because the URL
// of a download can hold a token.
type networkError struct {
	host  string
	cause error
}

func (e networkError) Error() string { return fmt.Sprintf("%s: %v", e.host, e.cause) }

func badStatus(response *http.Response) error {
	return networkError{response.Request.URL.Host, fmt.Errorf("the server answered %s", response.Status)}
}

// client returns a client for replies of up to limit bytes. It retries a server that is busy, but not a connection
// that fails, so that being offline shows at once.
func (g registry) client(limit int64) *retryablehttp.Client {
	busy := func(response *http.Response) bool {
		return response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError
	}
	return &retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: transport{newTransport(), g, limit}},
		RetryMax:     2,
		RetryWaitMin: 200 * time.Millisecond,
		RetryWaitMax: time.Second,
		Backoff:      retryablehttp.LinearJitterBackoff, // The default would sleep for as long as Retry-After says.
		CheckRetry: func(_ context.Context, response *http.Response, err error) (bool, error) {
			return err == nil && busy(response), nil
		},
		ErrorHandler: func(response *http.Response, err error, _ int) (*http.Response, error) {
			if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
				return nil, wrapped.Err
			} else if err != nil {
				return nil, err
			}
			_ = response.Body.Close()
			return nil, badStatus(response)
		},
	}
}

// allowed reports whether u may be fetched. Signing keys come from the registry, so all rests on its TLS.
func allowed(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

// transport applies the rules that hold for every request, redirects included.
type transport struct {
	*http.Transport
	registry registry
	limit    int64
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Host
	if !allowed(request.URL) {
		return nil, fmt.Errorf("the registry points to %s without `https`", host)
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	request = request.Clone(ctx)
	request.Header.Set("User-Agent", "bulkhead/"+version.Version)
	if t.registry.plain && host == t.registry.host.String() {
		request.URL.Scheme = "http" // Service discovery always asks for https.
	}
	body := &watchedBody{ctx: ctx, cancel: cancel, host: host, limit: t.limit}
	body.stall = time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %s", stallTimeout)) })

	response, err := t.Transport.RoundTrip(request)
	if err != nil {
		defer body.release()
		return nil, body.broken(err)
	}
	body.inner, response.Body = response.Body, body
	return response, nil
}

// watchedBody is a reply that fails when it stalls or outgrows its limit.
type watchedBody struct {
	inner       io.ReadCloser
	ctx         context.Context
	cancel      context.CancelCauseFunc
	stall       *time.Timer
	host        string
	read, limit int64
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.stall.Reset(stallTimeout)
	n, err := b.inner.Read(p)
	if b.read += int64(n); b.read > b.limit {
		return 0, fmt.Errorf("%s sent more than %d MiB", b.host, b.limit>>20)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the reply was cut off after %d bytes", b.read)
	}
	if err != nil && err != io.EOF {
		err = b.broken(err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.inner.Close()
}

func (b *watchedBody) release() {
	b.stall.Stop()
	b.cancel(nil)
}

func (b *watchedBody) broken(err error) error {
	if cause := context.Cause(b.ctx); cause != nil {
		err = cause
	}
	return networkError{b.host, err}
}
