//go:build unix

package worker_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/worker"
)

// isGone counts a zombie as gone: where the first process reaps nothing, an orphan stays one.
func isGone(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Contains(string(stat), ") Z ") || syscall.Kill(pid, 0) != nil
}

func TestNoWorkerOrSocketOutlivesAKilledParent(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 5, worker.Options{})
	temp := shortFolder(t)
	self, err := os.Executable()
	require.NoError(t, err)
	parent := exec.CommandContext(t.Context(), self)
	parent.Env = append(f.environment(5), parentVariable+"=1", "TMPDIR="+temp, socketInTMPDIR)
	require.NoError(t, parent.Start())
	workers := f.awaitNoted("busy", 2)

	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())

	for _, pid := range workers {
		eventually(t, func() bool { return isGone(pid) })
	}
	assert.Empty(t, namesIn(t, temp))
}

func TestCloseEndsFrozenWorkersAndDescendants(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 6, worker.Options{})
	frozen, parent := f.read(t.Context(), "").ok(t).PID, f.write(t.Context(), isolated, "spawn").ok(t).PID
	require.NoError(t, syscall.Kill(frozen, syscall.SIGSTOP))

	require.NoError(t, f.Close())

	assert.True(t, isGone(frozen))
	assert.True(t, isGone(parent))
	eventually(t, func() bool { return isGone(f.noted("descendant")[0]) })
}

func TestDeadAndRetiredWorkersLeaveNoOpenFile(t *testing.T) {
	openFiles := func() int {
		files, err := os.ReadDir("/dev/fd")
		require.NoError(t, err)
		return len(files)
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // Finalizers would close what was forgotten.
	f := newFixture(t, 6, worker.Options{MaxUses: 1})
	f.read(t.Context(), "").ok(t)
	before := openFiles()

	for range 10 {
		f.read(t.Context(), "").ok(t)
		require.Error(t, f.write(t.Context(), isolated, "exit:1").err)
	}

	eventually(t, func() bool { return openFiles() <= before })
}
