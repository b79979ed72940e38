//go:build unix

package tests

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
)

func TestSharedServerPrintsItsAddressAndCleansUp(t *testing.T) {
	t.Parallel()
	host := newSharedHost(t, "vendor")
	cmd := host.bulkhead("serve", "confluent")
	line, _ := sharedFirstLine(t, cmd)
	server := &sharedServer{sharedHost: host, cmd: cmd}
	t.Cleanup(server.stop)
	status := server.status()
	assert.Equal(t, cmd.Process.Pid, status.PID)
	require.Len(t, status.Workers, 1)
	assert.Greater(t, status.Workers[0].Memory, int64(1<<20))

	require.True(t, strings.HasPrefix(line, "export TF_REATTACH_PROVIDERS='{"), line)
	value, _ := sharedRun(host.command("sh", "-c", line+"\nprintenv TF_REATTACH_PROVIDERS"))
	for _, want := range []string{`"registry.terraform.io/confluentinc/confluent":`, `"registry.opentofu.org/confluentinc/confluent":`, status.Socket} {
		assert.Contains(t, value, want)
	}
	text, _ := sharedRun(host.bulkhead("serve", "--status", "confluent"))
	assert.Regexp(t, `calls 0, 0 under way crashes 0 workers 1 running, 1 started memory [1-9]\d* MiB in the server`, text)
	text, code := sharedRun(host.bulkhead("serve", "--status", "google"))
	assert.Equal(t, 1, code, text)

	server.stop()
	assert.NoDirExists(t, filepath.Dir(status.Socket))
	assert.ErrorIs(t, syscall.Kill(status.Workers[0].PID, 0), syscall.ESRCH)
	text, code = sharedRun(host.bulkhead("serve", "--status"))
	assert.Equal(t, "error: no server is running", text)
	assert.Equal(t, 1, code)
}

func TestSharedStatusForgetsAKilledServer(t *testing.T) {
	t.Parallel()
	server := newSharedHost(t, "builtin").serve("confluent")
	folder := filepath.Dir(server.status().Socket)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(folder)) })
	require.NoError(t, server.cmd.Process.Kill())
	require.Error(t, server.cmd.Wait())
	text, _ := sharedRun(server.bulkhead("serve", "--status"))
	assert.Equal(t, "error: no server is running", text)
}

func TestSharedCommandLine(t *testing.T) {
	t.Parallel()
	host := newSharedHost(t, "builtin", "KAFKA_API_KEY=for-the-command", `TF_REATTACH_PROVIDERS={"acme/other":{"Pid":7}}`)
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"confluent", "--", "sh", "-c", "echo $KAFKA_API_KEY; exit 7"}, 7, "for-the-command"},
		{[]string{"confluent", "--", "sh", "-c", "kill -KILL $$"}, 137, ""},
		{[]string{"confluentinc/confluent", "--", "printenv", "TF_REATTACH_PROVIDERS"}, 0, `"acme/other":`},
		{[]string{"confluent", "--", "no-such-command"}, 127, "no-such-command"},
		{[]string{"confluent", "tofu"}, 2, "put -- before it"},
		{[]string{"confluent", "--"}, 2, "no command follows"},
		{nil, 2, "name an upstream"},
		{[]string{"confluence"}, 2, "neither a pinned upstream"},
		{[]string{"acme/thing"}, 2, "--binary"},
		{[]string{"acme/thing", "--binary", "/absent"}, 1, "BH2004"},
		{[]string{"confluent", "--pass-env", "KEY=secret"}, 2, `only the name "KEY"`},
		{[]string{"confluent", "--max-uses", "0"}, 2, "above zero"},
	} {
		output, status := sharedRun(host.bulkhead(append([]string{"serve"}, c.args...)...))
		assert.Equal(t, c.status, status, "%v: %s", c.args, output)
		assert.Contains(t, output, c.want, c.args)
	}
	output, _ := sharedRun(newSharedHost(t, "builtin", "TF_REATTACH_PROVIDERS={unquoted}").bulkhead("serve", "confluent"))
	diagtest.Want(t, output, "BH3100")
}

func TestSharedCommandGetsEachSignalOnce(t *testing.T) {
	t.Parallel()
	host := newSharedHost(t, "builtin")
	// The server must outlast the signals, as a command needs its provider in order to stop cleanly.
	const script = `
		trap 'echo interrupt' INT
		trap '"$0" serve --status >/dev/null && echo served; exit 5' TERM
		echo ready
		while :; do sleep 1; done 2>/dev/null`
	cmd := host.bulkhead("serve", "confluent", "--", "sh", "-c", script)
	cmd.Args = append(cmd.Args, cmd.Path)
	_, rest := sharedFirstLine(t, cmd)

	require.NoError(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)) // To the whole group, as CI systems send it.
	line, err := rest.ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "interrupt\n", line)
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	last, err := io.ReadAll(rest)
	require.NoError(t, err)
	assert.Equal(t, "served\n", string(last))
	require.Error(t, cmd.Wait())
	assert.Equal(t, 5, cmd.ProcessState.ExitCode())
}
