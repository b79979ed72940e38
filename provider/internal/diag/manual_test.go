package diag_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "write docs/diagnostics.md again")

const manualHead = `# Diagnostics

<!-- Written by "go test ./provider/internal/diag -update" from provider/internal/diag/pages. -->

Every message has a code, a headline, why it happened and how to mend it. A code keeps its meaning in every release.
` + "`bulkhead explain CODE`" + ` prints the same text as this page.

| Code | Meaning |
| --- | --- |
`

func manual() string {
	var index, bodies strings.Builder
	for _, page := range diag.Pages() {
		fmt.Fprintf(&index, "| %s | %s |\n", page.Code, page.Title)
		bodies.WriteString("\n" + page.Markdown(2))
	}
	return manualHead + index.String() + bodies.String()
}

func TestTheManualIsCurrent(t *testing.T) {
	path := filepath.Join(testenv.Root(t), "docs", "diagnostics.md")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(manual()), 0o644))
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, string(text) == manual(), "docs/diagnostics.md is stale: run go test ./provider/internal/diag -update")
}
