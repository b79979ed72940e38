package worker

import (
	"path/filepath"
	"slices"
	"strings"
)

// environment returns a worker's variables. Where a name is repeated, the last value counts.
func (o Options) environment(handshake []string) []string {
	// Inherited from a parent that is itself a plugin, these would change the handshake.
	env := slices.DeleteFunc(slices.Clone(o.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "PLUGIN_CLIENT_CERT=") || strings.HasPrefix(entry, "PLUGIN_MULTIPLEX_GRPC=")
	})
	env = append(env, "GOTRACEBACK=single")
	if o.Log == nil {
		env = append(env, silence(o.Path)...)
	}
	return append(env, handshake...)
}

// silence returns the variables that stop a provider from writing its log, which by default it does in full, leaving
// it to Terraform to filter.
func silence(path string) []string {
	name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(path), ".exe"), "terraform-provider-")
	name, _, _ = strings.Cut(name, "_") // The version follows, with or without a "v".
	name = strings.ToUpper(strings.NewReplacer("-", "_", "=", "_").Replace(name))

	env := []string{"TF_LOG="}
	for _, logger := range []string{
		"SDK", "SDK_PROTO", "SDK_HELPER_SCHEMA", "SDK_FRAMEWORK", "SDK_MUX",
		"PROVIDER", "PROVIDER_" + name,
		"PROVIDER_PROVIDER", // SDKv2's name for a provider that does not give its address.
	} {
		env = append(env, "TF_LOG_"+logger+"=off")
	}
	return env
}
