package warmup

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDonePutsTheTerminalBack(t *testing.T) {
	defer func(was string, had bool) { term, hadTerm = was, had }(term, hadTerm)
	t.Setenv("TERM", "dumb")

	term, hadTerm = "xterm", true
	Done()
	require.Equal(t, "xterm", os.Getenv("TERM"))

	hadTerm = false
	Done()
	_, set := os.LookupEnv("TERM")
	require.False(t, set)
}
