package composer_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/composertest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/packagetest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

type (
	object    = bridgetest.Map
	resource  = bridgetest.Resource
	installed = map[string]string
)

const (
	pipsReason = "dbt-core 1.0 has requirement jinja2==2.11, but you have jinja2 3.1"
	index      = "https://robot:index-password@pypi.example/simple"
)

// fixture is the plugin, in process, on the real google binary and a local Composer, where dbt-core 1.0 clashes.
type fixture struct {
	*bridgetest.Provider
	t      *testing.T
	google *composertest.Server
}

func start(t *testing.T) fixture {
	google := composertest.Start(t)
	google.OnInstall(func(packages installed, _ string) error {
		if packages["dbt-core"] == "==1.0" {
			return errors.New(pipsReason + " (looked in https://other:their-password@other.example/simple)")
		}
		return nil
	})
	packagetest.Isolate(t, composer.Package(), google.Env())
	return fixture{bridgetest.New(t, composer.Package()).Start(composertest.Settings()), t, google}
}

// seeded starts with the environment "etl", which has one package of somebody else's.
func seeded(t *testing.T) fixture {
	f := start(t)
	f.google.Seed("etl", installed{"theirs": "==1"})
	return f
}

// nextRun makes the provider forget the run so far.
func (f fixture) nextRun() { f.Start(composertest.Settings()) }

func extras(packages object, indexes ...any) object {
	inputs := object{"environment": composertest.Name("etl"), "extraPackages": packages}
	if indexes != nil {
		inputs["extraIndexUrls"] = indexes
	}
	return inputs
}

func environment(software object) object {
	return object{"name": "etl", "config": object{"softwareConfig": software}}
}

func (f fixture) absent(typ string) resource { return resource{URN: f.URN(typ, "new")} }

func (f fixture) step(old resource, inputs object) string {
	f.t.Helper()
	return packagetest.Step(f.t, f.Provider, old, inputs)
}

func (f fixture) update(old resource, inputs object) resource {
	f.t.Helper()
	require.Equal(f.t, "update", f.step(old, inputs))
	r, err := f.Write(old, inputs, bridgetest.Options{})
	require.NoError(f.t, err)
	return r
}

// fail returns the state and the error that a write leaves.
func (f fixture) fail(old resource, inputs object, o bridgetest.Options) (resource, string) {
	f.t.Helper()
	r, err := f.Write(old, inputs, o)
	require.Error(f.t, err)
	return r, err.Error()
}

func (f fixture) refresh(r resource) resource {
	f.t.Helper()
	r, err := f.Refresh(r)
	require.NoError(f.t, err)
	return r
}

func (f fixture) remove(r resource) {
	f.t.Helper()
	require.NoError(f.t, f.Remove(r, bridgetest.Options{}))
}

func (f fixture) writes() []string { return composertest.Kinds(f.google.TakeWrites()) }

func (f fixture) pipConf() string {
	text, _ := f.google.PipConf("etl")
	return text
}

// stored returns the packages in the state of either resource.
func stored(r resource) installed {
	outputs := pulumitest.Plain(r.Outputs).(object)
	members, _ := outputs["extraPackages"].(object)
	if config, ok := outputs["config"].(object); ok {
		members, _ = config["softwareConfig"].(object)["pypiPackages"].(object)
	}
	packages := installed{}
	for name, specifier := range members {
		packages[name] = specifier.(string)
	}
	return packages
}
