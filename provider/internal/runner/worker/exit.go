package worker

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
)

// goTraceStatus is the status with which the Go runtime exits after it has printed a trace.
const goTraceStatus = 2

// explainExit says how a process died, from its exit status and the trace that it left, if any.
func explainExit(state *os.ProcessState, trace string) *crash.Error {
	if state == nil {
		return &crash.Error{Kind: crash.Exit, Cause: "exit status unknown"}
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		cause := fmt.Sprintf("signal %d (%s)", int(status.Signal()), status.Signal())
		if status.Signal() == syscall.SIGKILL {
			cause = "SIGKILL, which is also what the system sends when memory runs out"
		}
		return &crash.Error{Kind: crash.Killed, Cause: cause}
	}
	if trace == "" || state.ExitCode() != goTraceStatus {
		return &crash.Error{Kind: crash.Exit, Cause: fmt.Sprintf("exit status %d", state.ExitCode())}
	}
	return explainTrace(trace)
}

func explainTrace(trace string) *crash.Error {
	first, _, _ := strings.Cut(trace, "\n")
	switch {
	case strings.HasPrefix(first, "panic: "):
		return &crash.Error{Kind: crash.Panic, Cause: panicValue(trace), Frames: crash.ParseStack(trace)}
	case strings.HasPrefix(first, "SIGQUIT"):
		return &crash.Error{Kind: crash.Killed, Cause: "SIGQUIT"}
	}
	// A crash in C code is reported on goroutine 0, which is only the thread's own stack.
	if _, rest, found := strings.Cut(trace, "\ngoroutine 0 "); found {
		trace = rest
	}
	cause, _, _ := strings.Cut(strings.TrimPrefix(first, "fatal error: "), "fatal error: ")
	return &crash.Error{Kind: crash.Fatal, Cause: cause, Frames: crash.ParseStack(trace)}
}

// panicValue returns the value of the first panic, undoing the indentation that the runtime gives to its later lines.
func panicValue(trace string) string {
	lines := strings.Split(strings.TrimPrefix(trace, "panic: "), "\n")
	value := lines[0]
	for _, line := range lines[1:] {
		more, indented := strings.CutPrefix(line, "\t")
		if !indented || strings.HasPrefix(more, "panic: ") {
			break
		}
		value += "\n" + more
	}
	return strings.TrimSuffix(strings.TrimSuffix(value, " [recovered]"), " [recovered, repanicked]")
}

// hungFrames finds, in a dump of all goroutines, the oldest that serves the method, or else any method.
func hungFrames(dump, method string) []crash.Frame {
	const handler = "server.(*server)." // In terraform-plugin-go's packages tf5server and tf6server.
	for _, wanted := range []string{handler + method + "(", handler} {
		oldest, stack := math.MaxInt, ""
		for goroutine := range strings.SplitSeq(dump, "\n\n") {
			var id int
			if _, err := fmt.Sscanf(goroutine, "goroutine %d", &id); err == nil && id < oldest && strings.Contains(goroutine, wanted) {
				oldest, stack = id, goroutine
			}
		}
		if stack != "" {
			return crash.ParseStack(stack)
		}
	}
	return nil
}

// explainExec says why the system would not run path.
func explainExec(path string, err error) string {
	info, statErr := os.Stat(path)
	switch {
	case errors.Is(statErr, fs.ErrNotExist):
		return "there is no such file"
	case statErr != nil:
		return statErr.Error()
	case info.IsDir():
		return "it is a folder, not a provider binary"
	case errors.Is(err, fs.ErrPermission):
		return fmt.Sprintf("permission denied: its mode is %s, and its file system must allow execution", info.Mode())
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Sprintf("it is not a program for %s/%s", runtime.GOOS, runtime.GOARCH)
	case errors.Is(err, fs.ErrNotExist):
		return "its interpreter, its dynamic loader or its working directory is missing"
	}
	return err.Error()
}
