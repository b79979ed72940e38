package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/home"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/reattach"
)

// statusLimit is how long a server may take to give its status.
const statusLimit = 10 * time.Second

const refusedOnWindows = syscall.Errno(10061) // WSAECONNREFUSED

// record is the file by which a running server can be found.
type record struct {
	Format int    `json:"format"`
	Socket string `json:"socket"`
}

func recordDir() (string, error) {
	dir, err := home.Dir()
	return filepath.Join(dir, "servers"), err
}

// list records a server that is listening, until unlist is called.
func list(socket string) (unlist func(), err error) {
	dir, err := recordDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, filepath.Base(filepath.Dir(socket))+".json")
	text, _ := json.Marshal(record{Format: 1, Socket: socket}) // It holds only a number and a string.
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record the server (%w): set %s to a folder that can be written", err, home.Variable)
	}
	return func() { _ = os.Remove(path) }, nil
}

// Running returns the status of each server that is recorded in Bulkhead's home or listed in also, oldest first. It
// removes the records of servers that were killed. The error is about those that exist and did not answer.
func Running(ctx context.Context, also reattach.Providers) ([]Status, error) {
	dir, err := recordDir()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	records := map[string]string{} // From a socket to its record, if it has one.
	for _, server := range also {
		if server.Addr.Network == "unix" {
			records[server.Addr.String] = ""
		}
	}
	for _, entry := range entries {
		var r record
		path := filepath.Join(dir, entry.Name())
		if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &r) == nil && r.Socket != "" {
			records[r.Socket] = path
		}
	}

	var found []Status
	var problems []error
	for socket, path := range records {
		switch one, err := askStatus(ctx, reattach.Addr{Network: "unix", String: socket}); {
		case err == nil:
			found = append(found, one)
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, refusedOnWindows):
			_ = os.Remove(path)
		case status.Code(err) != codes.Unimplemented: // Else it is a provider's own server.
			problems = append(problems, fmt.Errorf("the server at %s does not answer: %w", socket, err))
		}
	}
	slices.SortFunc(found, func(a, b Status) int { return a.Started.Compare(b.Started) })
	return found, errors.Join(problems...)
}

func askStatus(ctx context.Context, addr reattach.Addr) (found Status, err error) {
	ctx, cancel := context.WithTimeout(ctx, statusLimit)
	defer cancel()
	conn, err := reattach.Connect(ctx, addr)
	if err != nil {
		return found, err
	}
	defer func() { _ = conn.Close() }()
	if err = reattach.Ask(ctx, conn, reattach.StatusMethod, &found); err == nil {
		found.Connections-- // This one.
	}
	return found, err
}
