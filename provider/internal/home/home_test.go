package home_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/home"
)

func TestVariableWinsAndIsMadeAbsolute(t *testing.T) {
	t.Chdir(t.TempDir())
	cwd, err := os.Getwd()
	require.NoError(t, err)
	t.Setenv("BULKHEAD_HOME", "state")

	dir, err := home.Dir()
	require.NoError(t, err)
	require.Equal(t, filepath.Join(cwd, "state"), dir)
}

func TestDefaultIsInTheUsersCache(t *testing.T) {
	t.Setenv("BULKHEAD_HOME", "")
	t.Setenv("HOME", t.TempDir())
	cache, err := os.UserCacheDir()
	require.NoError(t, err)

	dir, err := home.Dir()
	require.NoError(t, err)
	require.Equal(t, filepath.Join(cache, "bulkhead"), dir)
}

func TestNoCacheFolderNamesTheVariable(t *testing.T) {
	for _, name := range []string{"BULKHEAD_HOME", "HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, "")
	}
	_, err := home.Dir()
	require.ErrorContains(t, err, "BULKHEAD_HOME")
}
