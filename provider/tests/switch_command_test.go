package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

// rivalStack is a project on the published SDK, whose plugin is installed in the cache. That plugin is a stand-in,
// which only says that it was started.
type rivalStack struct {
	*pulumitest.Stack
	t *testing.T
	// rival is the stand-in's folder, and path is a PATH with no plugin on it.
	rival, path string
}

func newRivalStack(t *testing.T) rivalStack {
	modules := testenv.ToolDir(t, "node_modules")
	s := rivalStack{t: t, Stack: pulumitest.New(t, pulumitest.Options{
		Sandbox: pulumitest.Sandbox(t, sandbox.Faults{}), Plugins: []string{}, NodeModules: modules,
		JS: `new (require("@pulumi/confluentcloud").ServiceAccount)("app", {});`,
	})}
	s.WriteFile("package.json", `{"main": "index.js", "dependencies": {"@pulumi/confluentcloud": "^2.0.0"}}`)
	s.path = pathWithoutPlugin(s.Stack)
	s.SetEnv("PATH", s.path)

	text, err := os.ReadFile(filepath.Join(modules, "@pulumi", "confluentcloud", "package.json"))
	require.NoError(t, err)
	var sdk struct{ Version string }
	require.NoError(t, json.Unmarshal(text, &sdk))
	s.rival = filepath.Join(s.PulumiHome, "plugins", "resource-confluentcloud-v"+sdk.Version)
	require.NoError(t, os.MkdirAll(s.rival, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(s.rival, "pulumi-resource-confluentcloud"),
		[]byte("#!/bin/sh\n: > started\nexit 1\n"), 0o700))
	return s
}

func (s rivalStack) bulkhead(args ...string) (stdout string, err error) {
	cmd := exec.CommandContext(s.t.Context(), testenv.Bin(s.t, "bulkhead"), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.Dir, s.Environ(), s.t.Output()
	out, err := cmd.Output()
	return string(out), err
}

// want checks both which plugin Pulumi starts, and which the doctor says that it will.
func (s rivalStack) want(runs, source string) {
	s.t.Helper()
	preview, mark := s.Try("preview"), filepath.Join(s.Dir, "started")
	require.Equal(s.t, runs == "other", os.Remove(mark) == nil, "the stand-in was started\n%s", preview.Output)
	require.Equal(s.t, runs == "bulkhead", strings.Contains(preview.Output, "confluent: using"), preview.Output)

	out, err := s.bulkhead("doctor", "--json")
	require.Equal(s.t, runs == "bulkhead", err == nil, out)
	type plugin struct{ Runs, Source string }
	var report struct{ Packages []struct{ Plugins []plugin } }
	require.NoError(s.t, json.Unmarshal([]byte(out), &report))
	require.Len(s.t, report.Packages, 1)
	require.Equal(s.t, []plugin{{runs, source}}, report.Packages[0].Plugins)
}

func TestInstallingThePluginIsNoSwitch(t *testing.T) {
	t.Parallel()
	s := newRivalStack(t)
	s.Run("plugin", "install", "resource", "confluentcloud", version.Version, "--file", testenv.Bin(t, "bulkhead"))
	out, err := s.bulkhead("doctor", "confluentcloud")
	require.Error(t, err, out)
	diagtest.Want(t, out, "BH3205", s.rival, "bulkhead switch")
	s.want("other", "cache")

	const project = "# Ours\r\nname: test\r\nruntime: {name: nodejs, options: {typescript: false}}"
	file := s.WriteFile("Pulumi.yaml", project)
	_, err = s.bulkhead("switch")
	require.NoError(t, err)
	s.want("bulkhead", "project")

	_, err = s.bulkhead("switch", "--back")
	require.NoError(t, err)
	s.want("other", "cache")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, project, string(text))
}

func TestDoctorSearchesInPulumisOrder(t *testing.T) {
	t.Parallel()
	s, bin := newRivalStack(t), filepath.Dir(testenv.Bin(t, "pulumi-resource-confluentcloud"))
	s.SetEnv("PATH", bin+string(os.PathListSeparator)+s.path)
	s.want("bulkhead", "path")
	s.SetEnv("PULUMI_IGNORE_AMBIENT_PLUGINS", "true")
	s.want("other", "cache")

	s.SetEnv("PULUMI_IGNORE_AMBIENT_PLUGINS", "")
	s.SetEnv("PATH", s.rival+string(os.PathListSeparator)+s.path)
	s.WriteFile("Pulumi.yaml", fmt.Sprintf(`
name: test
runtime: {name: nodejs, options: {typescript: false}}
plugins: {providers: [{name: confluentcloud, path: %q, version: %s}]}
`, bin, version.Version))
	s.want("other", "path")

	odd := filepath.Join(t.TempDir(), `a: "b" #c ${d} é}`)
	require.NoError(t, os.Symlink(bin, odd))
	_, err := s.bulkhead("switch", "--path", odd)
	require.NoError(t, err)
	s.want("bulkhead", "project")
}
