package worker_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/worker"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

func (f *fixture) stop() {
	resp, err := f.StopProvider(f.t.Context(), nil)
	require.NoError(f.t, err)
	require.Empty(f.t, resp.Error)
}

func TestStopInterruptsReadsAndLetsSentWritesFinish(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, protocol int) {
		f := newFixture(t, protocol, worker.Options{})
		writes := []<-chan outcome{
			f.goWrite(t.Context(), isolated, "note:writing await:go"), f.goWrite(t.Context(), shared, "note:writing await:go"),
		}
		read := f.goRead(t.Context(), "note:reading await:never")
		writers, reader := f.awaitNoted("writing", 2), f.awaitNoted("reading", 1)[0]

		f.stop()

		assert.True(t, (<-read).ok(t).Stopped)
		assert.NotEqual(t, reader, f.read(t.Context(), "").ok(t).PID, "a worker that was stopped is not used again")
		f.open("go")
		for _, done := range writes {
			assert.False(t, (<-done).ok(t).Stopped)
		}
		for _, pid := range writers {
			assert.NotContains(t, f.noted("stop"), pid)
		}
	})
}

func TestACallersOwnStopperTurnsAwayOnlyItsWrites(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 5, worker.Options{Env: []string{startVariable + "=await:go"}})
	var stopper tfrpc.Stopper
	own, other := f.goWrite(worker.WithStopper(t.Context(), &stopper), isolated, ""), f.goWrite(t.Context(), isolated, "")
	f.awaitNoted("start", 2)

	stopper.Stop()

	(<-own).died(t, crash.NoStart)
	f.open("go")
	(<-other).ok(t)
}

func TestACancelledWriteThatIgnoresStopStillReturnsItsOutcome(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 5, worker.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	deaf := f.goWrite(ctx, isolated, "note:busy await-deaf:go")
	f.awaitNoted("busy", 1)

	cancel()
	f.awaitNoted("stop", 1)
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
