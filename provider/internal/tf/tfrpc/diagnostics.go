package tfrpc

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

// Diagnostics returns the diagnostics of any response, which may be nil.
func Diagnostics(resp any) []*tfprotov6.Diagnostic {
	if field := diagnosticsField(resp); field != nil {
		return *field
	}
	return nil
}

// SetDiagnostics replaces the diagnostics of any response. The two responses that have a single error in place of
// diagnostics get the first error of ds.
func SetDiagnostics(resp any, ds []*tfprotov6.Diagnostic) {
	if field := diagnosticsField(resp); field != nil {
		*field = ds
		return
	}
	for _, d := range ds {
		if !diag.IsError(d) {
			continue
		}
		switch resp := resp.(type) {
		case *tfprotov6.CallFunctionResponse:
			resp.Error = &tfprotov6.FunctionError{Text: diag.Text(d)}
		case *tfprotov6.StopProviderResponse:
			resp.Error = diag.Text(d)
		}
		return
	}
}

func diagnosticsField(resp any) *[]*tfprotov6.Diagnostic {
	v := reflect.ValueOf(resp)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return nil
	}
	field := v.Elem().FieldByName("Diagnostics")
	if !field.IsValid() {
		return nil
	}
	return field.Addr().Interface().(*[]*tfprotov6.Diagnostic)
}
