package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// schemas holds upstream's schema, fetched on first use, with the patch's secrets marked.
type schemas struct {
	source tfprotov6.ProviderServer
	patch  *patch.Patch

	mu     sync.Mutex
	all    *tfprotov6.GetProviderSchemaResponse
	shapes map[*tfprotov6.Schema]shape
}

// response returns a shallow copy of the schema. A failure is not remembered.
func (s *schemas) response(ctx context.Context) (*tfprotov6.GetProviderSchemaResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all == nil {
		resp, err := s.source.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
		all := *resp
		if err != nil || diag.HasError(all.Diagnostics) {
			return &all, err
		}
		all.Provider = markSecrets(all.Provider, s.patch.Provider.Secrets)
		all.ResourceSchemas, all.DataSourceSchemas = s.marked(all.ResourceSchemas), s.marked(all.DataSourceSchemas)
		s.all, s.shapes = &all, map[*tfprotov6.Schema]shape{}
	}
	all := *s.all
	return &all, nil
}

func (s *schemas) loaded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all != nil
}

func (s *schemas) marked(types map[string]*tfprotov6.Schema) map[string]*tfprotov6.Schema {
	types = maps.Clone(types)
	for name, schema := range types {
		types[name] = markSecrets(schema, s.patch.Secrets(name))
	}
	return types
}

// markSecrets returns schema with the attributes at paths sensitive. Upstream's copy is left as it is. The protocol
// has no flag for a field within an attribute's type, so such a path is left to the caller's side.
func markSecrets(schema *tfprotov6.Schema, paths []string) *tfprotov6.Schema {
	if schema == nil || len(paths) == 0 {
		return schema
	}
	return &tfprotov6.Schema{Version: schema.Version, Block: markBlock(schema.Block, "", paths)}
}

func markBlock(block *tfprotov6.SchemaBlock, prefix string, paths []string) *tfprotov6.SchemaBlock {
	out := *block
	out.Attributes, out.BlockTypes = slices.Clone(block.Attributes), slices.Clone(block.BlockTypes)
	for i, attribute := range out.Attributes {
		marked := *attribute
		marked.Sensitive = marked.Sensitive || slices.Contains(paths, prefix+attribute.Name)
		out.Attributes[i] = &marked
	}
	for i, nested := range out.BlockTypes {
		marked := *nested
		marked.Block = markBlock(nested.Block, prefix+nested.TypeName+".", paths)
		out.BlockTypes[i] = &marked
	}
	return &out
}

func isDataSource(call tfrpc.Call) bool {
	return call.Method == "ReadDataSource" || call.Method == "ValidateDataResourceConfig"
}

// of returns the shape of the values in a call.
func (s *schemas) of(ctx context.Context, call tfrpc.Call) (shape, error) {
	return s.find(ctx, func(all *tfprotov6.GetProviderSchemaResponse) (*tfprotov6.Schema, error) {
		schema := all.ResourceSchemas[call.TypeName()]
		if isDataSource(call) {
			schema = all.DataSourceSchemas[call.TypeName()]
		}
		if schema == nil {
			return nil, fmt.Errorf("the provider has no type called %q", call.TypeName())
		}
		return schema, nil
	})
}

func (s *schemas) provider(ctx context.Context) (shape, error) {
	return s.find(ctx, func(all *tfprotov6.GetProviderSchemaResponse) (*tfprotov6.Schema, error) { return all.Provider, nil })
}

func (s *schemas) find(
	ctx context.Context, pick func(*tfprotov6.GetProviderSchemaResponse) (*tfprotov6.Schema, error),
) (shape, error) {
	all, err := s.response(ctx)
	if err != nil {
		return shape{}, err
	}
	if i := slices.IndexFunc(all.Diagnostics, diag.IsError); i >= 0 {
		return shape{}, errors.New(diag.Text(all.Diagnostics[i]))
	}
	schema, err := pick(all)
	if err != nil {
		return shape{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.shapes[schema]
	if !ok {
		found = shape{valueType: schema.ValueType(), block: new(tfprotov6.SchemaBlock)}
		if schema != nil && schema.Block != nil {
			found.block = schema.Block
		}
		s.shapes[schema] = found
	}
	return found, nil
}

// shape encodes and decodes the values of one schema.
type shape struct {
	block     *tfprotov6.SchemaBlock
	valueType tftypes.Type
}

func (s shape) null() tftypes.Value { return tftypes.NewValue(s.valueType, nil) }

func (s shape) decode(v *tfprotov6.DynamicValue) (tftypes.Value, error) {
	if tfrpc.IsNull(v) {
		return s.null(), nil
	}
	value, err := v.Unmarshal(s.valueType)
	if err != nil {
		return s.null(), fmt.Errorf("cannot decode a value by the provider's schema: %w", err)
	}
	return value, nil
}

// encode takes a value that was decoded by the same shape, and so cannot fail.
func (s shape) encode(v tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(s.valueType, v)
	if err != nil {
		panic(err)
	}
	return &encoded
}

func (s shape) view(v tftypes.Value) tfvalue.View { return tfvalue.ViewOf(v, s.block) }

// secrets returns the strings in v that the schema or the extra paths call secret.
func (s shape) secrets(v tftypes.Value, extra []string) []string {
	var out []string
	view := s.view(v)
	for _, path := range append(sensitivePaths(s.block.Attributes, s.block.BlockTypes), extra...) {
		out = append(out, tfvalue.Strings(tfvalue.At(view, path))...)
	}
	return out
}

func sensitivePaths(attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock) []string {
	var paths []string
	below := func(name string, inner []string) {
		for _, path := range inner {
			paths = append(paths, name+"."+path)
		}
	}
	for _, attribute := range attributes {
		if attribute.Sensitive || attribute.WriteOnly {
			paths = append(paths, attribute.Name)
		} else if attribute.NestedType != nil {
			below(attribute.Name, sensitivePaths(attribute.NestedType.Attributes, nil))
		}
	}
	for _, nested := range blocks {
		if nested.Block != nil {
			below(nested.TypeName, sensitivePaths(nested.Block.Attributes, nested.Block.BlockTypes))
		}
	}
	return paths
}
