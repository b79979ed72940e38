// Package keyedlock provides one mutex for each key, the wait for which can be cancelled.
package keyedlock

import (
	"context"
	"sync"
)

// Locks holds the keys that are locked, and nothing for the others. Its zero value is ready.
type Locks struct {
	held sync.Map // From a key to a channel that closes when the key is unlocked.
}

// Lock waits until the key is free and takes it. If ctx ends during the wait, it returns the context's error.
func (l *Locks) Lock(ctx context.Context, key string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		holder, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				l.held.Delete(key)
				close(mine)
			}, nil
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
