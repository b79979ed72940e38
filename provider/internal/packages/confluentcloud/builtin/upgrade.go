package builtin

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// withUpgraders sets the schema version of r to the number of steps, and has step n lift state from version n.
// Every step leaves newer state alone, since state that has lost its version is taken for version 0.
func withUpgraders(r *schema.Resource, steps ...upgrade) *schema.Resource {
	r.SchemaVersion = len(steps)
	r.StateUpgraders = make([]schema.StateUpgrader, len(steps))
	older := maps.Clone(r.Schema)
	for version := len(steps) - 1; version >= 0; version-- {
		step := steps[version]
		older[step.oldString] = str("", optional)
		r.StateUpgraders[version] = schema.StateUpgrader{
			Version: version,
			Type:    (&schema.Resource{Schema: older}).CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				if value, ok := state[step.oldString].(string); ok {
					delete(state, step.oldString)
					step.set(state, value)
				}
				return state, nil
			},
		}
	}
	return r
}

// upgrade moves a string attribute of an older schema to its new place.
type upgrade struct {
	oldString string
	set       func(state map[string]any, value string)
}

var (
	clusterBecameBlock = upgrade{"kafka_cluster", func(state map[string]any, id string) {
		state["kafka_cluster"] = one(fields{"id": id})
	}}
	endpointWasRenamed = upgrade{"http_endpoint", func(state map[string]any, endpoint string) {
		if endpoint != "" {
			state["rest_endpoint"] = endpoint
		}
	}}
)
