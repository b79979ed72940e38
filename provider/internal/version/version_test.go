package version_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

// The linker ignores an -X flag that names no variable, so a release would keep the version in the source.
func TestTheReleaseFlagsSetTheVersion(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), ".goreleaser.yaml"))
	require.NoError(t, err)
	var config struct{ Builds []struct{ Ldflags []string } }
	require.NoError(t, yaml.Unmarshal(text, &config))
	require.NotEmpty(t, config.Builds)

	want := version.Version + "-linked"
	for _, build := range config.Builds {
		pattern, err := template.New("ldflags").Parse(strings.Join(build.Ldflags, " "))
		require.NoError(t, err)
		var flags strings.Builder
		require.NoError(t, pattern.Execute(&flags, struct{ Version string }{want}))

		out, err := exec.Command("go", "run", "-ldflags", flags.String(), "./testdata/print").CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, want, string(out), "linked with %s", &flags)
	}
}
