package serve_test

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/reattach"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/serve"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

func crashOf(t *testing.T, err error) *crash.Error {
	t.Helper()
	crashed, ok := errors.AsType[*crash.Error](err)
	require.True(t, ok, "want a crash, got %v", err)
	return crashed
}

func TestTerraformGetsACrashAsADiagnostic(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o serve.Options) {
		server := start(t, o)
		c := dial(t, server).configure("a")
		died := c.create(t.Context(), "panic")
		require.NoError(t, died.err)
		diagtest.Want(t, died.text, "BH2001", "during create of `probe_thing`", "the probe was told to")
		assert.Equal(t, "a", c.create(t.Context(), "").seen.Key, "the address and the connection stay good")
		eventually(t, "the crash is counted", func() bool { return server.Status().Crashes == 1 })
	})
}

func TestAPluginGetsACrashAsFromItsOwnWorkers(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o serve.Options) {
		c := attach(t, start(t, o).Providers()).configure("a")
		died := c.create(t.Context(), "panic")
		assert.Empty(t, died.text, "only the plugin's guard makes a diagnostic of it")
		crashed := crashOf(t, died.err)
		assert.Equal(t, crash.Panic, crashed.Kind)
		assert.Equal(t, "the probe was told to", crashed.Cause)
		top, _ := crashed.Top()
		assert.Contains(t, top.File, "probe_test.go")
		if o.Choice.Builtin {
			assert.Equal(t, "made", died.id, "the response comes with the error")
		}
		assert.Equal(t, "error: the probe does not like this one\n", c.tryConfigure("refused").text, "no code is added")
		assert.Equal(t, crash.NoStart, crashOf(t, c.create(t.Context(), "").err).Kind, "a refused call counts as not sent")
	})
}

func TestAnEnginesDiagnosticReachesEachClientInAFormThatItReads(t *testing.T) {
	server := start(t, builtin(t))
	refusal := func(ctx context.Context, c client) *tfprotov6.Diagnostic {
		resp, err := c.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: encode(configType, map[string]any{"key": "coded"})})
		require.NoError(t, err)
		require.Len(t, resp.Diagnostics, 1)
		return resp.Diagnostics[0]
	}
	assert.Equal(t, coded, diag.Unpack(refusal(t.Context(), attach(t, server.Providers()))), "a plugin gets the fields")
	assert.Equal(t, coded.Render(), refusal(t.Context(), dial(t, server)), "Terraform gets text")
	assert.Equal(t, coded.Render(), refusal(reattach.Call{}.Outgoing(t.Context()), dial(t, server)), "so does an older plugin")
}

func TestAPluginsTimeoutTravels(t *testing.T) {
	c := attach(t, start(t, builtin(t)).Providers()).configure("a")
	assert.Equal(t, 90*time.Second, c.create(tfrpc.WithTimeout(t.Context(), 90*time.Second), "").seen.Timeout)
}

func TestAPluginsPatchDecidesWhichOfItsWritesAreIsolated(t *testing.T) {
	o := workers(t)
	var err error
	o.PluginPatch, err = patch.Parse([]byte("defaults: {isolated: true}"))
	require.NoError(t, err)
	c := attach(t, start(t, o).Providers()).configure("a")
	neighbour := hold(t.Context(), t, c.create)
	assert.Equal(t, crash.Panic, crashOf(t, c.create(t.Context(), "panic").err).Kind)
	assert.Empty(t, neighbour.release().problem())
}

func TestTheChoiceNamesTheServer(t *testing.T) {
	server := start(t, builtin(t))
	t.Setenv(reattach.Variable, server.Providers().String())
	t.Setenv("BULKHEAD_UPSTREAM_CONFLUENT", workers(t).Choice.Path)
	choice, err := runner.Choose(t.Context(), runner.Spec{Upstream: "confluent"})
	require.NoError(t, err)
	assert.True(t, choice.Builtin)
	assert.Equal(t, "confluent: using the shared server at "+addressOf(server).String+
		", which runs the built-in engine, as TF_REATTACH_PROVIDERS asks", choice.String())

	choice, err = runner.Choose(t.Context(), runner.Spec{Upstream: "confluent", Private: true})
	require.NoError(t, err)
	assert.Nil(t, choice.Attached)

	t.Setenv("BULKHEAD_UPSTREAM_HELM", choice.Path)
	choice, err = runner.Choose(t.Context(), runner.Spec{Upstream: "helm"})
	require.NoError(t, err)
	assert.Nil(t, choice.Attached, "an upstream that is not listed runs its own workers")

	require.NoError(t, server.Shutdown(t.Context()))
	_, err = runner.Choose(t.Context(), runner.Spec{Upstream: "confluent"})
	require.Error(t, err)
	diagtest.Want(t, err.Error(), "BH3101", addressOf(server).String, "bulkhead serve confluent")
}

// ownServer starts the probe as a provider's own server, which like any is ended by Shutdown and cancels all calls at Stop.
func ownServer(t *testing.T) (reattach.Providers, *os.Process) {
	cmd := exec.Command(workers(t).Choice.Path)
	cmd.Env = []string{"TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"}
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	handshake := strings.Split(line, "|")
	t.Cleanup(func() { _ = os.Remove(handshake[3]) })
	return reattach.Providers{"confluentinc/confluent": {
		Protocol: "grpc", Pid: cmd.Process.Pid, Addr: reattach.Addr{Network: handshake[2], String: handshake[3]},
	}}, cmd.Process
}

func TestAProvidersOwnServerIsNeverStopped(t *testing.T) {
	providers, process := ownServer(t)
	leaver, stayer := attach(t, providers), attach(t, providers).configure("a")
	left, stayed := hold(t.Context(), t, leaver.read), hold(t.Context(), t, stayer.read)
	write := hold(t.Context(), t, leaver.create)
	leaver.stop()
	assert.Error(t, left.wait().err)
	eventually(t, "its own read is cancelled", left.cancelled)
	assert.Empty(t, write.release().problem(), "its write is left to finish")
	assert.Equal(t, process.Pid, leaver.look().PID, "later calls work")
	leaver.close()
	assert.Empty(t, stayed.release().problem())
	assert.Equal(t, process.Pid, stayer.look().PID)
}

func TestABrokenConnectionIsLost(t *testing.T) {
	providers, process := ownServer(t)
	c := attach(t, providers).configure("a")
	write := hold(t.Context(), t, c.create)
	require.NoError(t, process.Kill())
	assert.Equal(t, crash.Lost, crashOf(t, write.wait().err).Kind)

	later := c.create(t.Context(), "")
	assert.Equal(t, crash.NoStart, crashOf(t, later.err).Kind)
	diagtest.Want(t, later.problem(), "BH3101", "broke earlier")
}
