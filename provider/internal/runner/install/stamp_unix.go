//go:build unix

package install

import (
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf returns a text that differs after any write to the file, and the time of the last one. It rests on the
// inode's change time, which `touch` and `cp -p` cannot set back.
func stampOf(path string) (string, time.Time, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return "", time.Time{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	stamp := fmt.Sprintf("%d %d %d %d", stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino)
	return stamp, time.Unix(stat.Ctim.Unix()), nil
}
