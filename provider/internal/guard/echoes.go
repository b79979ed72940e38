package guard

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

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
		for plain, secret := range t.rules.Echoes {
			state = withoutEchoes(state, requested, plain, secret)
		}
		*field = t.Encode(state)
	}
}

// withoutEchoes gives each entry of the plain map that has a secret's key or value the value that the user declared for
// it there. Usually there is none, and the entry goes.
func withoutEchoes(state tftypes.Value, requested []tftypes.Value, plain, secret string) tftypes.Value {
	settings := tfvalue.Attr(state, plain)
	entries := maps.Clone(tfvalue.Entries(settings))
	if entries == nil {
		return state
	}
	declared := tfvalue.Entries(tfvalue.Attr(requested[len(requested)-1], plain))
	for _, object := range requested {
		secrets := tfvalue.Entries(tfvalue.Attr(object, secret))
		for key, value := range entries {
			if _, named := secrets[key]; !named && !slices.ContainsFunc(slices.Collect(maps.Values(secrets)), value.Equal) {
				continue
			}
			if own, ok := declared[key]; ok && own.IsKnown() {
				entries[key] = own
			} else {
				delete(entries, key)
			}
		}
	}
	return tfvalue.With(state, plain, tftypes.NewValue(settings.Type(), entries))
}
