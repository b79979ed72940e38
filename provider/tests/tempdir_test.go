//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

func TestVendorBinaryRunsInALongTMPDIRAndKeepsNoSocket(t *testing.T) {
	t.Parallel()
	temp := filepath.Join(t.TempDir(), strings.Repeat("x", 120))
	require.NoError(t, os.Mkdir(temp, 0o700))
	cloud := pulumitest.Sandbox(t, sandbox.Faults{})
	s := pulumitest.New(t, pulumitest.Options{
		Sandbox: cloud,
		Env:     map[string]string{pulumitest.UpstreamVariable: pulumitest.VendorBinary(t), "TMPDIR": temp},
		JS:      `resource("ServiceAccount", "app", {displayName: "app"})`,
	})
	duringWrite := make(chan []string, 1)
	cloud.Hook(sandbox.Hook{Match: sandbox.Match{Writes: true}, Do: func(sandbox.Request, <-chan struct{}) {
		sockets, _ := filepath.Glob(filepath.Join(temp, "plugin*"))
		duringWrite <- sockets
	}})

	s.Up()

	require.Len(t, cloud.Writes(), 1)
	assert.Empty(t, <-duringWrite)
}
