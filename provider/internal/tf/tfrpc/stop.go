package tfrpc

import (
	"context"
	"sync"
)

// Stopper gives StopProvider its meaning: it cancels the calls under way, and later calls work as usual.
// Its zero value is ready.
type Stopper struct {
	mu     sync.Mutex
	next   context.Context
	cancel context.CancelFunc
}

// Next returns a context that has ended by the time that the next Stop returns.
func (s *Stopper) Next() context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next, s.cancel = context.WithCancel(context.Background())
	}
	return s.next
}

// UntilStop returns a context that ends with ctx, or shortly after the next Stop.
func (s *Stopper) UntilStop(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	unhook := context.AfterFunc(s.Next(), cancel)
	return ctx, func() { unhook(); cancel() }
}

// Stop ends the contexts that have been handed out so far.
func (s *Stopper) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		s.cancel()
		s.next = nil
	}
}
