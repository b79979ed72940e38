package builtin_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// obj is a configuration or a state as plain data: obj, []any, string, int, bool, nil or unknown.
type obj = map[string]any

var unknown = tftypes.UnknownValue

func one(o obj) []any { return []any{o} }

func ref(id any) []any { return one(obj{"id": id}) }

// with returns o with more, which wins.
func with(o obj, more ...obj) obj {
	out := obj{}
	for _, m := range append([]obj{o}, more...) {
		maps.Copy(out, m)
	}
	return out
}

// at follows a path such as "owner.0.id", and returns nil where it leads nowhere.
func at(v any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		switch parent := v.(type) {
		case obj:
			v = parent[step]
		case []any:
			i, _ := strconv.Atoi(step)
			if v = nil; i < len(parent) {
				v = parent[i]
			}
		default:
			return nil
		}
	}
	return v
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toJSON(v any) string { return string(must(json.Marshal(v))) }

func encode(s *tfprotov6.Schema, o obj) *tfprotov6.DynamicValue {
	value := tftypes.NewValue(s.ValueType(), nil)
	if o != nil {
		value = toValue(s.ValueType(), o)
	}
	return new(must(tfprotov6.NewDynamicValue(s.ValueType(), value)))
}

func toValue(typ tftypes.Type, v any) tftypes.Value {
	switch v := v.(type) {
	case obj:
		out := map[string]tftypes.Value{}
		if object, ok := typ.(tftypes.Object); ok {
			for name := range v {
				if object.AttributeTypes[name] == nil {
					panic("the schema has no attribute " + name)
				}
			}
			for name, attribute := range object.AttributeTypes {
				out[name] = toValue(attribute, v[name])
			}
		} else {
			for key, element := range v {
				out[key] = toValue(typ.(tftypes.Map).ElementType, element)
			}
		}
		return tftypes.NewValue(typ, out)
	case []any:
		var element tftypes.Type
		if set, ok := typ.(tftypes.Set); ok {
			element = set.ElementType
		} else {
			element = typ.(tftypes.List).ElementType
		}
		out := []tftypes.Value{}
		for _, item := range v {
			out = append(out, toValue(element, item))
		}
		return tftypes.NewValue(typ, out)
	}
	return tftypes.NewValue(typ, v)
}

func decode(s *tfprotov6.Schema, v *tfprotov6.DynamicValue) obj {
	if v == nil {
		return nil
	}
	o, _ := fromValue(must(v.Unmarshal(s.ValueType()))).(obj)
	return o
}

func fromValue(v tftypes.Value) any {
	if !v.IsKnown() {
		return unknown
	}
	if v.IsNull() {
		return nil
	}
	switch v.Type().(type) {
	case tftypes.Object, tftypes.Map:
		var attributes map[string]tftypes.Value
		_ = v.As(&attributes)
		out := obj{}
		for name, attribute := range attributes {
			out[name] = fromValue(attribute)
		}
		return out
	case tftypes.List, tftypes.Set:
		var items []tftypes.Value
		_ = v.As(&items)
		out := []any{}
		for _, item := range items {
			out = append(out, fromValue(item))
		}
		return out
	}
	switch {
	case v.Type().Is(tftypes.Bool):
		var b bool
		_ = v.As(&b)
		return b
	case v.Type().Is(tftypes.Number):
		var f big.Float
		_ = v.As(&f)
		n, _ := f.Int64()
		return int(n)
	case v.Type().Is(tftypes.String):
		return tfvalue.String(v)
	}
	panic(fmt.Sprint("unexpected type ", v.Type()))
}

// propose merges a configuration with a prior state, as a client does before it asks for a plan. Without a prior
// state, it only fills in the absent blocks.
func propose(b *tfprotov6.SchemaBlock, prior, config obj) obj {
	out := with(config)
	for _, a := range b.Attributes {
		if a.Computed && config[a.Name] == nil {
			out[a.Name] = prior[a.Name]
		}
	}
	for _, nested := range b.BlockTypes {
		if nested.Nesting == tfprotov6.SchemaNestedBlockNestingModeSingle {
			continue
		}
		items, _ := config[nested.TypeName].([]any)
		olds, _ := prior[nested.TypeName].([]any)
		merged := []any{}
		for i, item := range items {
			var old obj
			for j, candidate := range olds {
				if nested.Nesting == tfprotov6.SchemaNestedBlockNestingModeList && i == j ||
					nested.Nesting == tfprotov6.SchemaNestedBlockNestingModeSet && tfvalue.Covers(candidate, item) {
					old = candidate.(obj)
				}
			}
			merged = append(merged, propose(nested.Block, old, item.(obj)))
		}
		out[nested.TypeName] = merged
	}
	return out
}
