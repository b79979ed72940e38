package publishedsdk

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Schema is the part of a Pulumi schema that programs and stacks depend on. Its maps are keyed by token.
type Schema struct {
	Config   Object
	Provider Entity
	// Methods lists the tokens of the provider's methods, which are not among the Functions.
	Methods   []string
	Resources map[string]Entity
	Functions map[string]Entity
	// Types holds the nested types. In an SDK, one that is never an input has no Inputs, and likewise for Outputs.
	Types map[string]Entity
}

// Entity is a resource, a function or a nested type.
type Entity struct{ Inputs, Outputs Object }

// Object holds properties by name.
type Object map[string]Property

// Property is one input or output. An SDK shows Secret only on the properties of resources and of the provider.
type Property struct {
	Type                         Type
	Required, Secret, Deprecated bool
}

// Type is a property's type.
type Type struct {
	// Kind is "string", "boolean", "integer", "number", "any", "array", "map" or "object".
	Kind string
	// Elem is the element of an array or a map.
	Elem *Type
	// Token is an object's key in Schema.Types.
	Token string
}

// Parse reads a Pulumi package schema, as `pulumi package get-schema` prints it.
func Parse(t testing.TB, text []byte) Schema {
	t.Helper()
	var spec struct {
		Config struct {
			Variables map[string]propertySpec
			Defaults  []string // The schema's name for the required settings.
		}
		Provider  objectSpec
		Resources map[string]objectSpec
		Functions map[string]struct{ Inputs, Outputs objectSpec }
		Types     map[string]objectSpec
	}
	require.NoError(t, json.Unmarshal(text, &spec))
	s := Schema{
		Config:    object(spec.Config.Variables, spec.Config.Defaults),
		Provider:  spec.Provider.resource(),
		Methods:   slices.Sorted(maps.Values(spec.Provider.Methods)),
		Resources: map[string]Entity{}, Functions: map[string]Entity{}, Types: map[string]Entity{},
	}
	// A provider's outputs are strings, so the generators leave out its other properties.
	maps.DeleteFunc(s.Provider.Outputs, func(_ string, p Property) bool { return p.Type.Kind != "string" })
	for token, r := range spec.Resources {
		s.Resources[token] = r.resource()
	}
	for token, f := range spec.Functions {
		if !slices.Contains(s.Methods, token) {
			s.Functions[token] = Entity{
				object(f.Inputs.Properties, f.Inputs.Required), object(f.Outputs.Properties, f.Outputs.Required),
			}
		}
	}
	for token, nested := range spec.Types {
		in, out := nested.Required, nested.Required
		if sides := nested.Language.Nodejs; sides != nil {
			in, out = sides.RequiredInputs, sides.RequiredOutputs
		}
		s.Types[token] = Entity{object(nested.Properties, in), object(nested.Properties, out)}
	}
	return s
}

type objectSpec struct {
	Properties, InputProperties map[string]propertySpec
	Required, RequiredInputs    []string
	Methods                     map[string]string
	Language                    struct {
		Nodejs *struct{ RequiredInputs, RequiredOutputs []string }
	}
}

func (o objectSpec) resource() Entity {
	return Entity{object(o.InputProperties, o.RequiredInputs), object(o.Properties, o.Required)}
}

type propertySpec struct {
	Type                        string
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *propertySpec
	Secret                      bool
	DeprecationMessage          string
	Deprecated                  bool // In a schema whose texts were taken out.
}

func object(specs map[string]propertySpec, required []string) Object {
	o := Object{}
	for name, p := range specs {
		o[name] = Property{
			Type: *p.typ(), Required: slices.Contains(required, name), Secret: p.Secret,
			Deprecated: p.Deprecated || p.DeprecationMessage != "",
		}
	}
	return o
}

func (p propertySpec) typ() *Type {
	token, nested := strings.CutPrefix(p.Ref, "#/types/")
	switch {
	case nested:
		return &Type{Kind: "object", Token: token}
	case p.Ref == "pulumi.json#/Any":
		return &Type{Kind: "any"}
	case p.Items != nil:
		return &Type{Kind: "array", Elem: p.Items.typ()}
	case p.AdditionalProperties != nil:
		return &Type{Kind: "map", Elem: p.AdditionalProperties.typ()}
	}
	return &Type{Kind: p.Type}
}
