package worker_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/worker"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// Google's provider speaks protocol 5 and has a schema of over 4 MiB; Helm's speaks 6. None is configured here, so
// none calls out.
func TestVendorBinaries(t *testing.T) {
	for binary, resource := range map[string]string{
		"terraform-provider-azurerm": "azurerm_batch_pool",
		"terraform-provider-google":  "google_composer_environment",
		"terraform-provider-helm":    "helm_release",
	} {
		t.Run(binary, func(t *testing.T) {
			pool := worker.NewPool(worker.Options{Path: testenv.Tool(t, binary), Env: []string{"HOME=" + t.TempDir()}})
			t.Cleanup(func() { assert.NoError(t, pool.Close()) })

			schema, err := pool.GetProviderSchema(t.Context(), nil)
			require.NoError(t, err)
			require.Contains(t, schema.ResourceSchemas, resource)

			typ := schema.ResourceSchemas[resource].ValueType().(tftypes.Object)
			unset := map[string]tftypes.Value{}
			for name, attribute := range typ.AttributeTypes {
				unset[name] = tftypes.NewValue(attribute, nil)
			}
			config, err := tfprotov6.NewDynamicValue(typ, tftypes.NewValue(typ, unset))
			require.NoError(t, err)
			resp, err := pool.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: resource, Config: &config})
			require.NoError(t, err)
			require.NotEmpty(t, resp.Diagnostics)
			assert.Regexp(t, `(?i)required`, resp.Diagnostics[0].Summary)
			assert.NotEmpty(t, resp.Diagnostics[0].Attribute.Steps())
			assert.Equal(t, 1, pool.Stats().Started)
		})
	}
}
