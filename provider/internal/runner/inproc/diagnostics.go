package inproc

import (
	"context"
	"errors"

	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

// Diagnostics is the SDK's diag.FromErr, except that a diag.Diagnostic reaches the guard with its fields and severity.
func Diagnostics(err error) sdkdiag.Diagnostics {
	ds := sdkdiag.FromErr(packed(err))
	if d, ok := errors.AsType[diag.Diagnostic](err); ok && d.Warning {
		ds[0].Severity = sdkdiag.Warning
	}
	return ds
}

// packErrors does the same for the functions of a resource that return a plain error.
func packErrors(r *schema.Resource) {
	if plan := r.CustomizeDiff; plan != nil {
		r.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, meta any) error { return packed(plan(ctx, d, meta)) }
	}
	if r.Importer != nil && r.Importer.StateContext != nil {
		locate := r.Importer.StateContext
		r.Importer.StateContext = func(ctx context.Context, d *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
			found, err := locate(ctx, d, meta)
			return found, packed(err)
		}
	}
}

// packed relies on the SDK making an error's text the summary of a protocol diagnostic.
func packed(err error) error {
	if d, ok := errors.AsType[diag.Diagnostic](err); ok {
		return errors.New(d.Pack().Summary)
	}
	return err
}
