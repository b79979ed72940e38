package diag_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// A code is declared as a Go string or as a rule's code.
var declared = regexp.MustCompile(`(?:"|code: )(BH\d{4})\b`)

// TestEveryCode checks that each code is declared once, has its page, and is named by a test. At the end of
// `make test` it also checks, by the ledger, that a test really saw the code come out of the product.
func TestEveryCode(t *testing.T) {
	root := testenv.Root(t)
	raised, tested := map[diag.Code]bool{}, map[diag.Code]bool{}
	declaredIn := map[diag.Code][]string{}
	for _, dir := range []string{"patches", "provider"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, dir), func(path string, entry fs.DirEntry, err error) error {
			if ext := filepath.Ext(path); err != nil || entry.IsDir() || ext != ".go" && ext != ".yaml" {
				return err
			}
			text, err := os.ReadFile(path)
			for _, match := range declared.FindAllSubmatch(text, -1) {
				code := diag.Code(match[1])
				if strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
					tested[code] = true
				} else if raised[code] = true; filepath.Ext(path) == ".go" {
					declaredIn[code] = append(declaredIn[code], path)
				}
			}
			return err
		}))
	}
	require.NotEmpty(t, raised)

	for code := range raised {
		assert.LessOrEqual(t, len(declaredIn[code]), 1, "%s is declared more than once: %v", code, declaredIn[code])
		page, ok := diag.Explain(code)
		assert.True(t, ok && page.Body != "", "%s has no explanation in provider/internal/diag/pages", code)
	}
	for _, page := range diag.Pages() {
		assert.True(t, raised[page.Code], "nothing raises %s", page.Code)
		assert.True(t, tested[page.Code], "no test names %s", page.Code)
		if os.Getenv(diagtest.LedgerVariable+"_COMPLETE") != "" {
			_, err := os.Stat(filepath.Join(os.Getenv(diagtest.LedgerVariable), string(page.Code)))
			assert.NoError(t, err, "no test triggered %s through diagtest.Want", page.Code)
		}
	}
}
