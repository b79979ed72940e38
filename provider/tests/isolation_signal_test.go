//go:build unix

package tests

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testprovider/journal"
)

// assertNoWorkerLeft waits for each process in the journal to end. A zombie has ended: where the first process reaps
// nothing, an orphan stays one.
func (s *faultyStack) assertNoWorkerLeft() {
	entries, err := journal.Read(s.journalPath)
	require.NoError(s.t, err)
	require.NotEmpty(s.t, entries)
	for _, e := range entries {
		require.Eventually(s.t, func() bool {
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", e.PID))
			return strings.Contains(string(stat), ") Z ") || syscall.Kill(e.PID, 0) != nil
		}, time.Minute, 10*time.Millisecond, "worker %d still runs", e.PID)
	}
}

func TestCtrlCLetsSentWritesFinishAndStartsNoOther(t *testing.T) {
	t.Parallel()
	s := newFaultyStack(t, `topic("made"); topic("not-made"); topic("later", {}, {dependsOn: acl("made-too")});`)
	helds := []sandbox.Held{
		s.cloud.HoldReply(sandbox.Match{Writes: true, Body: `"made"`}),
		s.cloud.HoldReply(sandbox.Match{Writes: true, Body: `"made-too"`}),
		s.cloud.Hold(sandbox.Match{Writes: true, Body: `"not-made"`}),
	}
	up := s.Start("up", "--parallel", "4")
	for _, held := range helds {
		awaitRequest(t, held, up)
	}

	interrupted := interruptWhileHeld(t, up, 3*time.Second, helds...)

	require.NotZero(t, interrupted.ExitCode)
	assert.Empty(t, s.calls("stop", false))
	managed := s.assertNothingUntracked().Managed()
	assert.Len(t, managed, 3, interrupted.Output)
	for _, r := range managed {
		assert.Empty(t, r.InitErrors)
	}
	s.assertNoWorkerLeft()

	s.Up()
	assert.Len(t, s.assertNothingUntracked().Managed(), 4)
	s.NoChanges()
}

func TestNoChildOutlivesAKilledPlugin(t *testing.T) {
	t.Parallel()
	s := newFaultyStack(t, `topic("orders"); topic("payments");`)
	held := s.cloud.Hold(sandbox.Match{Writes: true})
	defer held.Release()
	up := s.Start("up", "--parallel", "2")
	awaitRequest(t, held, up)
	awaitRequest(t, held, up)

	require.NoError(t, syscall.Kill(s.calls("create", false)[0].ParentPID, syscall.SIGKILL))

	s.assertNoWorkerLeft()
	assert.NotZero(t, up.Wait().ExitCode)
}
