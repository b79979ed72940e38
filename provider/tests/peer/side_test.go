package peer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

const (
	programs = "provider/tests/peer/testdata"
	// codeFile is where an import is told to write its code.
	codeFile = "imported.txt"
	// allAtOnce lets every step of a program be in flight, whatever the number of cores.
	allAtOnce = "--parallel=32"
)

// side is one plugin's run of a scenario.
type side struct {
	// plugin is the folder of the plugin on trial, and peer that of the peer's.
	plugin, peer string
	steps        []step

	t        *testing.T
	cloud    *sandbox.Server
	stack    *pulumitest.Stack
	project  string // Pulumi.yaml, before it names a plugin
	recorder *recorder
	state    pulumitest.State
}

// step is one command that has run.
type step struct {
	name, output string
	outcome      outcome
}

func (s *side) play(t *testing.T, scenario scenario) {
	s.t, s.cloud, s.recorder = t, pulumitest.Sandbox(t, sandbox.Faults{}), newRecorder()
	seedPlatform(s.cloud)
	if scenario.seeded {
		seedEachType(s.cloud)
	}
	for _, o := range objects(s.cloud.State()) {
		s.recorder.seeded[o.id] = true
	}

	o := projectIn(t, scenario.language)
	o.Sandbox, o.Plugins, o.Env["PROGRAM"] = s.cloud, []string{t.TempDir()}, scenario.program
	s.stack = pulumitest.New(t, o)
	project, err := os.ReadFile(filepath.Join(s.stack.Dir, "Pulumi.yaml"))
	require.NoError(t, err)
	s.project = string(project)
	s.use(s.plugin)

	s.recorder.placeholders[s.cloud.URL], s.recorder.placeholders[s.stack.Dir] = "(sandbox)", "(project)"
	s.recorder.secrets[s.cloud.CloudSecret], s.recorder.secrets[password] = "(Cloud secret)", "(password)"
	s.recorder.learn(s.cloud.State())
	scenario.play(s)
}

// projectIn sets up the project of one language. Those in Node.js and Python have the SDKs that Pulumi publishes.
func projectIn(t *testing.T, language string) pulumitest.Options {
	dir := filepath.Join(testenv.Root(t), programs, language)
	o := pulumitest.Options{Dir: dir, Env: map[string]string{
		"KAFKA_SECRET": kafkaKey.Secret, "REGISTRY_SECRET": registryKey.Secret, "PASSWORD": password,
	}}
	switch language {
	case "nodejs":
		program, err := os.ReadFile(filepath.Join(dir, "programs.js"))
		require.NoError(t, err)
		o.Dir, o.JS, o.NodeModules = "", string(program), filepath.Join(t.TempDir(), "node_modules")
		require.NoError(t, os.Mkdir(o.NodeModules, 0o700))
		published := testenv.ToolDir(t, "node_modules/@pulumi")
		require.NoError(t, os.Symlink(published, filepath.Join(o.NodeModules, "@pulumi")))
	case "python":
		o.Venv, o.Env["PYTHONPATH"] = testenv.ToolDir(t, "venv"), testenv.ToolDir(t, "published")
	case "go":
		// The program borrows the module of the examples, which has our Go SDK.
		o.Dir = t.TempDir()
		require.NoError(t, os.CopyFS(o.Dir, os.DirFS(dir)))
		for _, name := range []string{"go.mod", "go.sum"} {
			text, err := os.ReadFile(filepath.Join(testenv.Root(t), "examples", name))
			require.NoError(t, err)
			moved := strings.ReplaceAll(string(text), "=> ../", "=> "+testenv.Root(t)+"/")
			require.NoError(t, os.WriteFile(filepath.Join(o.Dir, name), []byte(moved), 0o600))
		}
	}
	return o
}

// use chooses the plugin with the one line of docs/switching.md.
func (s *side) use(folder string) {
	line := "plugins: {providers: [{name: confluentcloud, path: " + pulumitest.JSON(folder) + "}]}\n"
	s.stack.WriteFile("Pulumi.yaml", s.project+line)
}

// run records a command that the peer must succeed in, so that a broken scenario cannot pass as a draw.
func (s *side) run(name, command string, args ...string) {
	s.t.Helper()
	if result := s.try(name, command, args...); s.plugin == s.peer && result.ExitCode != 0 {
		s.t.Fatalf("%s: the scenario is broken, as the peer fails:\n%s", name, result.Output)
	}
}

// try records a command that may fail on either side.
func (s *side) try(name, command string, args ...string) pulumitest.Result {
	s.t.Helper()
	result := s.stack.Try(command, args...)
	s.record(name, result, command != "preview")
	return result
}

// interrupt records a command that gets one Ctrl-C while the replies to its writes, which have taken effect, are held.
func (s *side) interrupt(name, command string, writes int) {
	s.t.Helper()
	held := s.cloud.HoldReply(sandbox.Match{Writes: true})
	defer held.Release()
	running := s.stack.Start(command, allAtOnce)
	stuck := time.After(3 * time.Minute)
	for arrived := range writes {
		select {
		case <-held.Arrived:
		case <-stuck:
			s.t.Fatalf("%s: only %d of %d writes arrived:\n%s", name, arrived, writes, running.Output())
		case <-running.Done:
			s.t.Fatalf("%s: pulumi ended before %d writes had arrived:\n%s", name, writes, running.Output())
		}
	}
	running.Interrupt()
	// Nothing shows that a plugin has been told and has chosen to go on, so it gets some time to give up.
	select {
	case <-running.Done:
	case <-time.After(5 * time.Second):
	}
	held.Release()
	s.record(name, running.Wait(), true)
}

func (s *side) record(name string, result pulumitest.Result, stateChanged bool) {
	s.t.Helper()
	if stateChanged {
		s.state = s.stack.Export()
	}
	o := s.recorder.outcome(result, s.cloud.State(), s.state)
	if code, err := os.ReadFile(filepath.Join(s.stack.Dir, codeFile)); err == nil {
		o.Code = s.recorder.stable(string(code))
	}
	s.steps = append(s.steps, step{name, result.Output, o})
}
