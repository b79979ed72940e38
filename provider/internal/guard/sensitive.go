package guard

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
)

// withSensitive returns a copy of upstream's schema in which the patch's secrets are sensitive too.
func withSensitive(all tfprotov6.GetProviderSchemaResponse, p *patch.Patch) *tfprotov6.GetProviderSchemaResponse {
	all.Provider = markSecrets(all.Provider, p.Provider.Secrets)
	all.ResourceSchemas, all.DataSourceSchemas = maps.Clone(all.ResourceSchemas), maps.Clone(all.DataSourceSchemas)
	for _, types := range []map[string]*tfprotov6.Schema{all.ResourceSchemas, all.DataSourceSchemas} {
		for name, schema := range types {
			types[name] = markSecrets(schema, p.Secrets(name))
		}
	}
	return &all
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
