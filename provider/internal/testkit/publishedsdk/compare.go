package publishedsdk

import (
	"fmt"
	"slices"
	"strings"
)

// Differences lists, in order, where ours departs from the published schema. One departure is allowed: a property may
// be secret in ours alone. To compare a part, first delete the other resources and functions from published. Nested
// types are compared where a property leads to them.
func Differences(published, ours Schema) []string {
	c := comparison{published: published, ours: ours}
	c.object("config", published.Config, ours.Config, outputs)
	c.entity("provider", published.Provider, ours.Provider)
	if !slices.Equal(published.Methods, ours.Methods) {
		c.add("provider", "has the methods %v, not %v", ours.Methods, published.Methods)
	}
	pairs(&c, "", published.Resources, ours.Resources, c.entity)
	pairs(&c, "", published.Functions, ours.Functions, c.entity)
	slices.Sort(c.found)
	return slices.Compact(c.found)
}

type comparison struct {
	published, ours Schema
	found           []string
}

// side picks the inputs or the outputs of an entity.
type side struct {
	name string
	of   func(Entity) Object
}

var (
	inputs  = side{"inputs", func(e Entity) Object { return e.Inputs }}
	outputs = side{"outputs", func(e Entity) Object { return e.Outputs }}
)

func (c *comparison) add(place, format string, args ...any) {
	c.found = append(c.found, place+": "+fmt.Sprintf(format, args...))
}

// pairs compares the values that both maps have, and reports the keys that only one has.
func pairs[V any](c *comparison, prefix string, published, ours map[string]V, compare func(string, V, V)) {
	for key := range ours {
		if _, ok := published[key]; !ok {
			c.add(prefix+key, "is not published")
		}
	}
	for key, want := range published {
		if got, ok := ours[key]; ok {
			compare(prefix+key, want, got)
		} else {
			c.add(prefix+key, "is missing")
		}
	}
}

func (c *comparison) entity(place string, published, ours Entity) {
	for _, s := range []side{inputs, outputs} {
		c.object(place+" "+s.name, s.of(published), s.of(ours), s)
	}
}

func (c *comparison) object(place string, published, ours Object, s side) {
	pairs(c, place+".", published, ours, func(place string, want, got Property) {
		if want.Required != got.Required {
			c.add(place, "required is %t, not %t", got.Required, want.Required)
		}
		if want.Deprecated != got.Deprecated {
			c.add(place, "deprecated is %t, not %t", got.Deprecated, want.Deprecated)
		}
		if want.Secret && !got.Secret {
			c.add(place, "is not secret")
		}
		if want.Type.String() != got.Type.String() {
			c.add(place, "is %s, not %s", got.Type, want.Type)
		} else if token := want.Type.Innermost().Token; token != "" {
			c.object(token+" "+s.name, s.of(c.published.Types[token]), s.of(c.ours.Types[token]), s)
		}
	})
}

// Innermost returns what lies within any arrays and maps.
func (t Type) Innermost() Type {
	if t.Elem != nil {
		return t.Elem.Innermost()
	}
	return t
}

// String gives a text such as "array of string".
func (t Type) String() string {
	if t.Elem != nil {
		return t.Kind + " of " + t.Elem.String()
	}
	return strings.TrimSpace(t.Kind + " " + t.Token)
}
