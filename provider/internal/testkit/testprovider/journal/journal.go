// Package journal records what reaches the processes of the test provider, for tests to read.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
)

// Variable names the file that the test provider keeps its journal in. Without it, none is kept.
const Variable = "FAULTY_JOURNAL"

// Entry is the beginning or the end of one call.
type Entry struct {
	PID, ParentPID int
	// Operation is "create", "read", "update", "delete" or "stop".
	Operation string
	// Name is the topic's name, the ACL's resource name or the display name.
	Name string `json:",omitempty"`
	// Done marks the end of the call.
	Done bool `json:",omitempty"`
	// Private is the private state that came with the call or, at its end, that went back.
	Private string `json:",omitempty"`
}

// Append adds an entry of this process. Any number of processes may append at once.
func Append(path string, e Entry) error {
	e.PID, e.ParentPID = os.Getpid(), os.Getppid()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(e), file.Close())
}

// Read returns the entries that are complete so far, oldest first.
func Read(path string) ([]Entry, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var e Entry
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}
