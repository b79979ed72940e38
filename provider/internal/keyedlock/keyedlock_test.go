package keyedlock_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/keyedlock"
)

func TestOneHolderAtATime(t *testing.T) {
	var locks keyedlock.Locks
	var group sync.WaitGroup
	count := 0
	for range 8 {
		group.Go(func() {
			for range 1000 {
				unlock, err := locks.Lock(t.Context(), "a")
				if assert.NoError(t, err) {
					count++
					unlock()
				}
			}
		})
	}
	group.Wait()
	assert.Equal(t, 8000, count)
}

func TestAWaitEndsWithItsContextAndHoldsUpNoOtherKey(t *testing.T) {
	var locks keyedlock.Locks
	_, err := locks.Lock(t.Context(), "a")
	require.NoError(t, err)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = locks.Lock(ended, "a")
	require.ErrorIs(t, err, context.Canceled)
	_, err = locks.Lock(ended, "b")
	require.NoError(t, err)
}
