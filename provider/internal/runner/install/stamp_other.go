//go:build !unix

package install

import (
	"fmt"
	"os"
	"time"
)

// stampOf returns a text that differs after an ordinary write to the file, and the time of the last one.
func stampOf(path string) (string, time.Time, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", time.Time{}, err
	}
	return fmt.Sprintf("%d %d", info.Size(), info.ModTime().UnixNano()), info.ModTime(), nil
}
