//go:build unix

package cli

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// placeChild chooses the process group of a command that is yet to start, and returns the way to pass it a signal.
//
// On a terminal it must stay in ours, to be able to prompt, and so it hears the keyboard's signals for itself.
// Elsewhere it gets a group of its own, so that a signal to the whole of ours does not reach it twice.
func placeChild(child *exec.Cmd) (relay func(os.Signal)) {
	if _, onTerminal := foregroundGroup(); !onTerminal {
		child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		return func(s os.Signal) { _ = syscall.Kill(-child.Process.Pid, s.(syscall.Signal)) }
	}
	return func(s os.Signal) {
		ours, _ := unix.Getpgid(0)
		if group, _ := foregroundGroup(); group != ours || s != os.Interrupt && s != syscall.SIGQUIT {
			_ = child.Process.Signal(s) // It may have just ended.
		}
	}
}

func foregroundGroup() (group int, onTerminal bool) {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return 0, false
	}
	defer func() { _ = terminal.Close() }()
	group, err = unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return group, err == nil
}
