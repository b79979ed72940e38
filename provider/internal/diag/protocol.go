package diag

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// packedPrefix starts the summary of a packed diagnostic, and JSON follows it. The summary is the one field that
// survives both gRPC and a plugin SDK function that returns a plain error. A plugin and a shared server may come from
// different releases, so the JSON may gain members but keeps those it has.
const packedPrefix = "bulkhead.v1.Diagnostic"

// Pack puts d into a protocol diagnostic, from which Unpack gets every field back. It is for the way between
// Bulkhead's own layers, and not for a user's eyes.
func (d Diagnostic) Pack() *tfprotov6.Diagnostic {
	fields, _ := json.Marshal(d) // They are all strings.
	return &tfprotov6.Diagnostic{Severity: d.severity(), Summary: packedPrefix + string(fields), Attribute: d.Path}
}

// Pack packs each of ds.
func Pack(ds ...Diagnostic) []*tfprotov6.Diagnostic {
	var packed []*tfprotov6.Diagnostic
	for _, d := range ds {
		packed = append(packed, d.Pack())
	}
	return packed
}

// Unpack returns what Pack was given. Any other protocol diagnostic becomes an UpstreamError or an UpstreamWarning.
func Unpack(p *tfprotov6.Diagnostic) Diagnostic {
	d := Diagnostic{Warning: !IsError(p), Path: p.Attribute}
	if fields, ok := strings.CutPrefix(p.Summary, packedPrefix); ok && json.Unmarshal([]byte(fields), &d) == nil {
		return d
	}
	if d.Code, d.Headline, d.Why = UpstreamError, p.Summary, p.Detail; d.Warning {
		d.Code = UpstreamWarning
	}
	return d
}

// UnpackAll unpacks each of ps that is not nil.
func UnpackAll(ps []*tfprotov6.Diagnostic) []Diagnostic {
	var ds []Diagnostic
	for _, p := range ps {
		if p != nil {
			ds = append(ds, Unpack(p))
		}
	}
	return ds
}

// Render writes d as text in a protocol diagnostic, for Terraform or OpenTofu to show.
func (d Diagnostic) Render() *tfprotov6.Diagnostic {
	return &tfprotov6.Diagnostic{Severity: d.severity(), Summary: d.summary(), Detail: d.detail(), Attribute: d.Path}
}

// Text returns the words of a protocol diagnostic, packed or not, and adds no code to them.
func Text(p *tfprotov6.Diagnostic) string {
	d := Unpack(p)
	if d.FromUpstream() {
		return d.Message()
	}
	return d.Error()
}

func (d Diagnostic) severity() tfprotov6.DiagnosticSeverity {
	if d.Warning {
		return tfprotov6.DiagnosticSeverityWarning
	}
	return tfprotov6.DiagnosticSeverityError
}

// IsError tells an error from a warning.
func IsError(p *tfprotov6.Diagnostic) bool {
	return p != nil && p.Severity != tfprotov6.DiagnosticSeverityWarning
}

// HasError reports whether any of ps is an error.
func HasError(ps []*tfprotov6.Diagnostic) bool { return slices.ContainsFunc(ps, IsError) }
