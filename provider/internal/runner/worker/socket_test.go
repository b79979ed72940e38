//go:build unix

package worker_test

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-plugin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/worker"
)

// socketInTMPDIR makes the child listen where a provider built on go-plugin 1.4 does.
const socketInTMPDIR = startVariable + "=unset:" + plugin.EnvUnixSocketDir

// shortFolder is t.TempDir with a name that leaves room for a socket's.
func shortFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "s")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	return dir
}

func namesIn(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// onEachBinary runs a test on the child, and on the binary that the suite is told to use, if there is one.
func onEachBinary(t *testing.T, test func(t *testing.T, path string)) {
	self, err := os.Executable()
	require.NoError(t, err)
	t.Run("child", func(t *testing.T) { test(t, self) })
	if named := os.Getenv("BULKHEAD_UPSTREAM_CONFLUENT"); filepath.IsAbs(named) {
		t.Run(filepath.Base(named), func(t *testing.T) { test(t, named) })
	}
}

// wrap returns a script that runs a provider, and runs step on its $socket before it passes the handshake on.
func wrap(t *testing.T, path, step string) string {
	script := filepath.Join(t.TempDir(), "terraform-provider-wrapped")
	text := "#!/bin/sh\n'" + path + `' | { read -r line; socket=$(echo "$line" | cut -d'|' -f4); ` + step +
		`; echo "$line"; cat; }`
	require.NoError(t, os.WriteFile(script, []byte(text), 0o700))
	return script
}

func (f *fixture) mustStart() {
	f.t.Helper()
	_, err := f.GetProviderSchema(f.t.Context(), nil)
	require.NoError(f.t, err)
}

func TestAnyTMPDIRWorks(t *testing.T) {
	for name, temp := range map[string]struct {
		path   string
		usable bool
	}{
		"long":             {"$PWD/" + strings.Repeat("x", 120), true},
		"relative":         {"temp", true},
		"with a bar":       {"$PWD/a|b", true},
		"with a space":     {"$PWD/a b/", true},
		"missing":          {"$PWD/missing", false},
		"missing and long": {"$PWD/" + strings.Repeat("x", 120), false},
		"a file":           {os.DevNull, false},
		"unwritable":       {"/proc", false}, // Even for root.
	} {
		t.Run(name, func(t *testing.T) {
			onEachBinary(t, func(t *testing.T, path string) {
				home := t.TempDir()
				t.Chdir(shortFolder(t))
				dir := os.ExpandEnv(temp.path)
				if temp.usable {
					require.NoError(t, os.Mkdir(dir, 0o700))
				}
				t.Setenv("TMPDIR", dir)
				f := newFixture(t, 5, worker.Options{Path: path, Dir: home, Env: []string{socketInTMPDIR}})

				f.mustStart()

				if temp.usable {
					assert.Empty(t, namesIn(t, dir))
				}
				if temp.usable && len(f.noted("start")) > 0 { // Only the child takes a script.
					f.read(t.Context(), "temp-file:mine").ok(t)
					require.NoError(t, f.Close())
					assert.Equal(t, []string{"mine"}, namesIn(t, dir))
				}
			})
		})
	}
}

func TestSocketIsGoneWhileAWorkerServesAndAfterItIsKilled(t *testing.T) {
	onEachBinary(t, func(t *testing.T, path string) {
		temp := shortFolder(t)
		f := newFixture(t, 5, worker.Options{Path: path, Env: []string{"TMPDIR=" + temp, socketInTMPDIR}})

		f.mustStart()
		assert.Empty(t, namesIn(t, temp))

		kill(t, f.Stats().Workers[0].PID)
		require.NoError(t, f.Close())
		assert.Empty(t, namesIn(t, temp))
	})
}

func TestFailedStartLeavesNoSocket(t *testing.T) {
	onEachBinary(t, func(t *testing.T, path string) {
		temp := shortFolder(t)
		dying := wrap(t, path, `echo "$line"; kill -s KILL -- "-$$"`)
		f := newFixture(t, 5, worker.Options{Path: dying, Env: []string{"TMPDIR=" + temp, socketInTMPDIR}})

		_, err := f.GetProviderSchema(t.Context(), nil)

		outcome{err: err}.died(t, crash.NoStart)
		assert.Empty(t, namesIn(t, temp))
	})
}

func TestWorkerDemandsOurCertificate(t *testing.T) {
	onEachBinary(t, func(t *testing.T, path string) {
		temp := shortFolder(t)
		keeping := wrap(t, path, `ln "$socket" "$TMPDIR/kept"`)
		newFixture(t, 5, worker.Options{Path: keeping, Env: []string{"TMPDIR=" + temp, socketInTMPDIR}}).mustStart()
		require.Contains(t, namesIn(t, temp), "kept")

		for name, transport := range map[string]credentials.TransportCredentials{
			"no TLS":         insecure.NewCredentials(),
			"no certificate": credentials.NewTLS(&tls.Config{InsecureSkipVerify: true}),
		} {
			conn, err := grpc.NewClient("unix://"+temp+"/kept", grpc.WithTransportCredentials(transport))
			require.NoError(t, err)
			_, err = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
			assert.Equal(t, codes.Unavailable, status.Code(err), name)
			assert.NotContains(t, status.Convert(err).Message(), "while dialing", "the worker itself must refuse")
			require.NoError(t, conn.Close())
		}
	})
}

func TestProviderWithoutTLSIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 6, worker.Options{Env: []string{startVariable + "=unset:PLUGIN_CLIENT_CERT"}})

	assert.Contains(t, f.read(t.Context(), "").died(t, crash.NoStart).Cause, "offers no certificate for mutual TLS")
}
