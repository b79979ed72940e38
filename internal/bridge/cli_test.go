package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/internal/pulumitest"
)

// stack runs a program through the real CLI, with this test binary as the plugin.
func (l lab) stack(t *testing.T, program string) *pulumitest.Stack {
	self, err := os.Executable()
	require.NoError(t, err)
	plugins := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(plugins, "pulumi-resource-lab")))
	return pulumitest.New(t, pulumitest.Options{JS: program, Plugins: []string{plugins}, Config: map[string]any{"lab:dir": string(l)}})
}

func widgets(size int, names ...string) string {
	return fmt.Sprintf(`for (const name of %s) resource("lab:index/widget:Widget", name, {displayName: name, size: %d, labels: {x: pulumi.secret("hunter22")}})`,
		pulumitest.JSON(names), size)
}

func wantOnePanic(t *testing.T, result pulumitest.Result, cause string) {
	t.Helper()
	diagtest.Want(t, result.Diagnostics(), "BH2001", cause)
	assert.Equal(t, 1, strings.Count(result.Diagnostics(), "BH2001:"), result.Output)
	assert.NotContains(t, result.Output, "goroutine")
}

func TestPanicsThroughTheCLI(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	s := l.stack(t, widgets(3, "bad", "good"))

	mend := l.inject(t, "create", "bad", "panic")
	wantOnePanic(t, s.Fail("up", "--continue-on-error"), "injected into create")
	state := s.Export()
	assert.ElementsMatch(t, []string{"w-bad", "w-good"}, state.IDs("Widget"))
	bad, _ := state.Find("bad")
	assert.NotEmpty(t, bad.InitErrors)
	assert.True(t, pulumitest.IsSecret(bad.Outputs["labels"].(Map)["x"]))
	assert.Len(t, s.CrashReports(), 1)
	mend()
	assert.Equal(t, map[string]string{"bad": "update"}, s.Plan())
	s.Up()

	s.SetProgram(widgets(4, "bad", "good"))
	for _, step := range [][]string{{"plan", "preview"}, {"update", "up", "--continue-on-error"}, {"read", "refresh"}, {"delete", "destroy", "--continue-on-error"}} {
		mend := l.inject(t, step[0], "bad", "panic")
		wantOnePanic(t, s.Fail(step[1], step[2:]...), "injected into "+step[0])
		mend()
	}
	assert.Contains(t, l.read(t, "w-bad"), `"size":3`)
	assert.Equal(t, []string{"w-bad"}, s.Export().IDs("Widget"))
	assert.NoFileExists(t, l.path("w-good"))
}

func TestPanicInTheBridgeThroughTheCLI(t *testing.T) {
	t.Parallel()
	s := newLab(t).stack(t, `resource("lab:index/vault:Vault", "v", {displayName: "v"});`+widgets(3, "good"))
	wantOnePanic(t, s.Fail("up", "--continue-on-error"), "Cannot support secrets in 'id'")
	state := s.Export()
	assert.Equal(t, []string{"w-v"}, state.IDs("Vault"))
	assert.Equal(t, []string{"w-good"}, state.IDs("Widget"))
}

func TestInterruptThroughTheCLI(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	s := l.stack(t, widgets(3, "slow"))
	mend := l.inject(t, "create", "slow", "hang")
	up := s.Start("up")
	l.awaitHang(t)
	up.Interrupt()
	assert.NotZero(t, up.Wait().ExitCode)
	state := s.Export()
	assert.Equal(t, []string{"w-slow"}, state.IDs("Widget"))
	assert.Empty(t, state.Pending)

	mend()
	s.Up()
	s.NoChanges()
}
