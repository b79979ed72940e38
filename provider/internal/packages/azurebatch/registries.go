package azurebatch

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/layer"
)

// registryLists are the places where a pool has registries. The API returns the passwords of neither.
var registryLists = []string{registriesPath, "start_task.container.registry"}

// signIn tells registries apart by all that the API returns of them.
func signIn(registry tftypes.Value) [3]string {
	return [3]string{
		layer.Text(registry, "registry_server"),
		layer.Text(registry, "user_name"),
		strings.ToLower(layer.Text(registry, "user_assigned_identity_id")),
	}
}

// take removes from registries the first that signs in as like does, and returns it.
func take(registries *[]tftypes.Value, like tftypes.Value) (tftypes.Value, bool) {
	i := slices.IndexFunc(*registries, func(r tftypes.Value) bool { return signIn(r) == signIn(like) })
	if i < 0 {
		return tftypes.Value{}, false
	}
	found := (*registries)[i]
	*registries = slices.Delete(*registries, i, i+1)
	return found, true
}

// inOrderOf returns pool with its registries in the order that model has them. Those that model lacks come last.
func inOrderOf(pool, model tftypes.Value) tftypes.Value {
	rest := layer.Elements(layer.Get(pool, registriesPath))
	if len(rest) < 2 {
		return pool
	}
	var ordered []tftypes.Value
	for _, wanted := range layer.Elements(layer.Get(model, registriesPath)) {
		if registry, ok := take(&rest, wanted); ok {
			ordered = append(ordered, registry)
		}
	}
	return layer.Put(pool, registriesPath, append(ordered, rest...))
}

// copyPasswords gives each registry of pool the password of its counterpart in model, where wanted holds for that.
func copyPasswords(pool, model tftypes.Value, wanted func(password tftypes.Value) bool) tftypes.Value {
	for _, path := range registryLists {
		registries, others := layer.Elements(layer.Get(pool, path)), layer.Elements(layer.Get(model, path))
		for i, registry := range registries {
			if other, ok := take(&others, registry); ok && layer.Text(other, "user_name") != "" && wanted(layer.Get(other, "password")) {
				registries[i] = layer.Put(registry, "password", layer.Get(other, "password"))
			}
		}
		if len(registries) > 0 {
			pool = layer.Put(pool, path, registries)
		}
	}
	return pool
}

func isBlank(password tftypes.Value) bool {
	return password.IsNull() || password.Equal(tftypes.NewValue(tftypes.String, ""))
}

// withPasswordsOf returns pool with the passwords that model has.
func withPasswordsOf(pool, model tftypes.Value) tftypes.Value {
	return copyPasswords(pool, model, func(password tftypes.Value) bool { return !isBlank(password) })
}

// lessNewPasswords returns pool without the passwords that state lacks for a registry that it has, as after an import.
func lessNewPasswords(pool, state tftypes.Value) tftypes.Value {
	return copyPasswords(pool, state, isBlank)
}

func hasUserNames(pool tftypes.Value) bool {
	return slices.ContainsFunc(layer.Elements(layer.Get(pool, registriesPath)), func(registry tftypes.Value) bool {
		return layer.Text(registry, "user_name") != ""
	})
}
