package worker

import (
	"os"
	"syscall"
)

// childAttributes has the kernel kill the child when we die, however that happens. A process group of its own keeps
// a terminal's Ctrl-C from it, and lets us end what it has started.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// tie returns the function to call once the child has exited, which ends its descendants.
func tie(child *os.Process) (untie func()) {
	return func() { _ = syscall.Kill(-child.Pid, syscall.SIGKILL) }
}
