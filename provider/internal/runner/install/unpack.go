package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/opentofu/getproviders"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/opentofu/providercache"
)

const packageFolder = "package"

// staging returns an empty folder for work in progress. It clears away what a killed install left there.
func (s slot) staging() (dir string, remove func(), err error) {
	dir = filepath.Join(s.dir, "staging")
	if err = os.RemoveAll(dir); err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return "", nil, s.diskError(err)
	}
	return dir, func() { _ = os.RemoveAll(dir) }, nil
}

// unpack installs an archive that has been verified. binary says where it came from.
func (s slot) unpack(ctx context.Context, archive, staging string, binary Binary) (Binary, error) {
	// providercache writes in place and may accept what it finds there, so it only ever gets an empty folder.
	scratch := providercache.NewDir(staging)
	_, err := scratch.InstallPackage(ctx, getproviders.PackageMeta{
		Provider:       s.address,
		Version:        s.version,
		TargetPlatform: getproviders.CurrentPlatform,
		Location:       getproviders.PackageLocalArchive(archive),
	}, nil, false)
	if err != nil {
		return Binary{}, s.failure(binary.Origin, err)
	}
	unpacked := scratch.ProviderVersion(s.address, s.version)
	executable, err := unpacked.ExecutableFile()
	if err != nil {
		return Binary{}, s.failure(binary.Origin, err)
	}
	if err := s.moveIn(unpacked.PackageDir, executable); err != nil {
		return Binary{}, s.diskError(err)
	}
	binary.Path = path.Join(packageFolder, filepath.Base(executable))
	return s.commit(context.WithoutCancel(ctx), binary) // The old record is gone: see it through.
}

// failure tells a fault of the disk from a fault of the package.
func (s slot) failure(origin string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		return s.diskError(err)
	}
	return s.refused(origin, err)
}

// moveIn moves an unpacked package into the slot. Files are renamed over the old ones, so that a plugin that is still
// starting workers from this path always finds a whole executable.
func (s slot) moveIn(from, executable string) error {
	if err := os.Chmod(executable, 0o755); err != nil { // Whatever mode the archive asked for.
		return err
	}
	if err := flush(executable); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	to := filepath.Join(s.dir, packageFolder)
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	if err := os.RemoveAll(s.recordPath()); err != nil {
		return err
	}
	for _, entry := range entries {
		target := filepath.Join(to, entry.Name())
		if entry.IsDir() {
			if err := os.RemoveAll(target); err != nil {
				return err
			}
		}
		if err := os.Rename(filepath.Join(from, entry.Name()), target); err != nil {
			return err
		}
	}
	return nil
}
