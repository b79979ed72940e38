package builtin

import (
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
