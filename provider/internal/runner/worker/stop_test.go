package worker_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/worker"
)

func (f *fixture) stop() {
	resp, err := f.StopProvider(f.t.Context(), nil)
	require.NoError(f.t, err)
	require.Empty(f.t, resp.Error)
}

func TestStopReachesBusyWorkersAndRetiresThem(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, protocol int) {
		f := newFixture(t, protocol, worker.Options{})
		calls := []<-chan outcome{
			f.goWrite(t.Context(), isolated, "note:busy await:never"),
			f.goWrite(t.Context(), shared, "note:busy await:never"),
			f.goRead(t.Context(), "note:busy await:never"),
		}
		busy := f.awaitNoted("busy", 3)
		idle := f.write(t.Context(), isolated, "").ok(t).PID

		f.stop()

		for _, done := range calls {
			assert.True(t, (<-done).ok(t).Stopped)
		}
		assert.Subset(t, f.noted("stop"), busy)
		assert.NotContains(t, f.noted("stop"), idle)
		assert.NotContains(t, busy, f.read(t.Context(), "").ok(t).PID)
		assert.NotContains(t, busy, f.write(t.Context(), shared, "").ok(t).PID)
		assert.Equal(t, idle, f.write(t.Context(), isolated, "").ok(t).PID)
	})
}

func TestWriteThatIgnoresStopStillReturnsItsOutcome(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 5, worker.Options{})
	deaf := f.goWrite(t.Context(), isolated, "note:busy await-deaf:go")
	f.awaitNoted("busy", 1)

	f.stop()
	f.open("go")

	assert.False(t, (<-deaf).ok(t).Stopped)
}

func TestStopTurnsAwayWritesThatAreNotYetSent(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 5, worker.Options{Env: []string{startVariable + "=await:go"}})
	write, read := f.goWrite(t.Context(), isolated, "note:write"), f.goRead(t.Context(), "")
	f.awaitNoted("start", 2)

	f.stop()

	turnedAway := <-write
	turnedAway.died(t, crash.NoStart)
	diagtest.Want(t, turnedAway.err.Error(), "BH2050")
	f.open("go")
	(<-read).ok(t)
	assert.Empty(t, f.noted("write"))
}

func TestCancelledWriteIsStoppedAndKeepsItsOutcome(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, protocol int) {
		f := newFixture(t, protocol, worker.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		cancelled, other := f.goWrite(ctx, isolated, "note:busy await:never"), f.goWrite(t.Context(), isolated, "note:busy await:go")
		f.awaitNoted("busy", 2)

		cancel()

		assert.True(t, (<-cancelled).ok(t).Stopped)
		f.open("go")
		assert.False(t, (<-other).ok(t).Stopped)
	})
}

func TestCancelledSharedWriteStopsNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 5, worker.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancelled, other := f.goWrite(ctx, shared, "note:busy await:never"), f.goWrite(t.Context(), shared, "note:busy await:go")
	pid := f.awaitNoted("busy", 2)[0]

	cancel()

	assert.Equal(t, pid, f.write(t.Context(), shared, "").ok(t).PID)
	f.open("go")
	assert.False(t, (<-other).ok(t).Stopped)
	assert.True(t, (<-cancelled).ok(t).Stopped, "it is stopped once it is alone")
}

func TestCancelledReadReturnsAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 6, worker.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	read := f.goRead(ctx, "note:busy hang")
	pid := f.awaitNoted("busy", 1)[0]

	cancel()

	require.ErrorIs(t, (<-read).err, context.Canceled)
	assert.Equal(t, pid, f.read(t.Context(), "").ok(t).PID)
}

func TestCloseFailsWhatIsUnderWay(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 6, worker.Options{Env: []string{startVariable + "=if:slow hang"}})
	busy := f.goWrite(t.Context(), isolated, "note:busy hang")
	f.awaitNoted("busy", 1)
	f.open("slow")
	starting := f.goRead(t.Context(), "")
	f.awaitNoted("start", 2)

	require.NoError(t, f.Close())

	assert.Equal(t, "Bulkhead is shutting down", (<-busy).died(t, crash.Killed).Cause)
	(<-starting).died(t, crash.NoStart)
	f.read(t.Context(), "").died(t, crash.NoStart)
	assert.Empty(t, f.Stats().Workers)
}
