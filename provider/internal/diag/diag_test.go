package diag_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

func TestPackingKeepsEveryField(t *testing.T) {
	d := diag.Diagnostic{
		Code: "BH1001", Warning: true, Path: tftypes.NewAttributePath().WithAttributeName("name"),
		Headline: "BH2001: <a> \"b\"", Why: "one\nhelp: two", Help: "why:  three\n",
	}
	assert.Equal(t, d, diag.Unpack(d.Pack()))
}

func TestUpstreamsTextIsNeverTakenForOurs(t *testing.T) {
	for _, summary := range []string{"BH1001: looks like ours", "bulkhead.v1.Diagnostic{"} {
		d := diag.Unpack(&tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary, Detail: "a\nb"})
		assert.Equal(t, "BH2010: "+summary+"\n  a\n  b", d.Error())
	}
}

func TestRendering(t *testing.T) {
	d := diag.Diagnostic{Code: "BH1001", Headline: "`key` is missing", Why: "one\ntwo", Help: "set it", Property: "key"}
	assert.Equal(t, "BH1001: `key` is missing\n  why:  one\n        two\n  help: set it", d.Error())

	d.Property, d.Why = "credentials", ""
	assert.Equal(t, "BH1001: `key` is missing\n  at:   `credentials`\n  help: set it", d.Error())
}

func TestMaskingSparesTheCodeAndTheLabels(t *testing.T) {
	report := diag.Report{Secrets: []string{"BH1001"}}
	report.Merge(diag.Report{Secrets: []string{"help", "two\nlines"}, Diagnostics: []diag.Diagnostic{
		{Code: "BH1001", Headline: "BH1001", Why: "two\nlines", Help: "help", Property: "config.help"},
		{Code: "BH1002", Warning: true, Headline: "only a warning"},
	}})
	assert.EqualError(t, report, "BH1001: [secret]\n  at:   `config.[secret]`\n  why:  [secret]\n  help: [secret]")
}
