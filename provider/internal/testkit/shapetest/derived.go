package shapetest

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/publishedsdk"
)

// Derived returns a wire schema of all of Confluent's resources and data sources, worked out from the published SDK.
// It has the right attributes and value types, but cannot tell sets from lists, and has no schema versions, timeouts
// or nested secrets. The caller may change the result.
func Derived(t testing.TB) *tfprotov6.GetProviderSchemaResponse {
	t.Helper()
	return derive(publishedsdk.Read(t))
}

// terraformNames holds the attributes whose name is not their Pulumi name in snake case: mostly lists, which Pulumi
// puts in the plural. A list that no patch file names may be left out, as its plural maps back to itself.
var terraformNames = map[string]string{
	"attributeDefinitions": "attribute_definition",
	"azures":               "azure",
	"basics":               "basic",
	"columnsComputeds":     "columns_computed",
	"columnsMetadatas":     "columns_metadata",
	"columnsPhysicals":     "columns_physical",
	"distributions":        "distribution",
	"dnsConfigs":           "dns_config",
	"enterprises":          "enterprise",
	"freights":             "freight",
	"gcps":                 "gcp",
	"kafkaClusters":        "kafka_cluster",
	"link":                 "link_name",
	"standards":            "standard",
	"watermarks":           "watermark",
	"zoneInfos":            "zone_info",
}

// autoNamed holds the inputs that Terraform requires and Pulumi makes up.
var autoNamed = map[string]string{
	"confluent_business_metadata":   "name",
	"confluent_cluster_link":        "link",
	"confluent_environment":         "displayName",
	"confluent_schema_exporter":     "name",
	"confluent_schema_registry_kek": "name",
	"confluent_tag":                 "name",
}

var capital = regexp.MustCompile(`\B[A-Z]`)

func snake(name string) string {
	if terraform, ok := terraformNames[name]; ok {
		return terraform
	}
	return strings.ToLower(capital.ReplaceAllString(name, "_$0"))
}

func typeName(token string) string {
	name := strings.TrimPrefix(token[strings.LastIndex(token, ":")+1:], "get")
	return "confluent_" + snake(name)
}

func derive(s publishedsdk.Schema) *tfprotov6.GetProviderSchemaResponse {
	types := nestedTypes(s.Types)
	resp := &tfprotov6.GetProviderSchemaResponse{
		Provider:          &tfprotov6.Schema{Block: types.block(s.Provider.Inputs, s.Provider.Inputs)},
		ResourceSchemas:   map[string]*tfprotov6.Schema{},
		DataSourceSchemas: map[string]*tfprotov6.Schema{},
	}
	for token, r := range s.Resources {
		if name, ok := autoNamed[typeName(token)]; ok {
			p := r.Inputs[name]
			p.Required = true
			r.Inputs[name] = p
		}
		resp.ResourceSchemas[typeName(token)] = types.schema(r)
	}
	for token, f := range s.Functions {
		resp.DataSourceSchemas[typeName(token)] = types.schema(f)
	}
	return resp
}

type nestedTypes map[string]publishedsdk.Entity

// schema adds the id that SDKv2 gives to every resource and data source.
func (n nestedTypes) schema(e publishedsdk.Entity) *tfprotov6.Schema {
	text := publishedsdk.Type{Kind: "string"}
	inputs, outputs := publishedsdk.Object{"id": {Type: text}}, publishedsdk.Object{"id": {Type: text, Required: true}}
	maps.Copy(inputs, e.Inputs)
	maps.Copy(outputs, e.Outputs)
	return &tfprotov6.Schema{Block: n.block(inputs, outputs)}
}

func (n nestedTypes) block(inputs, outputs publishedsdk.Object) *tfprotov6.SchemaBlock {
	out := &tfprotov6.SchemaBlock{}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		p := outputs[name]
		input, isInput := inputs[name]
		nested, isObject := n[p.Type.Innermost().Token]
		if !isObject || !isInput {
			out.Attributes = append(out.Attributes, &tfprotov6.SchemaAttribute{
				Name: snake(name), Type: n.valueType(p.Type), Sensitive: p.Secret, Deprecated: p.Deprecated,
				Required: input.Required, Optional: isInput && !input.Required, Computed: !input.Required && p.Required,
			})
			continue
		}
		if nested.Outputs == nil { // The provider's blocks are no outputs.
			nested.Outputs = nested.Inputs
		}
		b := &tfprotov6.SchemaNestedBlock{
			TypeName: snake(name), Nesting: tfprotov6.SchemaNestedBlockNestingModeList,
			Block: n.block(nested.Inputs, nested.Outputs),
		}
		if input.Required {
			b.MinItems = 1
		}
		if p.Type.Kind == "object" {
			b.MaxItems = 1
		}
		out.BlockTypes = append(out.BlockTypes, b)
	}
	return out
}

func (n nestedTypes) valueType(t publishedsdk.Type) tftypes.Type {
	if nested, ok := n[t.Innermost().Token]; ok {
		attributes := map[string]tftypes.Type{}
		for name, p := range nested.Outputs {
			attributes[snake(name)] = n.valueType(p.Type)
		}
		return tftypes.List{ElementType: tftypes.Object{AttributeTypes: attributes}}
	}
	switch t.Kind {
	case "array":
		return tftypes.List{ElementType: n.valueType(*t.Elem)}
	case "map":
		return tftypes.Map{ElementType: n.valueType(*t.Elem)}
	}
	return primitives[t.Kind]
}
