package crash

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Frame is one call in a stack.
type Frame struct {
	Function string
	File     string
	Line     int
}

// String is the short form for a message, such as "provider.readTopic (topic.go:692)".
func (f Frame) String() string {
	return fmt.Sprintf("%s (%s:%d)", path.Base(f.Function), path.Base(f.File), f.Line)
}

var (
	goroutineLine = regexp.MustCompile(`^goroutine \d+ .*:$`)
	callLine      = regexp.MustCompile(`^(?:created by (\S+)(?: in goroutine \d+)?|(\S+)\(.*\))$`)
	placeLine     = regexp.MustCompile(`^\t(.+):(\d+)(?: .*)?$`)
)

// ParseStack reads the first goroutine of a Go traceback, leaving out arguments. Where a panic was recovered or
// raised again, the frames start at the original panic.
func ParseStack(trace string) []Frame {
	var frames []Frame
	var function string
	started := false
	for line := range strings.Lines(trace) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case !started:
			started = goroutineLine.MatchString(line)
		case line == "":
			return frames
		case callLine.MatchString(line):
			m := callLine.FindStringSubmatch(line)
			function = m[1] + m[2]
		case function == "panic":
			frames, function = nil, ""
		case function != "" && placeLine.MatchString(line):
			m := placeLine.FindStringSubmatch(line)
			number, _ := strconv.Atoi(m[2])
			frames, function = append(frames, Frame{Function: function, File: m[1], Line: number}), ""
		}
	}
	return frames
}
