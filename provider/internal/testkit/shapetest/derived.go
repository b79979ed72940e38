package shapetest

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type property struct {
	Type                        string
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *property
	Secret, Deprecated          bool
}

type object struct {
	Properties map[string]property
	Required   []string
}

type pulumiShapes struct {
	Types     map[string]object
	Functions map[string]struct{ Inputs, Outputs object }
	Resources map[string]struct {
		object
		InputProperties map[string]property
		RequiredInputs  []string
	}
}

// singular holds the lists whose Pulumi name is the plural of their Terraform name.
var singular = map[string]string{
	"attributeDefinitions": "attribute_definition",
	"columnsComputeds":     "columns_computed",
	"columnsMetadatas":     "columns_metadata",
	"columnsPhysicals":     "columns_physical",
	"distributions":        "distribution",
	"kafkaClusters":        "kafka_cluster",
	"watermarks":           "watermark",
}

// autoNamed holds the attributes that Terraform requires and the Pulumi shapes do not.
var autoNamed = map[string]string{
	"confluent_business_metadata": "name",
	"confluent_environment":       "displayName",
	"confluent_tag":               "name",
}

var capital = regexp.MustCompile(`\B[A-Z]`)

func snake(name string) string {
	if terraform, ok := singular[name]; ok {
		return terraform
	}
	return strings.ToLower(capital.ReplaceAllString(name, "_$0"))
}

func typeName(token string) string {
	name := strings.TrimPrefix(token[strings.LastIndex(token, ":")+1:], "get")
	return "confluent_" + snake(name)
}

// addDerived adds to resp what only the Pulumi shapes have.
func addDerived(t testing.TB, resp *tfprotov6.GetProviderSchemaResponse) {
	var shapes pulumiShapes
	read(t, "confluent/pulumi-shapes.json", &shapes)
	for token, r := range shapes.Resources {
		if name := typeName(token); resp.ResourceSchemas[name] == nil {
			resp.ResourceSchemas[name] = shapes.schema(object{r.InputProperties, append(r.RequiredInputs, autoNamed[name])}, r.object)
		}
	}
	for token, f := range shapes.Functions {
		if name := typeName(token); strings.HasPrefix(token, "confluentcloud:") && resp.DataSourceSchemas[name] == nil {
			resp.DataSourceSchemas[name] = shapes.schema(f.Inputs, f.Outputs)
		}
	}
}

func (s pulumiShapes) schema(inputs, outputs object) *tfprotov6.Schema {
	inputs.Properties, outputs.Properties = withID(inputs.Properties), withID(outputs.Properties)
	outputs.Required = append(outputs.Required, "id")
	return &tfprotov6.Schema{Block: s.block(inputs, outputs)}
}

// withID adds the attribute that SDKv2 gives to every resource and data source.
func withID(properties map[string]property) map[string]property {
	out := map[string]property{"id": {Type: "string"}}
	maps.Copy(out, properties)
	return out
}

func (s pulumiShapes) block(inputs, outputs object) *tfprotov6.SchemaBlock {
	out := &tfprotov6.SchemaBlock{}
	for _, name := range slices.Sorted(maps.Keys(outputs.Properties)) {
		p := outputs.Properties[name]
		_, input := inputs.Properties[name]
		required := slices.Contains(inputs.Required, name)
		nested, isObject := s.object(p)
		if !isObject || !input {
			out.Attributes = append(out.Attributes, &tfprotov6.SchemaAttribute{
				Name: snake(name), Type: s.valueType(p), Sensitive: p.Secret, Deprecated: p.Deprecated,
				Required: required, Optional: input && !required, Computed: !required && slices.Contains(outputs.Required, name),
			})
			continue
		}
		b := &tfprotov6.SchemaNestedBlock{
			TypeName: snake(name), Nesting: tfprotov6.SchemaNestedBlockNestingModeList, Block: s.block(nested, nested),
		}
		if required {
			b.MinItems = 1
		}
		if p.Items == nil {
			b.MaxItems = 1
		}
		out.BlockTypes = append(out.BlockTypes, b)
	}
	return out
}

// object returns the type of a property that is an object or a list of objects.
func (s pulumiShapes) object(p property) (object, bool) {
	if p.Items != nil {
		p = *p.Items
	}
	o, ok := s.Types[strings.TrimPrefix(p.Ref, "#/types/")]
	return o, ok
}

func (s pulumiShapes) valueType(p property) tftypes.Type {
	if o, ok := s.object(p); ok {
		attributes := map[string]tftypes.Type{}
		for name, nested := range o.Properties {
			attributes[snake(name)] = s.valueType(nested)
		}
		return tftypes.List{ElementType: tftypes.Object{AttributeTypes: attributes}}
	}
	switch {
	case p.Items != nil:
		return tftypes.List{ElementType: s.valueType(*p.Items)}
	case p.AdditionalProperties != nil:
		return tftypes.Map{ElementType: s.valueType(*p.AdditionalProperties)}
	}
	return primitives[p.Type]
}
