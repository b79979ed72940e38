//go:build !linux

package main

import "os"

// peakResident is never reached here: measure has refused.
func peakResident(*os.ProcessState) int64 { return 0 }
