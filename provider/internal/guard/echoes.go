package guard

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// dropEchoes takes out of a response's state the secret settings that the service has echoed among the plain ones.
//
// Some types take one map of plain settings and one of secret ones, and send them as one. Upstream reads the reply back
// into the plain map, and relies on the service to mask the secrets, which it does only for the names that it knows.
func (t *resourceType) dropEchoes(resp any) {
	if len(t.rules.Echoes) == 0 || t.call.Operation() == "plan" {
		return
	}
	var requested []tftypes.Value // From the oldest to the newest.
	for _, field := range tfrpc.Values(t.call.Request) {
		if value, err := t.Decode(*field); err == nil && !value.IsNull() {
			requested = append(requested, value)
		}
	}
	for _, field := range tfrpc.Values(resp) {
		state, err := t.Decode(*field)
		if err != nil || state.IsNull() || len(requested) == 0 {
			continue
		}
		declaredIn := requested[len(requested)-1]
		if diag.HasError(tfrpc.Diagnostics(resp)) {
			declaredIn = requested[0] // A failed update must not save planned values.
		}
		for plain, secret := range t.rules.Echoes {
			state = withoutEchoes(state, declaredIn, requested, plain, secret)
		}
		*field = t.Encode(state)
	}
}

// withoutEchoes drops each entry of the plain map that has a secret's key or value, unless declaredIn has it too.
// Then an entry with a secret's key gets its declared value back, and any other is a setting that stays as it was read.
func withoutEchoes(state, declaredIn tftypes.Value, requested []tftypes.Value, plain, secret string) tftypes.Value {
	settings := tfvalue.Attr(state, plain)
	entries := maps.Clone(tfvalue.Entries(settings))
	if entries == nil {
		return state
	}
	declared := tfvalue.Entries(tfvalue.Attr(declaredIn, plain))
	for _, object := range requested {
		secrets := tfvalue.Entries(tfvalue.Attr(object, secret))
		values := slices.Collect(maps.Values(secrets))
		for key, value := range entries {
			_, named := secrets[key]
			switch own, isDeclared := declared[key]; {
			case named && isDeclared && own.IsKnown():
				entries[key] = own
			case named, !isDeclared && slices.ContainsFunc(values, value.Equal):
				delete(entries, key)
			}
		}
	}
	return tfvalue.With(state, plain, tftypes.NewValue(settings.Type(), entries))
}
