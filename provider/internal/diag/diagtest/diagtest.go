// Package diagtest asserts on diagnostics, and keeps the ledger that shows every code to be triggered by a test.
package diagtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

// LedgerVariable names a folder in which Want leaves one empty file for each code that it has seen.
const LedgerVariable = "BULKHEAD_TEST_LEDGER"

// Want fails the test unless text, which the product wrote, holds the code and each of the phrases.
func Want(t testing.TB, text string, code diag.Code, phrases ...string) {
	t.Helper()
	for _, want := range append([]string{string(code) + ":"}, phrases...) {
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
	if dir := os.Getenv(LedgerVariable); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, string(code)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// Text renders diagnostics as a user would see them, each after "error: " or "warning: ".
func Text(ds []*tfprotov6.Diagnostic) string {
	var b strings.Builder
	for _, d := range ds {
		label := "warning: "
		if diag.IsError(d) {
			label = "error: "
		}
		b.WriteString(label + diag.Text(d) + "\n")
	}
	return b.String()
}
