package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]struct {
		code           int
		stdout, stderr string
	}{
		"":                 {exitOK, "Exit codes:", ""},
		"--version":        {exitOK, "bulkhead " + version.Version + "\n", ""},
		"completion zsh":   {exitOK, "#compdef bulkhead", ""},
		"completion tcsh":  {exitUsage, "", `unknown command "tcsh"`},
		"explian":          {exitUsage, "", "Did you mean this?\n\texplain"},
		"--nope":           {exitUsage, "", "Run `bulkhead --help`"},
		"explain a b":      {exitUsage, "", "Run `bulkhead explain --help`"},
		"explain BH2001":   {exitOK, "BH2001: the provider panicked\n\nCode that", ""},
		"explain bh2001:":  {exitOK, "BH2001: the provider panicked", ""},
		"explain 2001":     {exitOK, "BH2001: the provider panicked", ""},
		"explain BH9999":   {exitUsage, "", `there is no code "BH9999"`},
		"explain ../pages": {exitUsage, "", "there is no code"},
	} {
		t.Run(line, func(t *testing.T) {
			var stdout, stderr strings.Builder
			assert.Equal(t, want.code, Run(t.Context(), strings.Fields(line), &stdout, &stderr))
			assert.Contains(t, stdout.String(), want.stdout)
			assert.Contains(t, stderr.String(), want.stderr)
			assert.Equal(t, want.stderr == "", stderr.Len() == 0, "stderr: %s", &stderr)
		})
	}
}

func TestExplainListsEveryCode(t *testing.T) {
	var stdout strings.Builder
	assert.Equal(t, exitOK, Run(t.Context(), []string{"explain"}, &stdout, io.Discard))
	assert.Contains(t, stdout.String(), "BH2001  the provider panicked\n")
	assert.Equal(t, len(diag.Pages()), strings.Count(stdout.String(), "\n"))
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestFailureIsPrintedOnce(t *testing.T) {
	var stderr strings.Builder
	assert.Equal(t, exitFailed, Run(t.Context(), []string{"explain"}, fullDisk{}, &stderr))
	assert.Equal(t, "error: no space left\n", stderr.String())

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, exitInterrupted, Run(ctx, []string{"explain"}, fullDisk{}, io.Discard))
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Runnable() && !cmd.Hidden {
			assert.NotEmpty(t, cmd.Example, cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRootCommand())
}
