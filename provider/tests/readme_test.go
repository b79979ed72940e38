package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

func TestTheReadmeShowsWhatItsProgramPrints(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile(filepath.Join(testenv.Root(t), "README.md"))
	require.NoError(t, err)
	block := func(language string) string {
		match := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(readme)
		require.NotNil(t, match, "the README has no %s block", language)
		return string(match[1])
	}
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	s := pulumitest.New(t, pulumitest.Options{Sandbox: cloud, Dir: "examples/founding-mistake"})
	s.WriteFile("index.ts", block("ts"))

	// The CLI indents messages.
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	said := s.Fail("preview").Diagnostics()
	require.Contains(t, words(said), words(block("text")), said)
	require.Empty(t, cloud.Writes())
}
