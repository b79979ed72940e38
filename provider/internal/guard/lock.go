package guard

import "sync"

// keyedLock is one mutex for each key that is in use. Its zero value is ready.
type keyedLock struct {
	held sync.Map // From a key to a channel that closes when it is released.
}

func (l *keyedLock) lock(key string) (unlock func()) {
	mine := make(chan struct{})
	for {
		holder, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				l.held.Delete(key)
				close(mine)
			}
		}
		<-holder.(chan struct{})
	}
}
