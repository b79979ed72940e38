package azurebatch_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/azurebatch/batchtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
)

// The released binary panics on a registry that has a user name and no server, which the API's reference allows.
func TestTheRealPanicFailsOneRead(t *testing.T) {
	f := start(t)
	guilty, neighbour := f.create(pool("guilty", containers(twoIn, quay))), f.create(pool("neighbour", containers(twoIn, quay)))
	f.azure.SetQuirks("guilty", batchtest.Quirks{DropRegistryServer: true})

	var reads sync.WaitGroup
	for range 4 {
		reads.Go(func() {
			r, err := f.Refresh(neighbour)
			assert.NoError(t, err)
			assert.Equal(t, neighbour.ID, r.ID)
		})
	}
	_, err := f.Refresh(guilty)
	reads.Wait()
	require.Error(t, err)
	diagtest.Want(t, err.Error(), "BH2001", "during read of `", "interface conversion", "flattenBatchPoolContainerRegistry", "crash report")
	assert.NotContains(t, err.Error(), "goroutine")

	f.azure.SetQuirks("guilty", batchtest.Quirks{})
	assert.Equal(t, "same", f.step(f.refresh(guilty), pool("guilty", containers(twoIn, quay))))
}

func TestAPoolWhoseCreatePanicsIsTracked(t *testing.T) {
	f := start(t)
	inputs := pool("p", containers(twoIn, quay))
	f.azure.SetQuirks("p", batchtest.Quirks{DropRegistryServer: true})

	r, err := f.Write(resource{URN: f.URN("Pool", "p")}, inputs, bridgetest.Options{})
	require.Error(t, err)
	diagtest.Want(t, err.Error(), "BH2001", "during create of `", "flattenBatchPoolContainerRegistry", "unconfirmed")
	assert.Equal(t, batchtest.PoolID("jobs", "render", "p"), r.ID)
	require.Len(t, f.azure.TakeWrites(), 1)

	f.azure.SetQuirks("p", batchtest.Quirks{})
	require.NotEqual(t, "replace", f.step(r, inputs))
	r, err = f.Write(r, inputs, bridgetest.Options{})
	require.NoError(t, err)
	diagtest.Want(t, f.Logged(), "BH2020", "adopted")
	assert.Empty(t, f.azure.TakeWrites())
	assert.Equal(t, "same", f.step(r, inputs))
}
