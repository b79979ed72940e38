package worker_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/worker"
)

// burst begins n isolated writes.
func (f *fixture) burst(n int) []<-chan outcome {
	var writes []<-chan outcome
	for range n {
		writes = append(writes, f.goWrite(f.t.Context(), isolated, "note:write"))
	}
	return writes
}

// throttled returns a pool whose configuration was accepted once, and is refused until the gate "throttle" is shut.
func throttled(t *testing.T, o worker.Options) *fixture {
	f := newFixture(t, 5, o)
	resp, err := f.configure("if:throttle note:refused fail:too-many-requests")
	require.NoError(t, err)
	require.Equal(t, "configured", resp.Diagnostics[0].Summary)
	f.open("throttle")
	return f
}

func TestWorkersSignInAFewAtATime(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 6, worker.Options{Env: []string{schemaVariable + "=required"}})
	_, err := f.configure("if:slow note:signing-in await:go")
	require.NoError(t, err)
	f.open("slow")

	writes := f.burst(10)

	f.awaitNoted("schema", 11) // The last step before a worker is configured.
	f.awaitNoted("signing-in", 4)
	f.read(t.Context(), "").ok(t)
	assert.Len(t, f.noted("signing-in"), 4)
	f.open("go")
	for _, done := range writes {
		(<-done).ok(t)
	}
}

func TestThrottledSignInIsTriedAgain(t *testing.T) {
	t.Parallel()
	f := throttled(t, worker.Options{})

	writes := append(f.burst(5), f.goWrite(t.Context(), shared, "note:write"))
	f.awaitNoted("refused", 6)
	f.shut("throttle")

	for _, done := range writes {
		(<-done).ok(t)
	}
	assert.Len(t, f.noted("write"), 6)
	assert.Len(t, f.noted("configure"), distinct(f.noted("configure")), "no process is configured twice")
	assert.Zero(t, f.Stats().Crashes)
}

func TestSignInThatStaysRefusedIsGivenUp(t *testing.T) {
	t.Parallel()
	f := throttled(t, worker.Options{SignInTime: 300 * time.Millisecond})

	for _, done := range f.burst(6) {
		refused := <-done
		refused.died(t, crash.NoStart)
		diagtest.Want(t, refused.err.Error(), "BH2052", "too-many-requests")
	}

	assert.Empty(t, f.noted("write"))
	f.read(t.Context(), "").ok(t)
}

func TestConfigurationThatWasNeverAcceptedIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	f := throttled(t, worker.Options{})

	resp, err := f.configure("note:wrong fail:wrong-secret")

	require.NoError(t, err)
	assert.Equal(t, "wrong-secret", resp.Diagnostics[0].Summary)
	assert.Contains(t, f.write(t.Context(), isolated, "").died(t, crash.NoStart).Cause, "wrong-secret")
	assert.Len(t, f.noted("wrong"), 2, "once for each of the two calls")
}

func TestWriteThatWaitsForASignInCanBeCancelled(t *testing.T) {
	t.Parallel()
	f := throttled(t, worker.Options{SignInTime: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	done := f.goWrite(ctx, isolated, "note:write")
	f.awaitNoted("refused", 2)

	cancel()

	diagtest.Want(t, (<-done).err.Error(), "BH2050")
	require.NoError(t, f.Close())
	assert.Empty(t, f.noted("write"))
}
