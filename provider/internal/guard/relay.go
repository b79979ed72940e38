package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/redact"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

const (
	codeUpstreamError   diag.Code = "BH2010"
	codeUpstreamWarning diag.Code = "BH2011"
)

func isCoded(d *tfprotov6.Diagnostic) bool { return d != nil && diag.CodeOf(d) != "" }

// explain gives a code to each of upstream's diagnostics that has none, and adds one for err, which may be nil.
func (g *guard) explain(ctx context.Context, call tfrpc.Call, ds []*tfprotov6.Diagnostic, err error) []*tfprotov6.Diagnostic {
	var out []*tfprotov6.Diagnostic
	for _, d := range ds {
		if d == nil {
			continue
		}
		if rejection, ok := g.rejection(ctx, call, d); ok {
			d = rejection.Proto()
		} else if !isCoded(d) {
			coded := *d
			code := codeUpstreamWarning
			if diag.IsError(d) {
				code = codeUpstreamError
			}
			coded.Summary = string(code) + ": " + d.Summary
			d = &coded
		}
		out = append(out, d)
	}
	if err != nil {
		out = append(out, cutShort(ctx, call, err).Proto())
	}
	return out
}

// rejection recognises an error from upstream which says that the API refused a key.
func (g *guard) rejection(ctx context.Context, call tfrpc.Call, d *tfprotov6.Diagnostic) (diag.Diagnostic, bool) {
	code := diag.CodeOf(d)
	ours := strings.HasPrefix(string(code), "BH1") || strings.HasPrefix(string(code), "BH2")
	if ours || !diag.IsError(d) || call.TypeName() == "" || call.Operation() == "validation" {
		return diag.Diagnostic{}, false
	}
	s, err := g.subject(ctx, call)
	if err != nil {
		return diag.Diagnostic{}, false
	}
	self := s.null()
	for _, field := range tfrpc.Values(call.Request) {
		if value, err := s.decode(*field); err == nil && !value.IsNull() {
			self = value
		}
	}
	f := s.facts(self)
	f.Error = strings.TrimPrefix(diag.Text(d), string(code)+": ")
	return s.rules.Rejection(ctx, f, call.Method == "ReadResource" || call.Operation() == "delete")
}

// finish drops the warnings that the user has turned off, and takes every secret of the call out of the rest.
func (g *guard) finish(call tfrpc.Call, ds []*tfprotov6.Diagnostic) []*tfprotov6.Diagnostic {
	ds = slices.DeleteFunc(ds, func(d *tfprotov6.Diagnostic) bool {
		return !diag.IsError(d) && g.disabled.has(diag.CodeOf(d), "")
	})
	secrets := g.secrets(call)
	for i, d := range ds {
		code := string(diag.CodeOf(d))
		clean := *d
		clean.Summary = code + redact.Text(strings.TrimPrefix(d.Summary, code), secrets)
		clean.Detail = redact.Text(d.Detail, secrets)
		ds[i] = &clean
	}
	return ds
}

func (g *guard) secrets(call tfrpc.Call) []string {
	secrets := g.Patch.SecretVariables(g.Getenv)
	if c := g.configured.Load(); c != nil {
		secrets = append(secrets, c.secrets...)
	}
	if !g.schemas.loaded() {
		return secrets // Then no value has reached upstream.
	}
	ctx := context.Background()
	for _, field := range tfrpc.Values(call.Request) {
		if call.TypeName() == "" {
			if c, err := g.resolve(ctx, *field); err == nil {
				secrets = append(secrets, c.secrets...)
			}
		} else if shape, err := g.schemas.of(ctx, call); err == nil {
			value, _ := shape.decode(*field) // Null where it cannot be decoded.
			secrets = append(secrets, shape.secrets(value, g.Patch.Secrets(call.TypeName()))...)
		}
	}
	return secrets
}
