// Package warmup makes the initialization of the binary's other packages cheaper. It imports so little that it is
// initialized before most of them, and has to stay that way.
package warmup

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent puts the first collection at 20 MB, where a working plugin's heap peaks anyway: the runtime's first
// goal is 4 MB times GOGC/100.
const firstPercent = 500

var term, hadTerm = os.LookupEnv("TERM")

func init() {
	// Bubble Tea v1, which Pulumi's SDK imports, asks the terminal for its colour as it is initialized, and waits up to
	// five seconds for an answer. It does not ask a dumb one.
	_ = os.Setenv("TERM", "dumb")

	// Starting allocates about 20 MB, which by default takes five collections and a sixth of a small preview's CPU time.
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(firstPercent)
		// The first collection finds this object unreachable. It holds a pointer, so that it is not batched with others.
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

// Done puts the environment back. It is the first thing that main does.
func Done() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
