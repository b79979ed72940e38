//go:build unix

package serve_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServerStartsWithAnyTMPDIR(t *testing.T) {
	long := strings.Repeat("x", 120)
	folders := map[string]string{"relative": ".", "long": long, "missing": "/no/such", "unwritable": "/proc"}
	for name, dir := range folders {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			require.NoError(t, os.Mkdir(long, 0o700))
			t.Setenv("TMPDIR", dir)

			server := start(t, workers(t))

			assert.True(t, filepath.IsAbs(addressOf(server).String))
			_, err := dial(t, server).GetProviderSchema(t.Context(), nil)
			require.NoError(t, err)
		})
	}
}
