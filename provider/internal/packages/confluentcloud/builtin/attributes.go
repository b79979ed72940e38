package builtin

import (
	"errors"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
)

// This file has the vocabulary in which schemas are declared, and typed access to their values.

type (
	attributes = map[string]*schema.Schema
	option     func(*schema.Schema)
)

func declare(kind schema.ValueType, element any, description string, options []option) *schema.Schema {
	s := &schema.Schema{Type: kind, Elem: element, Description: description}
	for _, apply := range options {
		apply(s)
	}
	return s
}

func str(description string, options ...option) *schema.Schema {
	return declare(schema.TypeString, nil, description, options)
}

func integer(description string, options ...option) *schema.Schema {
	return declare(schema.TypeInt, nil, description, options)
}

func boolean(description string, options ...option) *schema.Schema {
	return declare(schema.TypeBool, nil, description, options)
}

func strMap(description string, options ...option) *schema.Schema {
	return declare(schema.TypeMap, &schema.Schema{Type: schema.TypeString}, description, options)
}

func strList(description string, options ...option) *schema.Schema {
	return declare(schema.TypeList, &schema.Schema{Type: schema.TypeString}, description, options)
}

func block(description string, fields attributes, options ...option) *schema.Schema {
	return declare(schema.TypeList, &schema.Resource{Schema: fields}, description, options)
}

// reference is a block that names another object by its id.
func reference(description string, id *schema.Schema, options ...option) *schema.Schema {
	return block(description, attributes{"id": id}, options...)
}

func required(s *schema.Schema)  { s.Required = true }
func optional(s *schema.Schema)  { s.Optional = true }
func computed(s *schema.Schema)  { s.Computed = true }
func forceNew(s *schema.Schema)  { s.ForceNew = true }
func sensitive(s *schema.Schema) { s.Sensitive = true }
func unordered(s *schema.Schema) { s.Type = schema.TypeSet }
func single(s *schema.Schema)    { s.MinItems, s.MaxItems = 1, 1 }
func atMostOne(s *schema.Schema) { s.MaxItems = 1 }
func notEmpty(s *schema.Schema)  { s.ValidateFunc = validation.StringIsNotEmpty }

func defaultTo(value any) option { return func(s *schema.Schema) { s.Default = value } }

// atLeast also keeps a number within the 32 bits that the API has for it.
func atLeast(least int) option {
	return func(s *schema.Schema) { s.ValidateFunc = validation.IntBetween(least, 1<<31-1) }
}

func oneOf(values ...string) option {
	return func(s *schema.Schema) { s.ValidateFunc = validation.StringInSlice(values, false) }
}

func matching(pattern, message string) option {
	return func(s *schema.Schema) { s.ValidateFunc = validation.StringMatch(regexp.MustCompile(pattern), message) }
}

func exactlyOneOf(names ...string) option { return func(s *schema.Schema) { s.ExactlyOneOf = names } }

func conflictsWith(names ...string) option { return func(s *schema.Schema) { s.ConflictsWith = names } }

// sameIf hides the difference between two values that mean the same.
func sameIf(same func(before, after string) bool) option {
	return func(s *schema.Schema) {
		s.DiffSuppressFunc = func(_, before, after string, _ *schema.ResourceData) bool { return same(before, after) }
	}
}

// values is what a plan and an apply have in common.
type values interface{ Get(key string) any }

// fields are the values of one block.
type fields map[string]any

func (f fields) Get(key string) any { return f[key] }

func text(v values, key string) string {
	s, _ := v.Get(key).(string)
	return s
}

func number(v values, key string) int {
	n, _ := v.Get(key).(int)
	return n
}

func flag(v values, key string) bool {
	b, _ := v.Get(key).(bool)
	return b
}

func list(v values, key string) []any {
	if set, ok := v.Get(key).(*schema.Set); ok {
		return set.List()
	}
	items, _ := v.Get(key).([]any)
	return items
}

// blocks returns the blocks of a list or set. One in which nothing is set is nil.
func blocks(v values, key string) []fields {
	var out []fields
	for _, item := range list(v, key) {
		f, _ := item.(map[string]any)
		out = append(out, f)
	}
	return out
}

func texts(v values, key string) []string {
	out := []string{}
	for _, item := range list(v, key) {
		s, _ := item.(string)
		out = append(out, s)
	}
	return out
}

func textMap(v values, key string) map[string]string {
	raw, _ := v.Get(key).(map[string]any)
	out := make(map[string]string, len(raw))
	for name := range raw {
		out[name] = text(fields(raw), name)
	}
	return out
}

// changes is a plan or an apply, which know the state from before them.
type changes interface{ GetChange(key string) (any, any) }

// prior gives the values from before the change.
type prior struct{ changes }

func (p prior) Get(key string) any {
	before, _ := p.GetChange(key)
	return before
}

// configured reports whether the program itself sets a top-level attribute.
func configured(d *schema.ResourceData, key string) bool {
	config := d.GetRawConfig()
	return !config.IsNull() && !config.GetAttr(key).IsNull()
}

// changed returns the new text of an attribute, or nil if it stays as it is.
func changed(d *schema.ResourceData, key string) *string {
	if !d.HasChange(key) {
		return nil
	}
	return new(text(d, key))
}

// shows reports whether a reply has the value that was sent, if one was.
func shows[T comparable](sent *T, got T) bool { return sent == nil || *sent == got }

// unlessZero returns nil for a value that a request should leave out.
func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// filled reports whether none of the texts is empty.
func filled(texts ...string) bool { return !slices.Contains(texts, "") }

// one is the value of a list of a single block.
func one(f fields) []any { return []any{map[string]any(f)} }

func store(d *schema.ResourceData, f fields) error {
	var errs []error
	for key, value := range f {
		errs = append(errs, d.Set(key, value))
	}
	return errors.Join(errs...)
}
