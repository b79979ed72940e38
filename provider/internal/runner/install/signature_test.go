package install_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install/installtest"
)

const requireSignature = "BULKHEAD_REQUIRE_SIGNATURE"

// keyless isolates the test, and impersonates the default registry with one that lists no key.
func keyless(t *testing.T) *registry {
	installtest.Isolate(t)
	r := installtest.NewRegistry(t, pin, archive(t))
	r.Meta["signing_keys"] = map[string]any{"gpg_public_keys": nil}
	impersonate(t, r)
	t.Setenv("BULKHEAD_REGISTRY", "")
	return r
}

func TestChecksumIsEnoughWhereOpenTofusRegistryListsNoKey(t *testing.T) {
	r := keyless(t)
	binary := mustEnsure(t, install.Options{})
	require.Equal(t, content, read(t, binary.Path))
	require.Equal(t, "registry.opentofu.org", binary.Origin)
	require.Empty(t, binary.SignedBy)
	require.Contains(t, read(t, slotDir()+"/record.json"), `"checksum_only": true`)

	require.Equal(t, binary, mustEnsure(t, install.Options{}))
	require.EqualValues(t, 1, r.Downloads.Load())
}

func TestChecksumIsNotEnoughOtherwise(t *testing.T) {
	for want, spoil := range map[string]func(*testing.T, *registry){
		"incorrect checksum": func(_ *testing.T, r *registry) { r.Archive = []byte("other") },
		"unexpected SHA-256": func(_ *testing.T, r *registry) { r.Sums = []byte(sum("other") + "  release.zip\n") },
		"unknown issuer": func(t *testing.T, r *registry) {
			r.SignWith(t, r.Key)
			r.Signature = installtest.NewKey(t).Sign(t, r.Sums)
		},
		"from registry.terraform.io": func(t *testing.T, _ *registry) {
			t.Setenv("BULKHEAD_REGISTRY", "registry.terraform.io")
		},
		"not signed": func(t *testing.T, _ *registry) { t.Setenv("OPENTOFU_ENFORCE_GPG_VALIDATION", "true") },
	} {
		t.Run(want, func(t *testing.T) {
			spoil(t, keyless(t))
			diagtest.Want(t, ensureError(t, install.Options{}).Error(), "BH3012", want)
			require.Empty(t, filesAtHome(t))
		})
	}
}

func TestRequiredSignatureRefusesAChecksumAlone(t *testing.T) {
	r := keyless(t)
	for _, value := range []string{"1", "true", "yes"} {
		t.Setenv(requireSignature, value)
		err := ensureError(t, install.Options{})
		diagtest.Want(t, err.Error(), "BH3016", requireSignature, "registry.opentofu.org lists no signing key")
		require.False(t, install.IsUnavailable(err))
		require.Empty(t, filesAtHome(t))
	}

	t.Setenv(requireSignature, "0")
	mustEnsure(t, install.Options{})
	t.Setenv(requireSignature, "1")
	diagtest.Want(t, ensureError(t, install.Options{}).Error(), "BH3016", "--download")
	_, err := install.Look(t.Context(), pin)
	diagtest.Want(t, fmt.Sprint(err), "BH3016")

	r.SignWith(t, r.Key)
	binary := mustEnsure(t, install.Options{Download: true})
	require.Equal(t, r.Key.ID, binary.SignedBy)
	require.Equal(t, binary, mustEnsure(t, install.Options{}))
}

func TestRequiredSignaturePassesOverLocalCopies(t *testing.T) {
	mirror := installtest.Isolate(t)
	t.Setenv("BULKHEAD_MIRROR", mirror)
	installtest.Unpacked(t, mirror, pin, "local")
	t.Setenv(requireSignature, "1")
	status, err := install.Look(t.Context(), pin)
	require.NoError(t, err)
	require.Empty(t, status.Copy)
	diagtest.Want(t, ensureError(t, install.Options{}).Error(), "BH3011", requireSignature)

	t.Setenv(requireSignature, "")
	mustEnsure(t, install.Options{})
	t.Setenv(requireSignature, "1")
	diagtest.Want(t, ensureError(t, install.Options{}).Error(), "BH3016", "a local copy")

	installtest.NewRegistry(t, pin, archive(t)).Start(t)
	require.Equal(t, content, read(t, mustEnsure(t, install.Options{Force: true}).Path))
}
