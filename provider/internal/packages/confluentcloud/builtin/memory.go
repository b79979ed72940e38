package builtin

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// recent is a set whose members expire.
type recent struct{ until sync.Map }

func (r *recent) add(member string, lifetime time.Duration) {
	r.until.Store(member, time.Now().Add(lifetime))
}

func (r *recent) forget(member string) { r.until.Delete(member) }

func (r *recent) has(member string) bool {
	value, _ := r.until.Load(member)
	until, _ := value.(time.Time)
	return time.Now().Before(until)
}

// nameLocks are mutexes by name, the wait for which can be cancelled.
type nameLocks struct{ held sync.Map }

func (n *nameLocks) lock(ctx context.Context, name string) (unlock func(), err error) {
	for {
		value, busy := n.held.LoadOrStore(name, make(chan struct{}))
		released := value.(chan struct{})
		if !busy {
			return func() {
				n.held.Delete(name)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, fmt.Errorf("another resource of the same name is being created: %w", ctx.Err())
		}
	}
}
