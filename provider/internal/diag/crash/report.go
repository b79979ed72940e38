package crash

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

// ReportsKept is how many reports a folder holds. Writing one more removes the oldest.
const ReportsKept = 100

// valueFree matches the causes that the Go runtime and the operating system write, which quote no data.
var valueFree = regexp.MustCompile(`^(panic: |fatal error: )?(runtime error: |interface conversion: |assignment to entry in nil map|` +
	`(close of|send on) (nil|closed) channel|concurrent map |stack overflow|all goroutines are asleep|out of memory|` +
	`sync: |exit status \d+$|signal: [a-z ]+$)`)

// WriteReport writes the stack into a new file in dir, which only its owner can read, and returns its path.
//
// There is no telling which values a user holds secret, so the report has none at all: no arguments, no output of
// the provider, and a cause only where the runtime or Bulkhead wrote it.
func (e *Error) WriteReport(dir, operation, typeName string) (string, error) {
	cause, _, _ := strings.Cut(e.Cause, "\n")
	if e.Kind != Killed && e.Kind != Hang && !valueFree.MatchString(cause) {
		cause = "withheld, as it may quote a value"
	}
	now := time.Now().UTC()
	var b strings.Builder
	fmt.Fprintf(&b, "Bulkhead %s crash report (%s/%s)\n\n", version.Version, runtime.GOOS, runtime.GOARCH)
	fmt.Fprintf(&b, "time:      %s\noperation: %s\ntype:      %s\nkind:      %s\ncause:     %s\n\n",
		now.Format(time.RFC3339), operation, typeName, e.Kind, cause)
	for _, frame := range e.Frames {
		fmt.Fprintf(&b, "%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "crash-"+now.Format("20060102T150405.000000")+"-*.txt")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(b.String())
	prune(dir)
	return file.Name(), errors.Join(err, file.Close())
}

// prune is best effort: another process may be pruning too.
func prune(dir string) {
	entries, _ := os.ReadDir(dir) // Sorted by name, and so by time.
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), "crash-") })
	for _, entry := range entries[:max(0, len(entries)-ReportsKept)] {
		_ = os.Remove(filepath.Join(dir, entry.Name()))
	}
}
