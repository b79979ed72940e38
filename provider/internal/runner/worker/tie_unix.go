//go:build unix && !linux

package worker

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// childAttributes gives the child a process group of its own, which keeps a terminal's Ctrl-C from it and lets us end
// what it has started.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// tie starts a watchdog that kills the child's process group when a pipe from us closes, as it does when we die,
// however that happens. It returns the function to call once the child has exited.
func tie(child *os.Process) (untie func()) {
	watchdog := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$0"`, strconv.Itoa(child.Pid))
	watchdog.SysProcAttr = childAttributes()
	pipe, err := watchdog.StdinPipe()
	if err != nil || watchdog.Start() != nil {
		return func() { _ = syscall.Kill(-child.Pid, syscall.SIGKILL) }
	}
	return func() {
		_ = pipe.Close()
		_ = watchdog.Wait()
	}
}
