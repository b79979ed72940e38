package runner

import (
	"context"
	"fmt"
	"os"

	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

// Choice is the engine that serves an upstream.
type Choice struct {
	Pin upstream.Pin
	// Builtin is set for the built-in engine, and clear for a vendor's binary.
	Builtin bool
	// LoopbackOnly is set when the built-in engine only stands in for a binary that cannot be had.
	LoopbackOnly bool
}

// String is the one line that tells a user which engine runs.
func (c Choice) String() string {
	if c.LoopbackOnly {
		return c.Pin.Name + ": using the built-in engine, for loopback endpoints only"
	}
	return c.Pin.Name + ": using the built-in engine"
}

// Choose picks the engine.
func Choose(_ context.Context, s Spec) (Choice, error) {
	pin, ok := upstream.Lookup(s.Upstream)
	if !ok || s.Builtin == nil {
		return Choice{}, fmt.Errorf("no engine for upstream %q", s.Upstream)
	}
	switch value := os.Getenv(pin.Variable()); value {
	case "", "builtin":
		return Choice{Pin: pin, Builtin: true, LoopbackOnly: value == ""}, nil
	default:
		return Choice{}, fmt.Errorf("cannot run %s=%s", pin.Variable(), value)
	}
}
