package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// table is a benchmark's result. Its first row is the heading.
type table [][]string

// String renders Markdown.
func (t table) String() string {
	var text strings.Builder
	for i, row := range t {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			text.WriteString("|" + strings.Repeat(" --- |", len(row)) + "\n")
		}
	}
	return text.String()
}

// median returns the middle of one figure over several runs, or the higher of the middle two.
func median[Run any, Figure cmp.Ordered](runs []Run, figure func(Run) Figure) Figure {
	figures := make([]Figure, len(runs))
	for i, run := range runs {
		figures[i] = figure(run)
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

func fineSeconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func mebibytes(bytes int64) string { return fmt.Sprintf("%d MiB", (bytes+1<<19)>>20) }

func percent[N ~int64](part, whole N) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole))
}
