package pulumitest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// commandLimit ends a hung command while the test can still show its output.
	commandLimit = 15 * time.Minute
	// graceLimit is how long an interrupted CLI has to stop its plugins.
	graceLimit = 30 * time.Second
)

// Result is a finished command.
type Result struct {
	// Output is stdout and stderr together, as a user would see them.
	Output string
	Stdout string
	// ExitCode is -1 if a signal ended the CLI.
	ExitCode int
}

// Diagnostics is the part of the output under "Diagnostics:", or "". When not on a terminal, the CLI also prints
// the first line of each message as it happens, so this is the place to count messages.
func (r Result) Diagnostics() string {
	_, rest, _ := strings.Cut(r.Output, "\nDiagnostics:\n")
	var section strings.Builder
	for line := range strings.Lines(rest) {
		if line != "\n" && line[0] != ' ' {
			break
		}
		section.WriteString(line)
	}
	return strings.TrimRight(section.String(), "\n")
}

// Preview runs `pulumi preview`, which must succeed.
func (s *Stack) Preview(args ...string) Result { s.t.Helper(); return s.Run("preview", args...) }

// Up runs `pulumi up --skip-preview`, which must succeed.
func (s *Stack) Up(args ...string) Result { s.t.Helper(); return s.Run("up", args...) }

// Refresh runs `pulumi refresh --skip-preview`, which must succeed.
func (s *Stack) Refresh(args ...string) Result { s.t.Helper(); return s.Run("refresh", args...) }

// Destroy runs `pulumi destroy --skip-preview`, which must succeed.
func (s *Stack) Destroy(args ...string) Result { s.t.Helper(); return s.Run("destroy", args...) }

// Import runs `pulumi import`, which must succeed. The resource is left unprotected, and no code is generated.
func (s *Stack) Import(token, name, id string, args ...string) Result {
	s.t.Helper()
	return s.Run("import", slices.Concat([]string{token, name, id}, args)...)
}

// NoChanges runs a preview, which must succeed and find nothing to do.
func (s *Stack) NoChanges(args ...string) Result {
	s.t.Helper()
	return s.Preview(append([]string{"--expect-no-changes", "--diff"}, args...)...)
}

// Run runs a command that must succeed.
func (s *Stack) Run(command string, args ...string) Result {
	s.t.Helper()
	r := s.Try(command, args...)
	if r.ExitCode != 0 {
		s.t.Fatalf("pulumi %s exited with %d:\n%s", command, r.ExitCode, r.Output)
	}
	return r
}

// Fail runs a command that must fail.
func (s *Stack) Fail(command string, args ...string) Result {
	s.t.Helper()
	r := s.Try(command, args...)
	if r.ExitCode == 0 {
		s.t.Fatalf("pulumi %s succeeded, but should have failed:\n%s", command, r.Output)
	}
	return r
}

// Try runs a command that may succeed or fail.
func (s *Stack) Try(command string, args ...string) Result {
	s.t.Helper()
	return s.Start(command, args...).Wait()
}

// defaultFlags come before the caller's, so that "--skip-preview=false" gives back the preview that they skip.
var defaultFlags = map[string][]string{
	"up":      {"--yes", "--skip-preview"},
	"refresh": {"--yes", "--skip-preview"},
	"destroy": {"--yes", "--skip-preview"},
	"import":  {"--yes", "--skip-preview", "--protect=false", "--generate-code=false"},
}

// Command is a running CLI.
type Command struct {
	// Process is the CLI itself. Signal it with os.Interrupt for Ctrl-C.
	Process *os.Process
	// Done is closed once the CLI has ended.
	Done <-chan struct{}

	stack          *Stack
	cmd            *exec.Cmd
	err            error
	output, stdout lockedBuffer
}

// Start starts a command. One that still runs when the test ends is interrupted, and then killed.
func (s *Stack) Start(command string, args ...string) *Command {
	s.t.Helper()
	s.enrol(command)
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	cmd := exec.CommandContext(ctx, s.pulumi,
		slices.Concat([]string{"--non-interactive", "--color=never", command}, defaultFlags[command], args)...)
	done := make(chan struct{})
	c := &Command{Done: done, stack: s, cmd: cmd}
	cmd.Dir, cmd.Env = s.Dir, s.Environ()
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&c.output, &c.stdout), &c.output
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, graceLimit
	if err := cmd.Start(); err != nil {
		cancel()
		s.t.Fatal(err)
	}
	c.Process = cmd.Process
	go func() {
		defer close(done)
		c.err = errors.Join(cmd.Wait(), ctx.Err())
	}()
	s.t.Cleanup(func() { cancel(); <-done })
	return c
}

// Output is what the command has printed so far.
func (c *Command) Output() string { return c.output.String() }

// Interrupt does what Ctrl-C does: the first asks the CLI to finish the steps in flight, and the second to stop now.
func (c *Command) Interrupt() {
	c.stack.t.Helper()
	require.NoError(c.stack.t, c.Process.Signal(os.Interrupt))
}

// Wait waits for the command to end, in success or failure.
func (c *Command) Wait() Result {
	c.stack.t.Helper()
	<-c.Done
	if errors.Is(c.err, context.DeadlineExceeded) {
		c.stack.t.Fatalf("%v did not end within %v:\n%s", c.cmd.Args, commandLimit, c.Output())
	}
	return Result{Output: c.Output(), Stdout: c.stdout.String(), ExitCode: c.cmd.ProcessState.ExitCode()}
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
