package bridge

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// withoutResults returns a function's arguments with null for each result that is offered as a single value. The
// bridge writes an empty list there, which a provider takes for an attempt to set the result.
func (c *call) withoutResults(config *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	codec := c.codec()
	arguments, err := codec.Decode(config)
	if err != nil || arguments.IsNull() {
		return config
	}
	for _, f := range c.entity.Object().Fields {
		if f.Single && !f.Block && !f.Required && !f.Optional {
			arguments = tfvalue.With(arguments, f.Name, tftypes.NewValue(codec.Type.AttributeTypes[f.Name], nil))
		}
	}
	return codec.Encode(arguments)
}
