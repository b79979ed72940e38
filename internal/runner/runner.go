// Package runner decides which engine serves an upstream, and starts it.
package runner

import (
	"context"
	"io"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Spec says what to run.
type Spec struct {
	// Upstream is a pinned name, such as "confluent".
	Upstream string
	// Builtin makes the built-in engine. It is nil for an upstream that has none.
	Builtin func(loopbackOnly bool) (tfprotov6.ProviderServer, error)
	// Isolated reports whether a write of a resource type gets a process to itself. It may be nil.
	Isolated func(typeName string) bool
	// Progress receives the progress of a download. It may be nil.
	Progress io.Writer
	// Log receives the vendor's debug log, and only if the user has asked for it. It may be nil.
	Log func(line string)
}

// Runner is a running engine.
type Runner interface {
	tfprotov6.ProviderServer
	// Close ends whatever the runner started, and nothing else.
	Close() error
}

// Open chooses the engine and starts it. Its errors are diag.Diagnostic values.
func Open(ctx context.Context, s Spec) (Runner, Choice, error) {
	choice, err := Choose(ctx, s)
	if err != nil {
		return nil, Choice{}, err
	}
	server, err := s.Builtin(choice.LoopbackOnly)
	if err != nil {
		return nil, choice, err
	}
	return inProcess{server}, choice, nil
}

type inProcess struct{ tfprotov6.ProviderServer }

func (inProcess) Close() error { return nil }
