package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// The statuses that shells give for a command that they cannot run, and the offset for one that a signal ended.
const (
	exitCannotRun = 126
	exitNotFound  = 127
	exitSignalled = 128
)

// exitStatus ends the program with that status and no message, as the command whose status it is has had its say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// prepareChild finds a command, and gives it the environment as it is now.
func prepareChild(cmd *cobra.Command, command []string) (*exec.Cmd, error) {
	child := exec.Command(command[0], command[1:]...)
	child.Env, child.Stdin, child.Stdout, child.Stderr = os.Environ(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, cannotRun(child, err)
	}
	return child, nil
}

func cannotRun(child *exec.Cmd, err error) error {
	_, _ = fmt.Fprintln(child.Stderr, "error:", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitStatus(exitNotFound)
	}
	return exitStatus(exitCannotRun)
}

// runChild runs a command to its end, which no signal to this process hastens: the command needs its provider in
// order to stop cleanly. It gets each signal once, since Terraform takes a second interrupt as the order to abort.
func runChild(ctx context.Context, child *exec.Cmd) error {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // As under nohup.
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	relay := placeChild(child)
	if err := child.Start(); err != nil {
		return cannotRun(child, err)
	}
	ended := make(chan error)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case s := <-signals:
			relay(s)
		case err := <-ended:
			exit, failed := errors.AsType[*exec.ExitError](err)
			if !failed {
				return err
			}
			if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return exitStatus(exitSignalled + int(status.Signal()))
			}
			return exitStatus(exit.ExitCode())
		}
	}
}
