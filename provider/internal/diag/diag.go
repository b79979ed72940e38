// Package diag defines what Bulkhead tells a user when something is wrong.
//
// Only text survives the trip through Pulumi or Terraform, so a diagnostic carries its code in its summary.
// Every code has a page in pages/, which feeds both `bulkhead explain` and docs/diagnostics.md.
package diag

import (
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Code is "BH" and four digits. A released code keeps its meaning and its page for good.
type Code string

// Diagnostic is one problem with one cause. It is an error, so that it can travel up ordinary Go code and be
// found again with errors.As.
type Diagnostic struct {
	Code    Code
	Warning bool
	// Headline is short, starts in lower case and makes sense alone. Identifiers stand in backticks.
	Headline string
	// Path is the narrowest attribute at fault, or nil.
	Path *tftypes.AttributePath
	// Why gives the context. It proposes nothing.
	Why string
	// Help says how to mend it.
	Help string
}

// Summary is the first line of the message.
func (d Diagnostic) Summary() string { return string(d.Code) + ": " + d.Headline }

// Detail is the rest of the message. Lines after the first of each part are aligned under it.
func (d Diagnostic) Detail() string {
	var parts []string
	for _, part := range [][2]string{{"why:  ", d.Why}, {"help: ", d.Help}} {
		if text := strings.TrimSpace(part[1]); text != "" {
			parts = append(parts, part[0]+strings.ReplaceAll(text, "\n", "\n      "))
		}
	}
	return strings.Join(parts, "\n")
}

func (d Diagnostic) Error() string { return Text(d.Proto()) }

// Proto is the diagnostic as the Terraform protocol carries it.
func (d Diagnostic) Proto() *tfprotov6.Diagnostic {
	severity := tfprotov6.DiagnosticSeverityError
	if d.Warning {
		severity = tfprotov6.DiagnosticSeverityWarning
	}
	return &tfprotov6.Diagnostic{Severity: severity, Summary: d.Summary(), Detail: d.Detail(), Attribute: d.Path}
}

// Protos converts a list with Proto.
func Protos(ds ...Diagnostic) []*tfprotov6.Diagnostic {
	var out []*tfprotov6.Diagnostic
	for _, d := range ds {
		out = append(out, d.Proto())
	}
	return out
}

// Text renders a protocol diagnostic for a terminal.
func Text(d *tfprotov6.Diagnostic) string {
	if d.Detail == "" {
		return d.Summary
	}
	return d.Summary + "\n  " + strings.ReplaceAll(d.Detail, "\n", "\n  ")
}

var leadingCode = regexp.MustCompile(`^BH\d{4}\b`)

// CodeOf returns the code that a protocol diagnostic starts with, or "" for one that Bulkhead did not write.
func CodeOf(d *tfprotov6.Diagnostic) Code { return Code(leadingCode.FindString(d.Summary)) }

// IsError tells an error from a warning.
func IsError(d *tfprotov6.Diagnostic) bool {
	return d != nil && d.Severity != tfprotov6.DiagnosticSeverityWarning
}

// HasError reports whether any of ds is an error.
func HasError(ds []*tfprotov6.Diagnostic) bool {
	for _, d := range ds {
		if IsError(d) {
			return true
		}
	}
	return false
}
