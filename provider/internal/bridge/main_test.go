package bridge_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/bridge"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
)

type (
	Map      = bridgetest.Map
	Resource = bridgetest.Resource
	Options  = bridgetest.Options
)

var secret = bridgetest.Secret

// TestMain makes the test binary the lab's plugin when Pulumi starts it under that name.
func TestMain(m *testing.M) {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "pulumi-resource-") {
		if err := bridge.Serve(labPackage()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	home, err := os.MkdirTemp("", "bulkhead")
	if err != nil || os.Setenv("BULKHEAD_HOME", home) != nil || os.Setenv("BULKHEAD_UPSTREAM_CONFLUENT", "builtin") != nil {
		log.Fatal("cannot set up the environment")
	}
	defer func() { _ = os.RemoveAll(home) }()
	log.SetOutput(io.Discard)
	m.Run()
}

func newLab(t *testing.T) lab { return lab(t.TempDir()) }

// run starts a provider instance, as each Pulumi command does.
func (l lab) run(t *testing.T) *bridgetest.Provider {
	return bridgetest.New(t, labPackage()).Start(Map{"dir": string(l)})
}

func (l lab) inject(t *testing.T, operation, name, kind string) (remove func()) {
	path := l.path("fault." + operation + "." + name)
	require.NoError(t, os.WriteFile(path, []byte(kind), 0o600))
	return func() { require.NoError(t, os.Remove(path)) }
}

func (l lab) read(t *testing.T, name string) string {
	text, err := os.ReadFile(l.path(name))
	require.NoError(t, err)
	return string(text)
}

func (l lab) awaitHang(t *testing.T) {
	require.Eventually(t, func() bool {
		_, err := os.Stat(l.path("hanging"))
		return err == nil
	}, 5*time.Minute, 20*time.Millisecond)
}

// refused asserts that an error has the code, once, with the phrases.
func refused(t *testing.T, err error, code diag.Code, phrases ...string) {
	t.Helper()
	require.Error(t, err)
	diagtest.Want(t, err.Error(), code, phrases...)
	require.Equal(t, 1, strings.Count(err.Error(), string(code)+":"), err.Error())
}
