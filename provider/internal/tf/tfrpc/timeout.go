package tfrpc

import (
	"context"
	"time"
)

type timeoutKey struct{}

// WithTimeout records how long the user allows a write to take. It is no context deadline: the provider gets to
// notice the timeout and report what it made, and only a provider that hangs past it is ended.
func WithTimeout(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, limit)
}

// Timeout returns what WithTimeout recorded.
func Timeout(ctx context.Context) (time.Duration, bool) {
	limit, ok := ctx.Value(timeoutKey{}).(time.Duration)
	return limit, ok
}
