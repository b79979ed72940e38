package serve

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
)

// residentSize returns the bytes that a process has in memory, or zero if there is no telling.
func residentSize(pid int) int64 {
	var size, resident int64
	switch runtime.GOOS {
	case "windows":
		return 0
	case "linux":
		pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid)) // The process may be gone.
		_, _ = fmt.Sscan(string(pages), &size, &resident)
		return resident * int64(os.Getpagesize())
	default:
		kibibytes, _ := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
		_, _ = fmt.Sscan(string(kibibytes), &resident)
		return resident << 10
	}
}
