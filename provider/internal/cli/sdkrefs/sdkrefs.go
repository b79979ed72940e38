// Package sdkrefs reads which plugins a project's program asks for, from the files that list its dependencies.
// It runs no program and no package manager.
package sdkrefs

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/cli/projectfile"
)

// repository is in the address from which Bulkhead's own SDKs have Pulumi download the plugin.
const repository = "pulumi-bulkhead/bulkhead"

// Ref is a program's request for a plugin.
type Ref struct {
	Plugin string
	// Version is the version asked for. It is nil if any will do, or if it is not known.
	Version *semver.Version
	// AnyVersion is set if the program asks for no version, as one in YAML may.
	AnyVersion bool
	// Own is set for Bulkhead's own SDKs.
	Own bool
	// File is where the request was found.
	File string
}

// Find returns the project's requests for the named plugins, each once. With an error it still returns what it found.
func Find(project *projectfile.File, plugins []string) ([]Ref, error) {
	dir := project.Abs(project.Project.Main)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	var refs []Ref
	var err error
	switch runtime := project.Project.Runtime; runtime.Name() {
	case "nodejs", "bun":
		refs, err = nodeRefs(dir)
	case "python":
		virtualenv, _ := runtime.Options()["virtualenv"].(string)
		if virtualenv != "" {
			virtualenv = project.Abs(virtualenv)
		}
		refs, err = pythonRefs(dir, virtualenv, plugins)
	case "go":
		refs, err = goRefs(dir)
	case "yaml":
		refs, err = yamlRefs(dir)
	}
	refs = slices.DeleteFunc(withPackages(refs, project), func(r Ref) bool { return !slices.Contains(plugins, r.Plugin) })
	slices.SortStableFunc(refs, func(a, b Ref) int { return cmp.Compare(a.key(), b.key()) })
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.key() == b.key() }), err
}

func (r Ref) key() string {
	switch {
	case r.Version != nil:
		return r.Plugin + " " + r.Version.String()
	case r.Own:
		return r.Plugin + " own"
	}
	return r.Plugin
}

// withPackages adds those of the project file's `packages` that nothing asks for yet, as their SDK is still to be
// generated. It is the SDK that carries the version, so they change no request.
func withPackages(refs []Ref, project *projectfile.File) []Ref {
	for _, spec := range project.Project.GetPackageSpecs() {
		name, version, _ := strings.Cut(spec.Source, "@")
		declared := pluginJSON{Name: name, Version: cmp.Or(spec.Version, version), Server: spec.PluginDownloadURL}
		if !slices.ContainsFunc(refs, func(r Ref) bool { return r.Plugin == name }) {
			refs = append(refs, declared.ref(project.Path))
		}
	}
	return refs
}

// pluginJSON is how an SDK names its plugin: the file pulumi-plugin.json, or the key `pulumi` of package.json.
type pluginJSON struct {
	Resource              bool
	Name, Version, Server string
}

func (p pluginJSON) ref(file string) Ref {
	return Ref{
		Plugin: p.Name, Version: exactVersion(p.Version), AnyVersion: p.Version == "",
		Own: strings.Contains(p.Server, repository), File: file,
	}
}

// exactVersion returns nil for a range, a path or a tag.
func exactVersion(text string) *semver.Version {
	if version, err := semver.Parse(strings.TrimLeft(text, "=v")); err == nil {
		return &version
	}
	return nil
}

// upwards yields a folder and those above it.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}

// nearest returns the path of a file in dir or above it, or "".
func nearest(dir, name string) string {
	for dir := range upwards(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// read gives a file's text to parse, unless there is no such file. A byte order mark chooses the encoding.
func read(path string, parse func(text []byte) error) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err == nil {
		err = parse(text)
	}
	if err != nil {
		return projectfile.Unreadable(path, err)
	}
	return nil
}
