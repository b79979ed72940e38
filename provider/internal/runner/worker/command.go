package worker

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/hashicorp/go-plugin/runner"
)

// pipeDelay is how long output is still read after an exit, where a descendant holds the pipes open.
const pipeDelay = 2 * time.Second

// command runs a child on go-plugin's behalf. Unlike go-plugin's own runner, it ties the child's life to ours and
// keeps its exit status.
type command struct {
	cmd    *exec.Cmd
	stdout *os.File
	stderr *lineWriter

	socket    string // The path that the child announced, if any.
	endStderr io.Closer
	startErr  error
	exited    chan struct{} // Closed once the child is gone and its standard error has been read.
}

var _ runner.Runner = (*command)(nil)

func (c *command) Start(context.Context) error {
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		c.startErr = err
		close(c.exited)
		return err
	}
	c.stdout = stdout
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.WaitDelay, c.cmd.SysProcAttr = childEnd, c.stderr, pipeDelay, childAttributes()

	started := make(chan error)
	go func() {
		// Linux signals a child when the thread that started it ends, so this one is kept for the child's life.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(c.exited)

		err := c.cmd.Start()
		_ = childEnd.Close()
		started <- err
		if err != nil {
			_ = stdout.Close()
			return
		}
		untie := tie(c.cmd.Process)
		_ = c.cmd.Wait() // The outcome is in ProcessState.
		untie()
		c.stderr.flush()
		time.AfterFunc(pipeDelay, func() { _ = stdout.Close() })
	}()
	c.startErr = <-started
	return c.startErr
}

func (c *command) Wait(context.Context) error {
	<-c.exited
	return c.stdout.Close()
}

func (c *command) Kill(context.Context) error {
	if c.cmd.Process == nil {
		return nil
	}
	return c.cmd.Process.Kill()
}

func (c *command) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

func (c *command) pid() int {
	if c.cmd.Process == nil {
		return 0
	}
	return c.cmd.Process.Pid
}

// ID is never empty, since go-plugin would then leave the socket's folder behind.
func (c *command) ID() string                      { return strconv.Itoa(c.pid()) }
func (c *command) Name() string                    { return c.cmd.Path }
func (c *command) Diagnose(context.Context) string { return "" }

// Stderr is empty, as we read the real one ourselves. It ends only once go-plugin has come to Stdout: were it to end
// sooner, go-plugin would take both for drained.
func (c *command) Stderr() io.ReadCloser {
	empty, end := io.Pipe()
	c.endStderr = end
	return empty
}

func (c *command) Stdout() io.ReadCloser {
	_ = c.endStderr.Close()
	return c.stdout
}

// PluginToHost notes the address, which go-plugin does not tell if the rest of the handshake is wrong.
func (c *command) PluginToHost(network, address string) (string, string, error) {
	if network == "unix" {
		c.socket = address
	}
	return network, address, nil
}

// removeSocket removes the socket that the child announced, which need not be in the folder that it was given.
func (c *command) removeSocket() {
	if info, err := os.Lstat(c.socket); err == nil && info.Mode().Type() == os.ModeSocket {
		_ = os.Remove(c.socket)
	}
}

func (c *command) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
