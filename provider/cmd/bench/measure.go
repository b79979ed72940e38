package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	samplePeriod = 100 * time.Millisecond
	// tick is the unit of the times in /proc, on every architecture that Go runs Linux on.
	tick = 10 * time.Millisecond
)

// usage is what all the descendants of this process have used. This process itself, with any server in it, is left out.
type usage struct {
	wall time.Duration
	// cpu is user and system time as the kernel counts it, for every process that its parent has waited for.
	cpu time.Duration
	// peak is the highest sampled sum of proportional set sizes, in which a page that n processes share counts once.
	peak int64
	// private is the highest such sum without the pages of files, which the kernel can drop and processes can share.
	private int64
	// programs splits the above by executable name, cut to 15 bytes. It comes from the samples, so its CPU time lacks
	// each process's last moments.
	programs map[string]programUsage
}

type programUsage struct {
	cpu time.Duration
	// atPeak is its part of usage.peak, and peak is its own highest sum.
	atPeak, peak int64
}

// measure runs work, which must wait for every process that it starts. It needs Linux.
func measure(work func() error) (usage, error) {
	before, err := readProcess(os.Getpid())
	if err != nil {
		return usage{}, fmt.Errorf("measuring needs Linux's /proc: %w", err)
	}
	u := usage{programs: map[string]programUsage{}}
	last := map[int]process{}
	finished, sampled := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(sampled)
		for {
			select {
			case <-finished:
				return
			case <-time.After(samplePeriod):
				u.sample(last)
			}
		}
	}()

	start := time.Now()
	err = work()
	wall := time.Since(start)
	close(finished)
	<-sampled
	if err != nil {
		return usage{}, err
	}
	after, err := readProcess(os.Getpid())
	u.wall, u.cpu = wall, after.childrenCPU-before.childrenCPU
	for _, p := range last {
		program := u.programs[p.name]
		program.cpu += p.cpu
		u.programs[p.name] = program
	}
	return u, err
}

// sample takes one look at the descendants, and notes each in last.
func (u *usage) sample(last map[int]process) {
	var total, private int64
	sizes := map[string]int64{}
	for _, p := range descendants(os.Getpid()) {
		last[p.pid] = p
		size, anonymous := proportionalSize(p.pid)
		sizes[p.name] += size
		total, private = total+size, private+anonymous
	}
	u.private = max(u.private, private)
	for name, size := range sizes {
		program := u.programs[name]
		program.peak = max(program.peak, size)
		u.programs[name] = program
	}
	if total > u.peak {
		u.peak = total
		for name, program := range u.programs {
			program.atPeak = sizes[name]
			u.programs[name] = program
		}
	}
}

type process struct {
	pid, parent      int
	name             string
	cpu, childrenCPU time.Duration
}

func readProcess(pid int) (process, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return process{}, err
	}
	// The name stands in parentheses and may hold anything. The fields after it begin with the third, as proc(5) counts.
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[end+1:]))
	if open < 0 || len(fields) < 15 {
		return process{}, fmt.Errorf("cannot parse the status of process %d", pid)
	}
	field := func(number int) int {
		value, _ := strconv.Atoi(fields[number-3])
		return value
	}
	return process{
		pid: pid, parent: field(4), name: string(stat[open+1 : end]),
		cpu:         time.Duration(field(14)+field(15)) * tick,
		childrenCPU: time.Duration(field(16)+field(17)) * tick,
	}, nil
}

func descendants(root int) []process {
	children := map[int][]process{}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if p, err := readProcess(pid); err == nil { // Else it has just ended.
			children[p.parent] = append(children[p.parent], p)
		}
	}
	found := children[root]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

// proportionalSize returns a process's PSS in bytes and the part of it that no file backs, or zero if it has ended.
func proportionalSize(pid int) (all, anonymous int64) {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	field := func(name string) (kibibytes int64) {
		_, rest, _ := strings.Cut(string(rollup), "\n"+name+":")
		_, _ = fmt.Sscan(rest, &kibibytes)
		return kibibytes
	}
	return field("Pss") << 10, field("Pss_Anon") << 10
}
