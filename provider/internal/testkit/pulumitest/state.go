package pulumitest

import (
	"encoding/json"
	"strings"

	"github.com/stretchr/testify/require"
)

// Resource is one entry of a stack's state. Secrets in Inputs and Outputs are wrapped: see [IsSecret] and [Plain].
type Resource struct {
	URN, ID, Type, Provider string
	Custom                  bool
	Inputs, Outputs         map[string]any
	// InitErrors is not empty for a resource whose create or update failed part of the way.
	InitErrors []string
}

// Name is the name that the program gave to the resource.
func (r Resource) Name() string { return urnName(r.URN) }

func urnName(urn string) string {
	parts := strings.SplitN(urn, "::", 4)
	return parts[len(parts)-1]
}

// State is an exported stack.
type State struct {
	// JSON is the whole export, with its secrets in clear. [Stack.ImportState] takes it back.
	JSON string `json:"-"`
	// Resources includes the stack itself, components and providers.
	Resources []Resource
	// Pending holds the operations that were in flight when a command died.
	Pending []struct {
		Type     string
		Resource Resource
	} `json:"pending_operations"`
}

// Managed lists the resources that a provider manages.
func (s State) Managed() []Resource {
	var found []Resource
	for _, r := range s.Resources {
		if r.Custom && !strings.HasPrefix(r.Type, "pulumi:") {
			found = append(found, r)
		}
	}
	return found
}

// IDs lists the ids of the resources of one type, given as a token or as its last part, such as "KafkaTopic".
func (s State) IDs(typ string) []string {
	var ids []string
	for _, r := range s.Managed() {
		if r.Type == typ || strings.HasSuffix(r.Type, ":"+typ) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// Find returns the first managed resource with this name.
func (s State) Find(name string) (Resource, bool) {
	for _, r := range s.Managed() {
		if r.Name() == name {
			return r, true
		}
	}
	return Resource{}, false
}

// Export reads the stack's state.
func (s *Stack) Export() State {
	s.t.Helper()
	var export struct{ Deployment State }
	export.Deployment.JSON = s.decode(&export, "stack", "export", "--show-secrets")
	return export.Deployment
}

// ImportState replaces the stack's state with an export.
func (s *Stack) ImportState(export string) {
	s.t.Helper()
	s.Run("stack", "import", "--file", s.WriteFile("export.json", export))
}

// Outputs reads the stack's outputs, with secrets in clear.
func (s *Stack) Outputs() map[string]any {
	s.t.Helper()
	var outputs map[string]any
	s.decode(&outputs, "stack", "output", "--json", "--show-secrets")
	return outputs
}

// Plan runs a preview, which must succeed, and gives the steps for each resource that would change, by its name:
// "create", "update", "delete", or for a replacement its steps in order, such as "create-replacement replace
// delete-replaced". The stack itself and default providers are left out.
func (s *Stack) Plan(args ...string) map[string]string {
	s.t.Helper()
	var preview struct{ Steps []struct{ Op, URN string } }
	s.decode(&preview, "preview", append([]string{"--json", "--show-replacement-steps"}, args...)...)
	plan := map[string]string{}
	for _, step := range preview.Steps {
		name := urnName(step.URN)
		defaultProvider := strings.Contains(step.URN, "::pulumi:providers:") && strings.HasPrefix(name, "default")
		if step.Op != "same" && !defaultProvider && !strings.Contains(step.URN, "::pulumi:pulumi:Stack::") {
			plan[name] = strings.TrimSpace(plan[name] + " " + step.Op)
		}
	}
	return plan
}

func (s *Stack) decode(into any, command string, args ...string) string {
	s.t.Helper()
	r := s.Run(command, args...)
	require.NoError(s.t, json.Unmarshal([]byte(r.Stdout), into), r.Output)
	return r.Stdout
}

// Pulumi marks a secret in its state with this member.
const signatureKey, secretSignature = "4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"

// IsSecret reports whether a value of an exported resource is secret as a whole.
func IsSecret(value any) bool {
	wrapper, ok := value.(map[string]any)
	return ok && wrapper[signatureKey] == secretSignature
}

// Plain gives a value of an exported resource with every secret in it unwrapped.
func Plain(value any) any {
	switch v := value.(type) {
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = Plain(item)
		}
		return out
	case map[string]any:
		var inner any
		if text, ok := v["plaintext"].(string); ok && IsSecret(v) && json.Unmarshal([]byte(text), &inner) == nil {
			return Plain(inner)
		}
		out := make(map[string]any, len(v))
		for key, item := range v {
			out[key] = Plain(item)
		}
		return out
	}
	return value
}
