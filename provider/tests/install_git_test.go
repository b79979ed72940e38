package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

const installedModule = "github.com/pulumi-bulkhead/bulkhead"

func TestInstallFromGit(t *testing.T) {
	t.Parallel()
	url, commit := commitWorkingTree(t)
	bin := t.TempDir()
	// Git may fetch from files only, and Go takes every other module from its cache.
	env := []string{
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url." + url + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + installedModule,
		"GOPRIVATE=" + installedModule, "GOPROXY=off", "GOSUMDB=off", "CGO_ENABLED=0", "GOBIN=" + bin,
	}
	shell := installShell{t: t, dir: t.TempDir(), env: env}
	cache := shell.run("go", "env", "GOMODCACHE")
	t.Cleanup(func() { forgetCommit(t, cache, commit) })

	shell.run("go", "install", "-ldflags=-s -w", installedModule+"/provider/cmd/bulkhead@"+commit)
	plugin := filepath.Join(bin, "bulkhead")

	t.Run("go", func(t *testing.T) {
		shell := installShell{t: t, dir: t.TempDir(), env: env}
		require.NoError(t, os.CopyFS(shell.dir, os.DirFS(filepath.Join(testenv.Root(t), ordersPrograms, "go"))))
		shell.run("go", "mod", "init", "example.com/orders")
		shell.run("go", "get", installedModule+"/sdk/go/confluentcloud@"+commit, ".")

		s := newInstalledStack(t, pulumitest.Options{Dir: shell.dir})
		s.Run("plugin", "install", "resource", "confluentcloud", version.Version, "--file", plugin)
		s.refuseThenDeploy(t)
	})
	t.Run("python", func(t *testing.T) {
		shell := installShell{t: t, dir: t.TempDir(), env: env}
		deployFromPip(shell, "git+"+url+"#subdirectory=sdk/python/confluentcloud", plugin)
	})
}

// commitWorkingTree makes a repository whose one commit holds the checkout as it is now, committed or not.
func commitWorkingTree(t *testing.T) (url, commit string) {
	t.Helper()
	git, repository := testenv.Tool(t, "git"), filepath.Join(t.TempDir(), "bulkhead.git")
	shell := installShell{t: t, dir: testenv.Root(t), env: []string{
		"GIT_DIR=" + repository, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	}}
	shell.run(git, "init", "--bare", "--initial-branch=main")
	shell.run(git, "--work-tree=.", "add", "--all")
	shell.run(git, "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", repository)
	return "file://" + filepath.ToSlash(repository), shell.run(git, "rev-parse", "HEAD")
}

// forgetCommit removes the test's own versions from Go's module cache. A private cache would spare that, but Go would
// then compile every dependency again.
func forgetCommit(t *testing.T, cache, commit string) {
	suffix := "*-" + commit[:12] + "*"
	for _, module := range []string{installedModule, installedModule + "/sdk/go/confluentcloud"} {
		for _, pattern := range []string{module + "@" + suffix, "cache/download/" + module + "/@v/" + suffix} {
			paths, err := filepath.Glob(filepath.Join(cache, pattern))
			require.NoError(t, err)
			for _, path := range paths {
				require.NoError(t, filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
					if err != nil || !entry.IsDir() {
						return err
					}
					return os.Chmod(name, 0o700) // Go leaves its folders read-only
				}))
				require.NoError(t, os.RemoveAll(path))
			}
		}
	}
}
