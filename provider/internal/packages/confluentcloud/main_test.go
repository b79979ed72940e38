package confluentcloud_test

import (
	"io"
	"log"
	"maps"
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/shapetest"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "bulkhead")
	if err != nil || os.Setenv("BULKHEAD_HOME", home) != nil || os.Setenv("BULKHEAD_UPSTREAM_CONFLUENT", "builtin") != nil {
		log.Fatal("cannot set up the environment")
	}
	defer func() { _ = os.RemoveAll(home) }()
	log.SetOutput(io.Discard)
	m.Run()
}

// builtin is the package on its built-in engine, which reaches nothing but loopback.
func builtin(testing.TB) packages.Package {
	p := confluentcloud.Package()
	engine := p.Builtin
	p.Builtin = func(bool) (tfprotov6.ProviderServer, error) { return engine(true) }
	return p
}

// derivedSchema has all of Confluent's types: the built-in engine's own, and the others as the published SDK implies.
func derivedSchema(t testing.TB) wireSchema {
	schema, exact := shapetest.Derived(t), builtinSchema(t)
	schema.Provider = exact.Provider
	maps.Copy(schema.ResourceSchemas, exact.ResourceSchemas)
	maps.Copy(schema.DataSourceSchemas, exact.DataSourceSchemas)
	return schema
}

// eachFullSchema runs a test on the schemas that have all of Confluent's types. The recorded one is an extra.
func eachFullSchema(t *testing.T, test func(*testing.T, wireSchema)) {
	t.Run("derived", func(t *testing.T) { test(t, derivedSchema(t)) })
	t.Run("recorded", func(t *testing.T) { test(t, shapetest.Recorded(t)) })
}

// eachSchema runs a test on those, and on the built-in engine's.
func eachSchema(t *testing.T, test func(*testing.T, wireSchema)) {
	t.Run("built-in", func(t *testing.T) { test(t, builtinSchema(t)) })
	eachFullSchema(t, test)
}

// echoing is the package on an engine that has the schema and accepts everything.
func echoing(schema wireSchema) packages.Package {
	p := confluentcloud.Package()
	p.Builtin = func(bool) (tfprotov6.ProviderServer, error) { return shapetest.Echo(schema), nil }
	return p
}

var engines = map[string]func(testing.TB) packages.Package{
	"built-in": builtin,
	"derived":  func(t testing.TB) packages.Package { return echoing(derivedSchema(t)) },
	"recorded": func(t testing.TB) packages.Package { return echoing(shapetest.Recorded(t)) },
}
