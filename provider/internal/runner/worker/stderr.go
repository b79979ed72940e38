package worker

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

const (
	maxLine      = 64 << 10
	maxTrace     = 1 << 20 // Room for the dump of a thousand goroutines.
	maxLastWords = 5
)

// lineWriter hands on what is written to it a line at a time, each cut to maxLine. The receiver must not keep it.
type lineWriter struct {
	each    func(line []byte)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		w.pending = append(w.pending, part[:min(len(part), maxLine-len(w.pending))]...)
		if part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.each(bytes.TrimRight(w.pending, "\r\n"))
		w.pending = w.pending[:0]
	}
}

// traceStart matches the first line that the Go runtime prints when it ends a process.
var traceStart = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: |Exception 0x)`)

// capture keeps the little of a process's standard error that explains its crash. The cause and the goroutine at fault
// come first in a trace, so it keeps the head where the usual ring buffer would keep the tail.
type capture struct {
	mu        sync.Mutex
	trace     []byte
	lastWords []string
	serving   bool
}

func (c *capture) add(line []byte) {
	if bytes.HasPrefix(line, []byte(`{"@`)) {
		return // A log entry, perhaps from another goroutine in the middle of a trace.
	}
	c.mu.Lock()
	defer c.mu.Unlock()

	// An earlier trace was of a panic that the provider recovered and printed. A fatal error is final, though
	// several goroutines may each announce it.
	starts := traceStart.Match(line) && !bytes.HasPrefix(c.trace, []byte("fatal error: "))
	switch {
	case starts:
		c.trace = append(append(c.trace[:0], line...), '\n')
	case len(c.trace) > 0:
		if len(c.trace) < maxTrace {
			c.trace = append(append(c.trace, line...), '\n')
		}
	case !c.serving && len(bytes.TrimSpace(line)) > 0:
		c.lastWords = append(c.lastWords, string(bytes.TrimSpace(line)))
		c.lastWords = c.lastWords[max(0, len(c.lastWords)-maxLastWords):]
	}
}

// startServing stops recording lines other than a trace, as from here on the process is given secrets.
func (c *capture) startServing() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serving, c.lastWords = true, nil
}

// result returns the trace, if any, and the last lines of a process that never came to serve.
func (c *capture) result() (trace, lastWords string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.trace), strings.Join(c.lastWords, " / ")
}
