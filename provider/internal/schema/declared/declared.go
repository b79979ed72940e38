// Package declared reads a patches/<package>.types.yaml file: an upstream's wire schema, written down with descriptions
// of our own, so that SDKs can be made without the upstream. docs/adding-a-package.md describes the format.
package declared

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"go.yaml.in/yaml/v3"
)

// self is the key under which a type or a block describes itself, beside its fields.
const self = "is"

// node is a type or a field. An attribute is written as its line alone.
type node struct {
	line   string
	fields map[string]node
}

func (n *node) UnmarshalYAML(value *yaml.Node) error {
	if value.Kind == yaml.ScalarNode {
		return value.Decode(&n.line)
	}
	err := value.Decode(&n.fields)
	n.line = n.fields[self].line
	delete(n.fields, self)
	return err
}

// Parse returns the schema that the text declares. It cannot tell sets from lists, and has no versions or timeouts.
func Parse(text []byte) (*tfprotov6.GetProviderSchemaResponse, error) {
	var file struct {
		Shared               map[string]node // Only a home for anchors.
		Settings             node
		Resources, Functions map[string]node
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return nil, err
	}
	settings, err := block("settings", file.Settings.line, file.Settings.fields)
	if err != nil {
		return nil, err
	}
	schema := &tfprotov6.GetProviderSchemaResponse{Provider: &tfprotov6.Schema{Block: settings}}
	if schema.ResourceSchemas, err = schemas("resources", file.Resources); err != nil {
		return nil, err
	}
	schema.DataSourceSchemas, err = schemas("functions", file.Functions)
	return schema, err
}

func schemas(section string, types map[string]node) (map[string]*tfprotov6.Schema, error) {
	all := map[string]*tfprotov6.Schema{}
	for name, n := range types {
		fields := map[string]node{"id": {line: "optional computed string"}} // SDKv2 gives every type this one.
		maps.Copy(fields, n.fields)
		b, err := block(section+"."+name, n.line, fields)
		if err != nil {
			return nil, err
		}
		all[name] = &tfprotov6.Schema{Block: b}
	}
	return all, nil
}

var (
	fieldLine = regexp.MustCompile(
		`^(required|optional computed|optional|computed)( secret)?( deprecated)? ([a-z()]+)(?:\. (.+))?$`)

	valueTypes = map[string]tftypes.Type{
		"string": tftypes.String, "number": tftypes.Number, "bool": tftypes.Bool,
		"list(string)": tftypes.List{ElementType: tftypes.String},
		"map(string)":  tftypes.Map{ElementType: tftypes.String},
	}
)

func block(path, description string, fields map[string]node) (*tfprotov6.SchemaBlock, error) {
	b := &tfprotov6.SchemaBlock{Description: description}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := addField(b, path+"."+name, name, fields[name]); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func addField(b *tfprotov6.SchemaBlock, path, name string, n node) error {
	parts := fieldLine.FindStringSubmatch(n.line)
	if parts == nil {
		return fmt.Errorf(`%s: cannot read %q: write a line such as "optional string. What it is."`, path, n.line)
	}
	use, typeName := parts[1], parts[4]
	a := &tfprotov6.SchemaAttribute{
		Name: name, Type: valueTypes[typeName], Description: parts[5],
		Optional: strings.Contains(use, "optional"), Computed: strings.Contains(use, "computed"),
		Required: use == "required", Sensitive: parts[2] != "", Deprecated: parts[3] != "",
	}
	inner, err := block(path, a.Description, n.fields)
	if err != nil {
		return err
	}
	switch {
	case a.Type != nil && len(n.fields) == 0:
		b.Attributes = append(b.Attributes, a)
	case typeName == "blocks" && use == "computed" && len(inner.BlockTypes) == 0:
		// A block that only the provider fills in is an attribute on the wire.
		a.NestedType = &tfprotov6.SchemaObject{
			Nesting: tfprotov6.SchemaObjectNestingModeList, Attributes: inner.Attributes,
		}
		b.Attributes = append(b.Attributes, a)
	case (typeName == "block" || typeName == "blocks") && !a.Computed && !a.Sensitive:
		inner.Deprecated = a.Deprecated
		nested := &tfprotov6.SchemaNestedBlock{
			TypeName: name, Nesting: tfprotov6.SchemaNestedBlockNestingModeList, Block: inner,
		}
		if a.Required {
			nested.MinItems = 1
		}
		if typeName == "block" {
			nested.MaxItems = 1
		}
		b.BlockTypes = append(b.BlockTypes, nested)
	default:
		return fmt.Errorf("%s: there is no %q with %d fields", path, use+parts[2]+" "+typeName, len(n.fields))
	}
	return nil
}
