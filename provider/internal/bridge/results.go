package bridge

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// withoutResults returns a function's arguments with null for each result that is offered as a single value. The
// bridge writes an empty list there, which a provider takes for an attempt to set the result.
func (c *call) withoutResults(config *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	attributes := maps.Clone(c.attributes(config))
	if attributes == nil {
		return config
	}
	for _, f := range c.entity.Object().Fields {
		if given, ok := attributes[f.Name]; ok && f.Single && !f.Block && !f.Required && !f.Optional {
			attributes[f.Name] = tftypes.NewValue(given.Type(), nil)
		}
	}
	typ := c.entity.Schema.ValueType()
	encoded, err := tfprotov6.NewDynamicValue(typ, tftypes.NewValue(typ, attributes))
	if err != nil {
		return config
	}
	return &encoded
}
