package composer

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/pip"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/layer"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// Upstream makes an environment's packages exactly those that it is given. So it is given those that the program
// declares together with those that are managed elsewhere. The state lists both, and the private state tells them apart.
const (
	environmentType = "google_composer_environment"
	pypiPath        = "config.software_config.pypi_packages"
	// ownedKey holds the canonical names of the packages that the resource has declared. It is stored in users' state.
	ownedKey = "bulkhead_packages"
)

func validateEnvironment(ctx context.Context, x *layer.Exchange) {
	checkPackages(ctx, x, environmentType, pypiPath)
	x.Send(ctx)
}

// declared returns the packages among the inputs. Without a software configuration, upstream leaves all of it alone.
func declared(x *layer.Exchange) (pip.Packages, bool) {
	v := layer.Get(x.Config, pypiPath)
	return packagesOf(v), v.Type() != nil && v.IsFullyKnown()
}

func (p *provider) planEnvironment(ctx context.Context, x *layer.Exchange) {
	owned := ownedIn(x.Private)
	if wanted, ok := declared(x); ok && !x.Prior.IsNull() {
		all := p.allPackages(x, x.Prior, wanted, owned)
		x.Config, x.Wanted = putPackages(x.Config, all), putPackages(x.Wanted, all)
		owned = append(owned, wanted.Names()...) // An update can fail after it has installed them.
	}
	if x.Send(ctx) {
		x.Private = withOwned(x.Private, owned)
	}
}

// allPackages returns what the environment of a state is to have.
func (p *provider) allPackages(x *layer.Exchange, state tftypes.Value, wanted pip.Packages, owned []string) pip.Packages {
	id, claims := layer.Text(x.Prior, "id"), &p.session.Load().claims
	claims.set(id, id, wanted.Names())
	return packagesOf(layer.Get(state, pypiPath)).With(wanted, claims.unclaimed(id, owned))
}

func (p *provider) applyEnvironment(ctx context.Context, x *layer.Exchange) {
	owned := ownedIn(x.Private)
	wanted, manages := declared(x)
	if x.Prior.IsNull() {
		owned = wanted.Names()
	} else if manages {
		done, err := p.session.Load().claims.writing.Lock(ctx, layer.Text(x.Prior, "id"))
		if err != nil {
			x.Report(failure(err))
			return
		}
		defer done()
		// Packages may have come from elsewhere since the state was written.
		now, ok := x.Reread(ctx)
		if !ok {
			return
		}
		all := p.allPackages(x, now, wanted, owned)
		x.Prior = putPackages(x.Prior, packagesOf(layer.Get(now, pypiPath)))
		x.Config, x.Wanted = putPackages(x.Config, all), putPackages(x.Wanted, all)
		owned = wanted.Names()
	}
	if !x.Send(ctx) {
		return
	}
	x.Private = withOwned(x.Private, owned)
	if x.Failed() && x.Prior.IsNull() {
		// Upstream lists packages that it could not install. The guard reads the real ones, if it can.
		x.State = putPackages(x.State, nil)
	}
}

func readEnvironment(ctx context.Context, x *layer.Exchange) {
	owned := ownedIn(x.Private)
	if x.Send(ctx) {
		held := packagesOf(layer.Get(x.State, pypiPath)).Names()
		x.Private = withOwned(x.Private, slices.DeleteFunc(owned, func(name string) bool { return !slices.Contains(held, name) }))
	}
}

// entries returns the members of a map of strings. One that is absent, null or unknown has none.
func entries(v tftypes.Value) map[string]tftypes.Value {
	var members map[string]tftypes.Value
	if v.Type() == nil || !v.IsKnown() || v.As(&members) != nil {
		return nil
	}
	return members
}

func packagesOf(v tftypes.Value) pip.Packages {
	packages := pip.Packages{}
	for name, specifier := range entries(v) {
		packages[name] = tfvalue.String(specifier)
	}
	return packages
}

func putPackages(environment tftypes.Value, packages pip.Packages) tftypes.Value {
	if old := layer.Get(environment, pypiPath); old.IsFullyKnown() && maps.Equal(packagesOf(old), packages) {
		return environment // Null stays null.
	}
	members := map[string]tftypes.Value{}
	for name, specifier := range packages {
		members[name] = tftypes.NewValue(tftypes.String, specifier)
	}
	return layer.Put(environment, pypiPath, members)
}

func privateFields(private []byte) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(private, &fields) != nil || fields == nil {
		return map[string]json.RawMessage{}
	}
	return fields
}

func ownedIn(private []byte) []string {
	var names []string
	_ = json.Unmarshal(privateFields(private)[ownedKey], &names) // Without the key, it owns none.
	return names
}

func withOwned(private []byte, names []string) []byte {
	fields := privateFields(private)
	if delete(fields, ownedKey); len(names) > 0 {
		fields[ownedKey], _ = json.Marshal(slices.Compact(slices.Sorted(slices.Values(names)))) // Strings always encode.
	}
	encoded, _ := json.Marshal(fields) // The fields are valid JSON.
	return encoded
}
