package serve_test

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/serve"
)

// footprint is what this process holds, which has the server and its clients in it.
type footprint struct{ heap, goroutines, files int }

func takeFootprint(t *testing.T) footprint {
	runtime.GC()
	runtime.GC() // Empties the sync.Pools.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, err := os.ReadDir("/dev/fd")
	require.NoError(t, err)
	return footprint{heap: int(memory.HeapAlloc), goroutines: runtime.NumGoroutine(), files: len(files)}
}

// churn makes that many reads and writes, over connections of 50 each, which come and go with their configurations.
func churn(t *testing.T, server *serve.Server, keys string, operations int) {
	const clients, perConnection = 4, 50
	var all sync.WaitGroup
	for i := range clients {
		all.Go(func() {
			for n := range operations / clients / perConnection {
				c, key := connect(t, server), fmt.Sprint(keys, i%2, "-", n/10)
				assert.Empty(t, c.tryConfigure(key).problem())
				for range perConnection / 2 {
					assert.Equal(t, key, c.read(t.Context(), "").seen.Key)
					assert.Equal(t, key, c.create(t.Context(), "").seen.Key)
				}
				c.stop()
				c.close()
			}
		})
	}
	all.Wait()
}

func TestMemoryAndOpenFilesStayFlat(t *testing.T) {
	const operations = 10_000
	// A leak of 30 bytes in each operation would exceed this.
	const heapSlack = 256 << 10
	onEachEngine(t, func(t *testing.T, o serve.Options) {
		o.MaxUses, o.IdleTime = 200, time.Second
		server := start(t, o)
		// One client stays throughout, so that what builds up within a connection or a tenant shows too.
		resident := attach(t, server.Providers()).configure("resident")
		work := func(keys string, operations int) {
			churn(t, server, keys, operations*3/5)
			for range operations / 5 {
				require.Empty(t, resident.read(t.Context(), "").problem())
				require.Empty(t, resident.create(t.Context(), "").problem())
			}
			eventually(t, "the server goes quiet", func() bool {
				status := server.Status()
				return status.Connections == 1 && status.Configurations == 1 && len(status.Workers) == 0
			})
		}

		work("warm-up", 1000)
		before, calls := takeFootprint(t), server.Status().Calls
		work("key", operations)
		require.GreaterOrEqual(t, server.Status().Calls-calls, operations)
		assert.Zero(t, server.Status().Crashes)

		// The last workers' pipes take a moment to close.
		after, deadline := takeFootprint(t), time.Now().Add(20*time.Second)
		for time.Now().Before(deadline) &&
			(after.goroutines > before.goroutines || after.files > before.files || after.heap > before.heap+heapSlack) {
			time.Sleep(500 * time.Millisecond)
			after = takeFootprint(t)
		}
		t.Logf("before %+v, after %+v, with %d workers started", before, after, server.Status().WorkersStarted)
		assert.LessOrEqual(t, after.heap, before.heap+heapSlack)
		assert.LessOrEqual(t, after.goroutines, before.goroutines)
		assert.LessOrEqual(t, after.files, before.files)
		if !o.Choice.Builtin {
			assert.Greater(t, server.Status().WorkersStarted, operations/o.MaxUses/2, "what workers leak goes with them")
		}
	})
}
