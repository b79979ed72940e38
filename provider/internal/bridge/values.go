package bridge

import (
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
)

type (
	properties = resource.PropertyMap
	value      = resource.PropertyValue
)

var (
	wire    = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true}
	unknown = resource.MakeComputed(resource.NewProperty(""))
)

// decode reads properties, and keeps them so that their secrets are kept out of the call's messages.
func (c *call) decode(s *structpb.Struct) (properties, error) {
	props, err := plugin.UnmarshalProperties(s, wire)
	c.values = append(c.values, props)
	return props, err
}

func encode(props properties) (*structpb.Struct, error) { return plugin.MarshalProperties(props, wire) }

// plain returns what a secret holds, and any other value as it is.
func plain(v value) value {
	for v.IsSecret() {
		v = v.SecretValue().Element
	}
	return v
}

// withoutSecrets returns v with every secret in it made plain.
func withoutSecrets(v value) value {
	switch v = plain(v); {
	case v.IsArray():
		elements := make([]value, len(v.ArrayValue()))
		for i, element := range v.ArrayValue() {
			elements[i] = withoutSecrets(element)
		}
		return resource.NewProperty(elements)
	case v.IsObject():
		members := properties{}
		for key, member := range v.ObjectValue() {
			members[key] = withoutSecrets(member)
		}
		return resource.NewProperty(members)
	}
	return v
}

// transform rebuilds a value of type t, calling change on each object once its fields are rebuilt. The object is a
// copy, which change may alter. What does not fit the type stays as it is.
func transform(t *mapping.Type, v value, change func(*mapping.Type, properties)) value {
	switch {
	case v.IsSecret():
		return resource.MakeSecret(transform(t, plain(v), change))
	case v.IsArray() && t.Kind == mapping.List:
		elements := make([]value, len(v.ArrayValue()))
		for i, element := range v.ArrayValue() {
			elements[i] = transform(t.Elem, element, change)
		}
		return resource.NewProperty(elements)
	case v.IsObject() && t.Kind == mapping.Map:
		members := v.ObjectValue().Copy()
		for key, member := range members {
			members[key] = transform(t.Elem, member, change)
		}
		return resource.NewProperty(members)
	case v.IsObject() && t.Kind == mapping.Object:
		object := v.ObjectValue().Copy()
		for _, f := range t.Fields {
			if field, ok := object[resource.PropertyKey(f.Key)]; ok {
				object[resource.PropertyKey(f.Key)] = transform(f.Type, field, change)
			}
		}
		change(t, object)
		return resource.NewProperty(object)
	}
	return v
}

func (c *call) transform(props properties, change func(*mapping.Type, properties)) properties {
	return transform(c.entity.Object(), resource.NewProperty(props), change).ObjectValue()
}

// secure returns props with those values secret that the schema calls so, or that are so in one of the sources.
//
// Pulumi does the latter itself only for a provider that it sends no secrets to, and such a provider cannot know what
// to keep out of its messages.
func (c *call) secure(props properties, sources ...properties) properties {
	props = c.transform(props, func(t *mapping.Type, object properties) {
		for _, f := range t.Fields {
			key := resource.PropertyKey(f.Key)
			if v := object[key]; f.Secret && !v.IsNull() && !v.IsSecret() && !v.IsComputed() && !v.IsOutput() {
				object[key] = resource.MakeSecret(v)
			}
		}
	})
	for _, source := range sources {
		inheritSecrets(props, c.transform(source, dropSecretFields))
	}
	// Where a value does not translate exactly, the delta holds a copy of it.
	if delta := props[deltaKey]; holdsCopy(delta) && props.ContainsSecrets() {
		props[deltaKey] = resource.MakeSecret(delta)
	}
	c.values = append(c.values, props)
	return props
}

// dropSecretFields leaves out what the schema makes secret wherever it ends up. Otherwise one password would make the
// whole of its list secret, and hide every name in it from diffs and messages.
func dropSecretFields(t *mapping.Type, object properties) {
	for _, f := range t.Fields {
		if f.Secret {
			delete(object, resource.PropertyKey(f.Key))
		}
	}
}

func inheritSecrets(props, source properties) {
	for key, from := range source {
		switch to, ok := props[key]; {
		case !ok || to.IsSecret() || key == deltaKey:
		case to.IsObject() && from.IsObject():
			inheritSecrets(to.ObjectValue(), from.ObjectValue())
		case from.ContainsSecrets():
			props[key] = resource.MakeSecret(to)
		}
	}
}

func holdsCopy(delta value) bool {
	if !delta.IsObject() {
		return false
	}
	for key, member := range delta.ObjectValue() {
		if key == "replace" || holdsCopy(member) {
			return true
		}
	}
	return false
}

// secretTexts returns every string and number that is, or is within, a secret.
func secretTexts(all []properties) []string {
	var texts []string
	var visit func(v value, secret bool)
	visit = func(v value, secret bool) {
		switch {
		case v.IsSecret():
			visit(plain(v), true)
		case v.IsArray():
			for _, element := range v.ArrayValue() {
				visit(element, secret)
			}
		case v.IsObject():
			for key, member := range v.ObjectValue() {
				if key != defaultsKey && key != deltaKey {
					visit(member, secret)
				}
			}
		case secret && v.IsString():
			texts = append(texts, v.StringValue())
		case secret && v.IsNumber():
			texts = append(texts, strconv.FormatFloat(v.NumberValue(), 'f', -1, 64))
		}
	}
	for _, props := range all {
		visit(resource.NewProperty(props), false)
	}
	return texts
}
