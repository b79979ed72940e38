// Package testenv finds what tests need outside their own process: the repository, the tools that `make tools`
// installs and the binaries that `make build` links.
//
// A missing tool or binary fails the test under CI=true and skips it otherwise, so that a plain `go test` works on
// a fresh clone and CI cannot pass by skipping. Under -short, which is `make check`, every test that asks for one
// is skipped.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the repository's root.
func Root(t testing.TB) string {
	t.Helper()
	if root == "" {
		t.Fatal("cannot find the repository: no go.mod above the test's working directory")
	}
	return root
}

// root is found at start-up, as a test may change its working directory later.
var root = findRoot()

func findRoot() string {
	dir, err := os.Getwd()
	if err != nil {
		return ""
	}
	for !exists(filepath.Join(dir, "go.mod")) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}

// Tool returns the absolute path of .tools/bin/<name>, or else of <name> on PATH.
// Upstream providers are tools too, as in "terraform-provider-google".
func Tool(t testing.TB, name string) string {
	t.Helper()
	skipIfShort(t)
	if path := filepath.Join(Root(t), ".tools", "bin", executable(name)); exists(path) {
		return path
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name, "make tools")
	}
	return path
}

// ToolDir returns the absolute path of .tools/<rel>, such as "node_modules" or "venv".
func ToolDir(t testing.TB, rel string) string {
	t.Helper()
	skipIfShort(t)
	path := filepath.Join(Root(t), ".tools", filepath.FromSlash(rel))
	if !exists(path) {
		Missing(t, ".tools/"+rel, "make tools")
	}
	return path
}

// Bin returns the absolute path of bin/<name>.
func Bin(t testing.TB, name string) string {
	t.Helper()
	skipIfShort(t)
	path := filepath.Join(Root(t), "bin", executable(name))
	if !exists(path) {
		Missing(t, "bin/"+name, "make build test-binaries")
	}
	return path
}

// Shared returns the absolute path of a reference file that is kept beside the repository, in ../shared.
// A clone has no such folder, so the test is skipped without it, under CI too. Use it only for an extra check of what
// another test proves.
func Shared(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(Root(t)), "shared", filepath.FromSlash(rel))
	if !exists(path) {
		t.Skip("skipped: an extra check against recordings in ../shared, which a clone does not have")
	}
	return path
}

// Missing ends a test that lacks something which the command remedy provides.
func Missing(t testing.TB, what, remedy string) {
	t.Helper()
	skipIfShort(t)
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing: run `%s`", what, remedy)
	}
	t.Skipf("skipped: %s is missing: run `%s`", what, remedy)
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped: -short leaves out the tests that need a tool or a built binary")
	}
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
