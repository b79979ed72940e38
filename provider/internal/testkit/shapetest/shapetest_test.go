package shapetest_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/shapetest"
)

func TestRecordedIsComplete(t *testing.T) {
	schema := shapetest.Recorded(t)
	assert.Len(t, schema.ResourceSchemas, 64)
	assert.Len(t, schema.DataSourceSchemas, 63)
	assert.EqualValues(t, 2, schema.ResourceSchemas["confluent_kafka_topic"].Version)
}

func TestDerivedIsComplete(t *testing.T) {
	schema := shapetest.Derived(t)
	assert.Len(t, schema.ResourceSchemas, 64)
	assert.Len(t, schema.DataSourceSchemas, 65)

	derived := schema.ResourceSchemas["confluent_environment"].ValueType()
	assert.Equal(t, tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"id": tftypes.String, "display_name": tftypes.String, "resource_name": tftypes.String,
		"stream_governance": tftypes.List{ElementType: tftypes.Object{AttributeTypes: map[string]tftypes.Type{"package": tftypes.String}}},
	}}.String(), derived.String())
}
