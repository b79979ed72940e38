package pulumischema

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumi/inflector"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
)

const deprecated = "Deprecated by the upstream provider."

// writer describes one entity, and adds its nested types to spec.
type writer struct {
	spec    *schema.PackageSpec
	mapping *mapping.Mapping
	entity  *mapping.Entity
	module  string
}

// side picks the fields of an object that go one way, and says which of them are always there.
type side struct{ has, requires func(*mapping.Field) bool }

var (
	inputs = side{
		has:      (*mapping.Field).Input,
		requires: func(f *mapping.Field) bool { return f.Required },
	}
	outputs = side{
		has:      func(f *mapping.Field) bool { return !f.Hidden },
		requires: func(f *mapping.Field) bool { return f.Required || f.Computed },
	}
)

func (w writer) provider() {
	object := w.entity.Object()
	settings := w.object(w.entity.Name, object, inputs)
	method := w.entity.Token + "/terraformConfig"
	w.spec.Provider = schema.ResourceSpec{
		ObjectTypeSpec: schema.ObjectTypeSpec{
			Description: cmp.Or(w.entity.Description, "Settings for the resources that name this provider, in place of the stack's."),
			Properties:  settings.Properties,
			Required:    settings.Required,
		},
		InputProperties: settings.Properties,
		RequiredInputs:  settings.Required,
		Methods:         map[string]string{"terraformConfig": method},
	}
	w.spec.Functions[method] = terraformConfig(method)

	w.module = "config"
	config := w.object("", object, inputs)
	w.spec.Config = schema.ConfigSpec{Variables: config.Properties, Required: config.Required}
}

// terraformConfig describes the method that the bridge gives to every provider.
func terraformConfig(token string) schema.FunctionSpec {
	return schema.FunctionSpec{
		Description: "Returns the provider's settings under their Terraform names, for use with a Terraform module.",
		Inputs: &schema.ObjectTypeSpec{
			Type:       token,
			Properties: map[string]schema.PropertySpec{"__self__": {TypeSpec: schema.TypeSpec{Type: "ref", Ref: "#/provider"}}},
			Required:   []string{"__self__"},
		},
		ReturnType: &schema.ReturnTypeSpec{ObjectTypeSpec: &schema.ObjectTypeSpec{
			Type: "object",
			Properties: map[string]schema.PropertySpec{
				"result": {TypeSpec: schema.TypeSpec{Type: "object", AdditionalProperties: &schema.TypeSpec{Ref: "pulumi.json#/Any"}}},
			},
			Required: []string{"result"},
		}},
	}
}

func (w writer) resource() schema.ResourceSpec {
	e, object := w.entity, w.entity.Object()
	in := w.object(e.Name, object, inputs)
	out := w.object(e.Name, object, outputs)
	for former, name := range e.FormerNames {
		f := object.ByName(name)
		property := w.property(e.Name, f)
		property.Description = fmt.Sprintf("The former name of `%s`.", f.Key)
		property.DeprecationMessage = fmt.Sprintf("Use `%s`.", f.Key)
		in.Properties[former], out.Properties[former] = property, property
	}
	out.Description = w.mapping.Respell(e, e.Description)
	return schema.ResourceSpec{
		ObjectTypeSpec:  out,
		InputProperties: in.Properties,
		RequiredInputs:  in.Required,
		StateInputs:     &schema.ObjectTypeSpec{Type: "object", Properties: out.Properties},
	}
}

func (w writer) function() schema.FunctionSpec {
	e, object := w.entity, w.entity.Object()
	in := w.object(e.Name, object, side{func(f *mapping.Field) bool {
		return f.Input() && (f.Name != "id" || f.Required || e.ByID)
	}, inputs.requires})
	out := w.object(e.Name, object, outputs)
	spec := schema.FunctionSpec{Description: w.mapping.Respell(e, e.Description), Outputs: &out}
	if len(in.Properties) > 0 {
		spec.Inputs = &in
	}
	return spec
}

func (w writer) object(name string, object *mapping.Type, s side) schema.ObjectTypeSpec {
	spec := schema.ObjectTypeSpec{Type: "object", Properties: map[string]schema.PropertySpec{}}
	for _, f := range object.Fields {
		if s.has(f) {
			spec.Properties[f.Key] = w.property(name, f)
		}
	}
	spec.Required = required(object, s)
	return spec
}

func required(object *mapping.Type, s side) []string {
	var keys []string
	for _, f := range object.Fields {
		if s.has(f) && s.requires(f) {
			keys = append(keys, f.Key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (w writer) property(parent string, f *mapping.Field) schema.PropertySpec {
	name := f.Key
	if f.Type.Kind == mapping.List {
		name = inflector.Singularize(name)
	}
	if parent != "" {
		name = parent + mapping.Title(name)
	}
	spec := schema.PropertySpec{
		TypeSpec:    w.typeSpec(name, f.Type),
		Description: w.mapping.Respell(w.entity, f.Description),
		Secret:      f.Secret,
	}
	if f.Deprecated {
		spec.DeprecationMessage = deprecated
	}
	return spec
}

// typeSpec describes t. An object within it is declared under the given name.
func (w writer) typeSpec(name string, t *mapping.Type) schema.TypeSpec {
	switch t.Kind {
	case mapping.List:
		return schema.TypeSpec{Type: "array", Items: new(w.typeSpec(name, t.Elem))}
	case mapping.Map:
		return schema.TypeSpec{Type: "object", AdditionalProperties: new(w.typeSpec(name, t.Elem))}
	case mapping.Any:
		return schema.TypeSpec{Ref: "pulumi.json#/Any"}
	case mapping.Object:
		token := fmt.Sprintf("%s:%s/%s:%s", w.spec.Name, w.module, name, name)
		if _, declared := w.spec.Types[token]; !declared {
			w.spec.Types[token] = schema.ComplexTypeSpec{ObjectTypeSpec: w.nested(name, t)}
		}
		return schema.TypeSpec{Ref: "#/types/" + token}
	}
	return schema.TypeSpec{Type: string(t.Kind)}
}

// nested describes a type that serves both as an input and as an output. Only TypeScript can tell the two apart.
func (w writer) nested(name string, object *mapping.Type) schema.ObjectTypeSpec {
	in, out := required(object, inputs), required(object, outputs)
	spec := w.object(name, object, outputs)
	spec.Required = in
	if _, isFunction := w.mapping.Functions[w.entity.Token]; isFunction {
		spec.Required = out
	}
	if !slices.Equal(in, out) {
		spec.Language = map[string]schema.RawMessage{"nodejs": raw(map[string]any{
			"requiredInputs": append([]string{}, in...), "requiredOutputs": out,
		})}
	}
	return spec
}
