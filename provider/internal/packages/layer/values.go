package layer

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// Elements returns a copy of the elements of a list or a set. One that is absent, null or unknown has none.
func Elements(v tftypes.Value) []tftypes.Value {
	var elements []tftypes.Value
	if v.Type() == nil || !v.IsKnown() || v.As(&elements) != nil {
		return nil
	}
	return append([]tftypes.Value(nil), elements...)
}

// Get returns what v has at a dotted path, which leads through lists of one element. Where there is no such place,
// the result is the zero Value.
func Get(v tftypes.Value, path string) tftypes.Value {
	for name := range strings.SplitSeq(path, ".") {
		if elements := Elements(v); len(elements) == 1 {
			v = elements[0]
		}
		v = tfvalue.Attr(v, name)
	}
	return v
}

// Put returns v with a new value at a path, or v itself where Get finds no such place. The value is a tftypes.Value,
// or what tftypes.NewValue takes for the type that is there.
func Put(v tftypes.Value, path string, value any) tftypes.Value {
	if elements := Elements(v); len(elements) == 1 {
		return tftypes.NewValue(v.Type(), []tftypes.Value{Put(elements[0], path, value)})
	}
	name, rest, nested := strings.Cut(path, ".")
	old := tfvalue.Attr(v, name)
	if old.Type() == nil {
		return v
	}
	if nested {
		return tfvalue.With(v, name, Put(old, rest, value))
	}
	if typed, ok := value.(tftypes.Value); ok {
		return tfvalue.With(v, name, typed)
	}
	return tfvalue.With(v, name, tftypes.NewValue(old.Type(), value))
}

// Text returns the known string at a path, and "" for anything else.
func Text(v tftypes.Value, path string) string { return tfvalue.String(Get(v, path)) }

// Default returns v with value at a path where it has null.
func Default(v tftypes.Value, path string, value any) tftypes.Value {
	if !Get(v, path).IsNull() {
		return v
	}
	return Put(v, path, value)
}
