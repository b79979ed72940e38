package install

import (
	"net/http"
	"testing"
	"time"
)

func init() { retryWait = time.Millisecond }

func replace[T any](t testing.TB, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

func SetSettleTime(t testing.TB, d time.Duration)   { replace(t, &settleTime, d) }
func SetStallTimeout(t testing.TB, d time.Duration) { replace(t, &stallTimeout, d) }

func SetTransport(t testing.TB, transport *http.Transport) {
	replace(t, &newTransport, transport.Clone)
}
