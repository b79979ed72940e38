// Package publishedsdk reads the names and types of pulumi-confluentcloud from its published SDKs, which
// `make tools` installs, and compares a Pulumi schema with them.
package publishedsdk

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

//go:embed read.js
var reader string

// printed keeps the reader's output, so that a test binary runs it once.
var printed struct {
	sync.Mutex
	text []byte
}

// Read returns what the published SDKs declare. The caller may change the result.
func Read(t testing.TB) Schema {
	t.Helper()
	printed.Lock()
	defer printed.Unlock()
	if printed.text == nil {
		requireNoFractions(t)
		var stderr bytes.Buffer
		cmd := exec.Command(testenv.Tool(t, "node"), "-", testenv.ToolDir(t, "node_modules/@pulumi/confluentcloud"))
		cmd.Dir = testenv.ToolDir(t, ".") // The reader finds TypeScript from here.
		cmd.Stdin, cmd.Stderr = strings.NewReader(reader), &stderr
		text, err := cmd.Output()
		require.NoError(t, err, stderr.String())
		printed.text = text
	}
	var s Schema
	require.NoError(t, json.Unmarshal(printed.text, &s))
	return s
}

// requireNoFractions backs the reader, which takes every TypeScript number for an integer. Python tells the two apart.
func requireNoFractions(t testing.TB) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(testenv.ToolDir(t, "published/pulumi_confluentcloud"), "*.py"))
	require.NoError(t, err)
	integers := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.False(t, bytes.Contains(text, []byte("_builtins.float")), "%s has a number that is no integer", file)
		integers += bytes.Count(text, []byte("_builtins.int"))
	}
	require.Positive(t, integers, "the Python SDK spells its types in another way now")
}
