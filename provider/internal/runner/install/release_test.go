package install_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install/installtest"
)

// openReleasedCache copies the home that release e00fb57 filled on linux_amd64, and the mirror that one of its records
// points to, as this platform's. Downloads are off, and the mirror is not searched.
func openReleasedCache(t *testing.T) (home, mirror string) {
	dir := installtest.Isolate(t)
	home, mirror = filepath.Join(dir, "home"), filepath.Join(dir, "mirror")
	t.Setenv("BULKHEAD_HOME", home)
	here := strings.NewReplacer("linux_amd64", installtest.Platform, "$MIRROR", filepath.ToSlash(mirror))
	source := filepath.Join("testdata", "release-e00fb57")
	require.NoError(t, fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(dir, here.Replace(name))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		return os.WriteFile(target, []byte(here.Replace(read(t, filepath.Join(source, name)))), 0o755)
	}))
	return home, mirror
}

func TestAReleasedCacheIsFoundAndVerifiedWithNoRegistry(t *testing.T) {
	home, mirror := openReleasedCache(t)
	downloaded := filepath.Join(home, "upstreams/v1/acme/widget/1.2.3", installtest.Platform, "package")
	mirrored := filepath.Join(mirror, "registry.terraform.io/acme/widget/1.10.0", installtest.Platform)

	versions, err := install.Versions(pin)
	require.NoError(t, err)
	assert.Equal(t, []string{"1.2.3", "1.10.0"}, versions)

	for version, want := range map[string]install.Binary{
		"1.2.3": {
			Path:   filepath.Join(downloaded, "terraform-provider-widget_v1.2.3"),
			SHA256: sum("stands for the downloaded executable\n"),
			Origin: "127.0.0.1:41455", SignedBy: "F2A6CE75C7FB02FC",
		},
		"1.10.0": {
			Path:   filepath.Join(mirrored, "terraform-provider-widget_v1.10.0"),
			SHA256: sum("stands for the mirror's executable\n"),
			Origin: mirrored,
		},
	} {
		release := pin
		release.Version = version
		status, err := install.Look(t.Context(), release)
		require.NoError(t, err)
		assert.Equal(t, install.Status{Installed: &want}, status)
		binary, err := install.Ensure(t.Context(), release, install.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, binary)

		require.NoError(t, os.WriteFile(want.Path, []byte("changed since"), 0o755))
		_, err = install.Ensure(t.Context(), release, install.Options{})
		require.Error(t, err)
		diagtest.Want(t, err.Error(), "BH3013", want.SHA256)
	}
}
