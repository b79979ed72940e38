// Package replytest gives tests replies of Confluent Cloud's APIs that do not come from the sandbox, so that the
// sandbox and the built-in engine cannot agree on a mistake unnoticed.
package replytest

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// Replies holds JSON texts by the names in replies.yaml.
type Replies map[string]string

// Each runs a test on the replies written for this project. As an extra, it runs it again on the replies that
// Confluent recorded for its own tests, which have the same names but other values.
func Each(t *testing.T, test func(*testing.T, Replies)) {
	t.Run("written", func(t *testing.T) { test(t, written(t)) })
	t.Run("recorded", func(t *testing.T) { test(t, recorded(t)) })
}

//go:embed replies.yaml
var source []byte

func written(t *testing.T) Replies {
	var values map[string]any
	require.NoError(t, yaml.Unmarshal(source, &values))
	replies := Replies{}
	for name, value := range values {
		if !strings.HasPrefix(name, "_") {
			text, err := json.Marshal(value)
			require.NoError(t, err, name)
			replies[name] = string(text)
		}
	}
	return replies
}

func recorded(t *testing.T) Replies {
	folder := testenv.Shared(t, "confluent/replies")
	replies := Replies{}
	for name, file := range recordings {
		text, err := os.ReadFile(filepath.Join(folder, file+".json"))
		require.NoError(t, err)
		replies[name] = string(text)
	}
	return replies
}
