package worker

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	// systemTempDir is used where TMPDIR is unset or cannot be used.
	systemTempDir = "/tmp"
	// maxSocketFolder is what a socket's path, of about 100 bytes, leaves after go-plugin's own names.
	maxSocketFolder = 60
)

// tempDir is a worker's temporary folder. It must be able to hold the worker's socket, because a provider built on an
// old go-plugin listens there, wherever it is asked to.
type tempDir struct {
	path    string
	release func() // Call it once the worker is gone.
}

// openTempDir returns the folder that env names, under another path if its own will not do, or else the system's.
func openTempDir(env []string) (tempDir, error) {
	if runtime.GOOS == "windows" { // There a worker listens on loopback.
		return tempDir{os.TempDir(), func() {}}, nil
	}
	var wanted string
	for _, entry := range env {
		if value, found := strings.CutPrefix(entry, "TMPDIR="); found {
			wanted = value
		}
	}
	// The worker may have another working directory than ours.
	if dir, err := filepath.Abs(cmp.Or(wanted, systemTempDir)); err == nil {
		temp := tempDir{dir, func() {}}
		if !suitsSocket(dir) {
			temp = alias(dir)
		}
		if trySocket(temp.path) == nil {
			return temp, nil
		}
		temp.release()
	}
	if err := trySocket(systemTempDir); err != nil {
		return tempDir{}, fmt.Errorf("set TMPDIR to a folder in which it can make a socket: %w", err)
	}
	return tempDir{systemTempDir, func() {}}, nil
}

// variable is the entry that gives a worker the folder.
func (t tempDir) variable() string {
	if runtime.GOOS == "windows" {
		return "TMP=" + t.path
	}
	return "TMPDIR=" + t.path
}

// SocketParent returns the absolute path of a folder in which to make a private folder for a socket: this process's
// temporary folder if that will do, and else the system's.
func SocketParent() string {
	dir, err := filepath.Abs(os.TempDir())
	if runtime.GOOS == "windows" || err == nil && suitsSocket(dir) && trySocket(dir) == nil {
		return dir
	}
	return systemTempDir
}

// suitsSocket reports whether a path is short enough, and free of what parts the fields of the plugin handshake.
func suitsSocket(dir string) bool {
	return len(dir) <= maxSocketFolder && !strings.ContainsAny(dir, "|\n")
}

// trySocket fails for a folder that is missing or unwritable, or whose file system has no sockets.
func trySocket(dir string) error {
	listener, err := net.Listen("unix", filepath.Join(dir, "bulkhead-"+rand.Text()))
	if err != nil {
		return err
	}
	return listener.Close() // This removes the socket.
}

// alias gives dir a short path, which leads nowhere if dir cannot be given one.
func alias(dir string) tempDir {
	// Linux has a path for each file that we hold open, which unlike a link goes with us even if we are killed.
	if file, err := os.Open(dir); err == nil {
		path := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
		opened, _ := file.Stat()
		if found, err := os.Stat(path); err == nil && os.SameFile(opened, found) {
			return tempDir{path, func() { _ = file.Close() }}
		}
		_ = file.Close()
	}
	link := filepath.Join(systemTempDir, "bulkhead-"+rand.Text())
	_ = os.Symlink(dir, link)
	return tempDir{link, func() { _ = os.Remove(link) }}
}
