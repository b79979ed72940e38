package serve_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/reattach"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/serve"
)

var interruptions = map[string]func(client){"stop": client.stop, "disconnect": func(c client) { c.close() }}

func TestAnInterruptionCancelsOnlyThatClientsReads(t *testing.T) {
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			onEachEngine(t, func(t *testing.T, o serve.Options) {
				onEachClient(t, func(t *testing.T, connect func(*serve.Server) client) {
					server := start(t, o)
					leaver, stayer := connect(server).configure("a"), connect(server).configure("a")
					left, stayed := hold(t.Context(), t, leaver.read), hold(t.Context(), t, stayer.read)
					interrupt(leaver)
					assert.NotEmpty(t, left.wait().problem())
					eventually(t, "the provider hears of it", left.cancelled)
					assert.Empty(t, stayed.release().problem())
				})
			})
		})
	}
}

func TestADisconnectNeverReachesAWorkerWithAnotherClientsWrite(t *testing.T) {
	onEachClient(t, func(t *testing.T, connect func(*serve.Server) client) {
		server := start(t, workers(t))
		leaver, stayer := connect(server).configure("a"), connect(server).configure("a")
		left, stayed := hold(t.Context(), t, leaver.create), hold(t.Context(), t, stayer.create)
		// The read shows when the server has acted on the disconnect.
		witness := hold(t.Context(), t, leaver.read)
		leaver.close()
		eventually(t, "the read is cancelled", witness.cancelled)

		assert.Empty(t, stayer.create(t.Context(), "").problem())
		assert.False(t, left.cancelled(), "it shares its worker")
		assert.Empty(t, stayed.release().problem())
		eventually(t, "the write is stopped once it is alone", left.cancelled)
		left.wait()
	})
}

func TestAStopLetsAWorkersWriteFinish(t *testing.T) {
	onEachClient(t, func(t *testing.T, connect func(*serve.Server) client) {
		c := connect(start(t, workers(t))).configure("a")
		write, witness := hold(t.Context(), t, c.create), hold(t.Context(), t, c.read)
		c.stop()
		eventually(t, "the read is cancelled", witness.cancelled)
		assert.Empty(t, c.create(t.Context(), "").problem(), "later calls work")
		assert.Empty(t, write.release().problem())
	})
}

func TestAStoppedWriteOfTheBuiltInEngineReportsWhatItMade(t *testing.T) {
	onEachClient(t, func(t *testing.T, connect func(*serve.Server) client) {
		c := connect(start(t, builtin(t))).configure("a")
		write := hold(t.Context(), t, c.create)
		c.stop()
		stopped := write.wait()
		assert.Contains(t, stopped.text, "context canceled")
		assert.Equal(t, "made", stopped.id)
		assert.Empty(t, c.create(t.Context(), "").problem(), "later calls work")
	})
}

func TestAPluginCancelsOneWrite(t *testing.T) {
	c := attach(t, start(t, builtin(t)).Providers()).configure("a")
	ctx, cancel := context.WithCancel(t.Context())
	cancelled, other := hold(ctx, t, c.create), hold(t.Context(), t, c.create)
	cancel()
	assert.Equal(t, "made", cancelled.wait().id)
	assert.True(t, cancelled.cancelled())
	assert.Empty(t, other.release().problem())
	diagtest.Want(t, c.create(ctx, "").problem(), "BH2050")
}

// gRPC drops a connection on which no call is open for long, and the next one would have no configuration.
func TestGoPluginsStreamStaysOpenUntilShutdown(t *testing.T) {
	server := start(t, builtin(t))
	conn, err := reattach.Connect(t.Context(), addressOf(server))
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close()) }()
	stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, "/plugin.GRPCStdio/StreamStdio")
	require.NoError(t, err)
	require.NoError(t, stream.SendMsg(new(emptypb.Empty)))
	ended := make(chan error, 1)
	go func() { ended <- stream.RecvMsg(new(emptypb.Empty)) }()

	require.NoError(t, reattach.Ask(t.Context(), conn, reattach.IdentityMethod, new(reattach.Identity)))
	dial(t, server).configure("a").look()
	assert.Empty(t, ended)
	require.NoError(t, server.Shutdown(t.Context()))
	assert.ErrorIs(t, <-ended, io.EOF)
}

func TestAClientCannotShutTheServerDown(t *testing.T) {
	server := start(t, builtin(t))
	conn, err := reattach.Connect(t.Context(), addressOf(server))
	require.NoError(t, err)
	require.NoError(t, conn.Invoke(t.Context(), "/plugin.GRPCController/Shutdown", new(emptypb.Empty), new(emptypb.Empty)))
	require.NoError(t, conn.Close())
	assert.Equal(t, "a", dial(t, server).configure("a").look().Key)
}

func TestShutdownDrains(t *testing.T) {
	onEachClient(t, func(t *testing.T, connect func(*serve.Server) client) {
		server := start(t, workers(t))
		socket := addressOf(server).String
		folder, err := os.Stat(filepath.Dir(socket))
		require.NoError(t, err)
		assert.Equal(t, os.ModeDir|0o700, folder.Mode())

		c := connect(server).configure("a")
		write := hold(t.Context(), t, c.create)
		ended := make(chan error)
		go func() { ended <- server.Shutdown(t.Context()) }()
		eventually(t, "the socket goes", func() bool { return !exists(socket) })
		diagtest.Want(t, c.create(t.Context(), "").problem(), "BH3102", "not sent")

		finished := write.release()
		assert.Empty(t, finished.problem())
		require.NoError(t, <-ended)
		assert.NoDirExists(t, filepath.Dir(socket))
		assert.False(t, alive(finished.seen.PID))
	})
}

func TestADrainThatRunsOutOfTimeStillAnswers(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o serve.Options) {
		server := start(t, o)
		write := hold(t.Context(), t, dial(t, server).configure("a").create)
		expired, cancel := context.WithCancel(t.Context())
		cancel()
		require.NoError(t, server.Shutdown(expired))
		stopped := write.wait()
		assert.Contains(t, stopped.text, "context canceled")
		assert.Equal(t, "made", stopped.id)
	})
}
