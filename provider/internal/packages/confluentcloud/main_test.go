package confluentcloud_test

import (
	"io"
	"log"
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

// recorded is the package on an engine that has the whole schema of Confluent's binary.
func recorded(t testing.TB) packages.Package {
	p, schema := confluentcloud.Package(), shapetest.Confluent(t)
	p.Builtin = func(bool) (tfprotov6.ProviderServer, error) { return shapetest.Echo(schema), nil }
	return p
}

var engines = map[string]func(testing.TB) packages.Package{"built-in": builtin, "recorded": recorded}
