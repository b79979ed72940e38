package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// files maps slash-separated paths to contents.
type files = map[string][]byte

// output is what a run generates, with paths relative to the repository's root.
type output struct {
	files files
	// owned lists the folders that hold generated files and nothing else.
	owned []string
}

// own puts contents in dir, in place of all that is there.
func (o *output) own(dir string, contents files) {
	o.owned = append(o.owned, dir)
	o.add(dir, contents)
}

// add puts contents in dir, beside what is there.
func (o *output) add(dir string, contents files) {
	for name, data := range contents {
		o.files[path.Join(dir, filepath.ToSlash(name))] = data
	}
}

// stale lists the files under root that are missing, different or left over.
func (o *output) stale(root string) ([]string, error) {
	var stale []string
	disk := os.DirFS(root)
	for name, want := range o.files {
		got, err := fs.ReadFile(disk, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err != nil || !current(name, got, want) {
			stale = append(stale, name)
		}
	}
	for _, dir := range o.owned {
		err := fs.WalkDir(disk, dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.Name() == "__pycache__" {
				return fs.SkipDir
			}
			if _, generated := o.files[name]; !generated && !entry.IsDir() {
				stale = append(stale, name)
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	slices.Sort(stale)
	return slices.Compact(stale), nil
}

// current reports whether a file needs no change. A go.sum may hold more than is wanted, as Pulumi's Go host adds to it
// whenever it runs a program.
func current(name string, got, want []byte) bool {
	if path.Base(name) != "go.sum" {
		return bytes.Equal(got, want)
	}
	for line := range bytes.Lines(want) {
		if !bytes.Contains(got, line) {
			return false
		}
	}
	return true
}

// mend writes one stale file, or removes it if it is left over.
func (o *output) mend(root, name string) error {
	file := filepath.Join(root, filepath.FromSlash(name))
	data, generated := o.files[name]
	if !generated {
		return os.Remove(file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}
