package install

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// newMeter returns a writer that shows on w how many of total bytes have been written to it. total is negative if it
// is not known. Writing to the meter never fails.
func newMeter(w io.Writer, label string, total int64) io.WriteCloser {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && total > 0 {
		return bar{progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(w),
			progressbar.OptionSetDescription(label),
			progressbar.OptionShowBytes(true),
			progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond),
		)}
	}
	_, _ = fmt.Fprintf(w, "%s: downloading\n", label)
	return &lines{w: w, label: label, total: total}
}

type bar struct{ inner *progressbar.ProgressBar }

func (b bar) Write(p []byte) (int, error) {
	_ = b.inner.Add(len(p))
	return len(p), nil
}

// Close wipes the bar, which leaves the line to the outcome.
func (b bar) Close() error { return b.inner.Clear() }

const megabyte = 1e6

// lines is the meter for logs: one line for each quarter, or for each 25 MB of an unknown total.
type lines struct {
	w           io.Writer
	label       string
	done, total int64
}

func (l *lines) Write(p []byte) (int, error) {
	before := l.step()
	l.done += int64(len(p))
	switch {
	case l.step() == before:
	case l.total > 0:
		_, _ = fmt.Fprintf(l.w, "%s: %d%% of %.1f MB\n", l.label, 100*l.done/l.total, float64(l.total)/megabyte)
	default:
		_, _ = fmt.Fprintf(l.w, "%s: %.1f MB\n", l.label, float64(l.done)/megabyte)
	}
	return len(p), nil
}

func (l *lines) step() int64 {
	if l.total > 0 {
		return 4 * l.done / l.total
	}
	return l.done / (25 * megabyte)
}

func (l *lines) Close() error { return nil }
