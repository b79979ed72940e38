package confluentcloud_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
)

// engineless is the package with an engine that cannot start.
func engineless() packages.Package {
	p := confluentcloud.Package()
	p.Builtin = func(bool) (tfprotov6.ProviderServer, error) { return nil, errors.New("an engine was started") }
	return p
}

// served is the plugin's answer to GetSchema, which the SDKs are made from too.
func served(t *testing.T) pschema.PackageSpec {
	resp, err := bridgetest.New(t, engineless()).GetSchema(t.Context(), nil)
	require.NoError(t, err)
	var spec pschema.PackageSpec
	require.NoError(t, json.Unmarshal([]byte(resp.GetSchema()), &spec))
	return spec
}

func TestGetSchemaHasEveryTypeAndStartsNoEngine(t *testing.T) {
	spec := served(t)
	assert.Len(t, spec.Resources, 64)
	assert.Len(t, spec.Functions, 63+len(spec.Provider.Methods))
	assert.Contains(t, spec.Resources, "confluentcloud:index/kafkaClientQuota:KafkaClientQuota")
}

func TestDeclaredTypesAgreeWithTheBuiltInEngine(t *testing.T) {
	declared := must(confluentcloud.Package().Declared())
	c := mapping.Compare(declared, builtinSchema(t))
	assert.Empty(t, c.Differences)
	assert.Len(t, c.Lacking, 64-11+63-6)
}

func TestEveryTypeAndInputIsDescribed(t *testing.T) {
	described := func(text, place string) {
		assert.Regexp(t, `\.$`, text, "%s needs a sentence in patches/confluentcloud.types.yaml", place)
		assert.NotRegexp(t, "`confluent_[a-z_]+`", text, "%s names a Terraform type", place)
	}
	check := func(token, description string, inputs map[string]pschema.PropertySpec) {
		described(description, token)
		for name, p := range inputs {
			described(p.Description, token+" "+name)
		}
	}
	spec := served(t)
	check("provider", spec.Provider.Description, spec.Provider.InputProperties)
	for token, r := range spec.Resources {
		check(token, r.Description, r.InputProperties)
	}
	delete(spec.Functions, spec.Provider.Methods["terraformConfig"])
	for token, f := range spec.Functions {
		var inputs map[string]pschema.PropertySpec
		if f.Inputs != nil {
			inputs = f.Inputs.Properties
		}
		check(token, f.Description, inputs)
	}
}
