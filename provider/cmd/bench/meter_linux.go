package main

import (
	"os"
	"syscall"
)

func peakResident(ended *os.ProcessState) int64 {
	return ended.SysUsage().(*syscall.Rusage).Maxrss << 10
}
