package cli

import (
	"os"
	"os/exec"
)

// placeChild has nothing to do: a console sends its events to every process on it, and there are no other signals.
func placeChild(*exec.Cmd) (relay func(os.Signal)) { return func(os.Signal) {} }
