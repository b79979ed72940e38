package warmup

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

var percentAtStart uint64

func TestMain(m *testing.M) {
	percentAtStart = gcPercent()
	m.Run()
}

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC is set, and so has the last word")
	}
	require.EqualValues(t, firstPercent, percentAtStart)
	runtime.GC()
	require.Eventually(t, func() bool { return gcPercent() == 100 }, time.Minute, time.Millisecond)
}

func TestDonePutsTheTerminalBack(t *testing.T) {
	defer func(was string, had bool) { term, hadTerm = was, had }(term, hadTerm)
	t.Setenv("TERM", "dumb")

	term, hadTerm = "xterm", true
	Done()
	require.Equal(t, "xterm", os.Getenv("TERM"))

	hadTerm = false
	Done()
	_, set := os.LookupEnv("TERM")
	require.False(t, set)
}
