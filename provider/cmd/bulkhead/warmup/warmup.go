// Package warmup keeps the initialization of the binary's other packages from querying the terminal. It imports so
// little that it is initialized before them, and has to stay that way.
package warmup

import "os"

var term, hadTerm = os.LookupEnv("TERM")

func init() {
	// Bubble Tea v1, which Pulumi's SDK imports, asks the terminal for its colour as it is initialized, and waits up to
	// five seconds for an answer. It does not ask a dumb one.
	_ = os.Setenv("TERM", "dumb")
}

// Done puts the environment back. It is the first thing that main does.
func Done() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
