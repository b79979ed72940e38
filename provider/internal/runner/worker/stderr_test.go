package worker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
)

// captured feeds text to a capture in small pieces, as a pipe may.
func captured(text string) (trace, lastWords string) {
	var c capture
	w := lineWriter{each: c.add}
	for ; text != ""; text = text[min(7, len(text)):] {
		_, _ = w.Write([]byte(text[:min(7, len(text))]))
	}
	w.flush()
	return c.result()
}

const guiltyGoroutine = "\ngoroutine 9 [running]:\nmain.guilty(0x1)\n\t/src/main.go:12 +0x1\n"

func TestTracesThatAreHardToProvoke(t *testing.T) {
	for name, want := range map[string]struct {
		stderr string
		kind   crash.Kind
		cause  string
	}{
		"two goroutines announce one fatal error": {
			"fatal error: concurrent map writes\n" + guiltyGoroutine + "fatal error: concurrent map writes\n",
			crash.Fatal, "concurrent map writes",
		},
		"stack overflow": {
			"runtime: goroutine stack exceeds 1000000000-byte limit\nfatal error: stack overflow\n\nruntime stack:\nruntime.throw()\n\t/go/panic.go:1\n" + guiltyGoroutine,
			crash.Fatal, "stack overflow",
		},
		"crash in C": {
			"SIGSEGV: segmentation violation\nPC=0x1 m=0 sigcode=1\n\ngoroutine 0 gp=0x1 m=0 [idle]:\nruntime.idle()\n\t/go/proc.go:1\n" + guiltyGoroutine,
			crash.Fatal, "SIGSEGV: segmentation violation",
		},
		"panic raised again": {"panic: first [recovered]\n\tpanic: second\n" + guiltyGoroutine, crash.Panic, "first"},
		"log entry inside the trace": {
			"panic: one\n" + `{"@level":"debug"}` + "\n\ttwo\n" + guiltyGoroutine, crash.Panic, "one\ntwo",
		},
	} {
		t.Run(name, func(t *testing.T) {
			trace, _ := captured(want.stderr)
			frames := []crash.Frame{{Function: "main.guilty", File: "/src/main.go", Line: 12}}
			assert.Equal(t, &crash.Error{Kind: want.kind, Cause: want.cause, Frames: frames}, explainTrace(trace))
		})
	}
}

func TestCaptureIsBoundedAndKeepsTheHeadOfATrace(t *testing.T) {
	var stderr strings.Builder
	for i := range 100 {
		fmt.Fprintln(&stderr, "line", i)
	}
	head := "panic: boom\n" + guiltyGoroutine
	stderr.WriteString(head + strings.Repeat(strings.Repeat("x", 2*maxLine)+"\n", 40))

	trace, lastWords := captured(stderr.String())

	assert.True(t, strings.HasPrefix(trace, head))
	assert.LessOrEqual(t, len(trace), maxTrace+maxLine)
	assert.Equal(t, "line 95 / line 96 / line 97 / line 98 / line 99", lastWords)
}

func TestALineIsCutEvenIfItNeverEnds(t *testing.T) {
	var lengths []int
	w := lineWriter{each: func(line []byte) { lengths = append(lengths, len(line)) }}
	for range 100 {
		_, _ = w.Write(make([]byte, 10<<10))
	}
	assert.Len(t, w.pending, 64<<10)
	_, _ = w.Write([]byte("\nnext\n"))
	assert.Equal(t, []int{64 << 10, len("next")}, lengths)
}
