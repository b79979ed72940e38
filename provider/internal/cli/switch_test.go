package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
)

const (
	projectText  = "name: shop # ours\nruntime: nodejs\n"
	publishedSDK = `{"dependencies": {"@pulumi/confluentcloud": "^2.80.0"}}`
)

// enterProject changes to a new project on the published SDK, for which Pulumi would find no plugin.
func enterProject(t *testing.T) (dir string) {
	cleanEnvironment(t)
	t.Setenv("PULUMI_HOME", t.TempDir())
	for _, name := range []string{"PATH", "PULUMI_IGNORE_AMBIENT_PLUGINS", "PULUMI_DEBUG_PROVIDERS"} {
		t.Setenv(name, "")
	}
	dir = t.TempDir()
	t.Chdir(dir)
	writeFile(t, "Pulumi.yaml", projectText)
	writeFile(t, "package.json", publishedSDK)
	return dir
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(text))
}

func cacheFolder(version string) string {
	return filepath.Join(os.Getenv("PULUMI_HOME"), "plugins", "resource-confluentcloud-v"+version)
}

// installPlugin puts a plugin that is never started into a folder. The test binary passes for Bulkhead, as it is
// built from the same module.
func installPlugin(t *testing.T, dir, name string, bulkhead bool) (path string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o700))
	path = filepath.Join(dir, "pulumi-resource-"+name)
	if !bulkhead {
		writeFile(t, path, "#!/bin/sh\n")
		return path
	}
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, path))
	return path
}

func switched(path string) string {
	return fmt.Sprintf("%splugins: {providers: [{name: confluentcloud, path: %q}]}\n", projectText, path)
}

func TestSwitchNamesAFolderThatHoldsBulkhead(t *testing.T) {
	enterProject(t)
	theirs := filepath.Dir(installPlugin(t, cacheFolder("2.82.0"), "confluentcloud", false))
	t.Setenv("PATH", theirs)
	for _, line := range []string{"switch", "switch --path " + theirs, "switch --path nowhere"} {
		stdout, stderr := runLine(t, exitFailed, line)
		diagtest.Want(t, stderr, "BH3203", "pulumi plugin install resource confluentcloud")
		assert.Empty(t, stdout)
		wantFile(t, "Pulumi.yaml", projectText)
	}

	installPlugin(t, cacheFolder("0.9.0"), "confluentcloud", true)
	installPlugin(t, cacheFolder("0.10.0"), "confluentcloud", true)
	stdout, _ := runLine(t, exitOK, "switch")
	assert.Contains(t, stdout, "pulumi preview --expect-no-changes")
	wantFile(t, "Pulumi.yaml", switched(cacheFolder("0.10.0")))

	// An entry that works is left as it is, even when a better folder appears.
	onPath := filepath.Dir(installPlugin(t, t.TempDir(), "confluentcloud", true))
	t.Setenv("PATH", onPath)
	stdout, _ = runLine(t, exitOK, "switch")
	assert.Contains(t, stdout, "already")
	wantFile(t, "Pulumi.yaml", switched(cacheFolder("0.10.0")))

	stdout, _ = runLine(t, exitOK, "switch --back")
	assert.Contains(t, stdout, "still runs Bulkhead, until "+onPath)
	runLine(t, exitOK, "switch --back")
	wantFile(t, "Pulumi.yaml", projectText)
	runLine(t, exitOK, "switch confluent")
	wantFile(t, "Pulumi.yaml", switched(onPath))
}

func TestSwitchKeepsAPathRelativeToTheProject(t *testing.T) {
	dir := enterProject(t)
	installPlugin(t, "tools", "confluentcloud", true)
	outside := filepath.Dir(installPlugin(t, t.TempDir(), "confluentcloud", true))
	require.NoError(t, os.Mkdir("src", 0o700))
	t.Chdir(filepath.Join(dir, "src"))
	for given, want := range map[string]string{
		"../tools": "tools", filepath.Join(dir, "tools"): "tools",
		outside: outside, "../../" + filepath.Base(outside): "../" + filepath.Base(outside),
	} {
		runLine(t, exitOK, "switch --path "+given)
		wantFile(t, "../Pulumi.yaml", switched(want))
	}
}

func TestSwitchLeavesAnotherEntryUnlessForced(t *testing.T) {
	enterProject(t)
	installPlugin(t, "ours", "confluentcloud", true)
	installPlugin(t, "theirs", "confluentcloud", false)
	for _, folder := range []string{"theirs", "gone"} {
		for line, want := range map[string]string{"switch --path ours": switched("ours"), "switch --back": projectText} {
			writeFile(t, "Pulumi.yaml", switched(folder))
			_, stderr := runLine(t, exitFailed, line)
			diagtest.Want(t, stderr, "BH3204", folder, "--force")
			wantFile(t, "Pulumi.yaml", switched(folder))

			stdout, _ := runLine(t, exitOK, line+" --force")
			assert.Contains(t, stdout, "removed the entry that named "+folder)
			wantFile(t, "Pulumi.yaml", want)
		}
	}

	// Pulumi would pass over this one.
	writeFile(t, "Pulumi.yaml", projectText+"plugins: {providers: [{name: confluentcloud, path: ours, version: 0.1.0}]}\n")
	runLine(t, exitOK, "switch --path ours")
	wantFile(t, "Pulumi.yaml", switched("ours"))
}

func TestSwitchChangesAllPackagesOrNone(t *testing.T) {
	enterProject(t)
	writeFile(t, "package.json", `{"dependencies": {"@pulumi/confluentcloud": "2", "@pulumi-bulkhead/kyuubi": "0"}}`)
	installPlugin(t, "bin", "confluentcloud", true)
	runLine(t, exitFailed, "switch --path bin")
	wantFile(t, "Pulumi.yaml", projectText)

	installPlugin(t, "bin", "kyuubi", true)
	runLine(t, exitOK, "switch --path bin")
	wantFile(t, "Pulumi.yaml", projectText+
		`plugins: {providers: [{name: kyuubi, path: "bin"}, {name: confluentcloud, path: "bin"}]}`+"\n")
	runLine(t, exitOK, "switch --back kyuubi")
	wantFile(t, "Pulumi.yaml", switched("bin"))
}

func TestSwitchNeedsAProjectAndAPackage(t *testing.T) {
	enterProject(t)
	runLine(t, exitUsage, "switch kafka")
	runLine(t, exitUsage, "switch --back --path bin")
	writeFile(t, "package.json", "{}")
	_, stderr := runLine(t, exitFailed, "switch")
	diagtest.Want(t, stderr, "BH3207", "bulkhead switch confluentcloud")

	t.Chdir(t.TempDir())
	_, stderr = runLine(t, exitFailed, "switch")
	diagtest.Want(t, stderr, "BH3200")
}
