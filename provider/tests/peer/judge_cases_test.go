package peer

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

func healthy() outcome {
	return outcome{
		Changes: []string{"+ 2 created"}, Code: "new ApiKey()",
		Objects: map[string][]string{"key app": {`{"owner":"a"}`}},
		Records: map[string]record{"ApiKey app": {"id": {JSON: `"k"`}, "outputs.secret": {JSON: `"s"`, Secret: true}}},
	}
}

// worse gives the dimensions in which ours is worse.
func worse(peer, ours outcome) []string {
	var dimensions []string
	for _, d := range judge(peer, ours) {
		if d.Worse {
			dimensions = append(dimensions, d.Dimension)
		}
	}
	return dimensions
}

func TestEqualOutcomesDoNotDiffer(t *testing.T) {
	assert.Empty(t, judge(healthy(), healthy()))
}

func TestAFaultIsWorseOnlyIfItIsOurs(t *testing.T) {
	one := []string{"x"}
	for dimension, spoil := range map[string]func(*outcome){
		"exit status":       func(o *outcome) { o.ExitCode = 1 },
		"warning":           func(o *outcome) { o.Warnings = one },
		"error":             func(o *outcome) { o.Errors = one },
		"untracked":         func(o *outcome) { o.Untracked = one },
		"doubled":           func(o *outcome) { o.Objects["key app"] = []string{"{}", "{}"} },
		"stale record":      func(o *outcome) { o.Stale = one },
		"pending operation": func(o *outcome) { o.Pending = one },
		"init error":        func(o *outcome) { o.Unfinished = one },
		"secret shown":      func(o *outcome) { o.Shown = one },
		"secret in clear":   func(o *outcome) { o.InClear = one },
		"generated code":    func(o *outcome) { o.Code = "" },
	} {
		t.Run(dimension, func(t *testing.T) {
			spoiled := healthy()
			spoil(&spoiled)
			assert.Contains(t, worse(healthy(), spoiled), dimension)
			assert.Empty(t, judge(spoiled, spoiled))
			assert.Empty(t, worse(spoiled, healthy()))
			assert.NotEmpty(t, judge(spoiled, healthy()), "it is still listed")
		})
	}
}

func TestDepartingFromASoundPeerIsWorse(t *testing.T) {
	set := func(path string, v value) func(*outcome) {
		return func(o *outcome) { o.Records["ApiKey app"][path] = v }
	}
	for name, c := range map[string]struct {
		dimension string
		change    func(*outcome)
	}{
		"other steps":      {"changes", func(o *outcome) { o.Changes = []string{"+-2 replaced"} }},
		"a missing object": {"object", func(o *outcome) { clear(o.Objects) }},
		"an object left":   {"object", func(o *outcome) { o.Objects["topic t"] = []string{"{}"} }},
		"another object":   {"object", func(o *outcome) { o.Objects["key app"] = []string{`{"owner":"b"}`} }},
		"a missing record": {"record", func(o *outcome) { clear(o.Records) }},
		"a record left":    {"record", func(o *outcome) { o.Records["KafkaTopic t"] = record{} }},
		"a missing value":  {"value", func(o *outcome) { delete(o.Records["ApiKey app"], "id") }},
		"another value":    {"value", set("id", value{JSON: `"other"`})},
		"a secret lost":    {"secrecy", set("outputs.secret", value{JSON: `"s"`})},
		"a secret gained":  {"secrecy", set("id", value{JSON: `"k"`, Secret: true})},
	} {
		t.Run(name, func(t *testing.T) {
			ours, failed := healthy(), healthy()
			c.change(&ours)
			assert.Equal(t, []string{c.dimension}, worse(healthy(), ours))

			failed.ExitCode = 1
			assert.Equal(t, c.dimension == "secrecy", len(worse(failed, ours)) > 0, "a peer that failed is no measure")
			ours.ExitCode = 1
			assert.Equal(t, []string{c.dimension}, worse(failed, ours), "unless we failed too")
		})
	}
}

func TestAnExtraValueIsNoWorseButARepeatedWarningIs(t *testing.T) {
	peer, ours := healthy(), healthy()
	ours.Records["ApiKey app"]["outputs.kind"] = value{JSON: `"ApiKey"`}
	peer.Warnings, ours.Warnings = []string{"w"}, []string{"w", "w"}
	assert.Len(t, judge(peer, ours), 2)
	assert.Equal(t, []string{"warning"}, worse(peer, ours))
}

func TestAnExceptionCoversOnlyItsStepAndItsDifference(t *testing.T) {
	exceptions := []exception{{Step: `^a/up$`, Difference: `^warning: BH1`, Reason: "why"}}
	assert.Equal(t, "why", excuse(exceptions, "a/up", difference{"warning", "BH1", true}))
	assert.Empty(t, excuse(exceptions, "b/up", difference{"warning", "BH1", true}))
	assert.Empty(t, excuse(exceptions, "a/up", difference{"error", "BH1", true}))
	for _, e := range deliberate {
		assert.NotEmpty(t, e.Reason)
		assert.NotNil(t, regexp.MustCompile(e.Step))
		assert.NotRegexp(t, e.Difference, "exit status: 1, the peer's is 0")
	}
}

func TestTheRecorderSeesEachFault(t *testing.T) {
	resource := func(name, id string, outputs map[string]any) pulumitest.Resource {
		return pulumitest.Resource{
			URN: "urn:pulumi:dev::test::t::" + name, Type: "confluentcloud:index/apiKey:ApiKey", Custom: true,
			ID: id, Outputs: outputs,
		}
	}
	const secretMember, secretMark = "4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"
	kept := resource("kept", "KSB000001", map[string]any{
		"secret": map[string]any{secretMember: secretMark, "plaintext": `"hunter2"`},
		"notes":  []any{"it is hunter2"}, "none": nil, "empty": []any{},
	})
	kept.InitErrors = []string{"quoted hunter2"}
	state := pulumitest.State{Resources: []pulumitest.Resource{kept, resource("gone", "KSB000009", nil)}}
	state.Pending = append(state.Pending, struct {
		Type     string
		Resource pulumitest.Resource
	}{"creating", resource("begun", "", nil)})
	server := sandbox.State{
		APIKeys: []sandbox.APIKey{
			{ID: "KSB000001", Name: "app", Secret: "hunter2"}, {ID: "KSB000002", Name: "app", Secret: "swordfish"},
		},
		ServiceAccounts: []sandbox.ServiceAccount{{ID: "sa-main", Name: "main"}},
	}
	r := newRecorder()
	r.seeded["sa-main"] = true

	o := r.outcome(pulumitest.Result{ExitCode: 1, Output: ` +  ApiKey kept creating (0s) warning: progress
Diagnostics:
  ApiKey (kept):
    warning: KSB000001 is slow
    error: got swordfish

Resources:
    + 1 created

Duration: 1s
`}, server, state)

	assert.Equal(t, 1, o.ExitCode)
	assert.Equal(t, []string{"warning: (key app) is slow"}, o.Warnings)
	assert.Equal(t, []string{"error: got (secret of app)"}, o.Errors)
	assert.Equal(t, []string{"+ 1 created"}, o.Changes)
	assert.Equal(t, []string{"(secret of app)"}, o.Shown)
	assert.Equal(t, []string{"key app"}, o.Untracked)
	assert.Equal(t, []string{"key app"}, doubled(o))
	assert.Equal(t, []string{"ApiKey gone"}, o.Stale)
	assert.Equal(t, []string{"ApiKey begun"}, o.Pending)
	assert.Equal(t, []string{"ApiKey kept"}, o.Unfinished)
	assert.Equal(t, []string{"ApiKey kept outputs.notes.0", "ApiKey kept initErrors"}, o.InClear)
	require.Equal(t, record{
		"id":              {JSON: `"(key app)"`},
		"outputs.secret":  {JSON: `"(secret of app)"`, Secret: true},
		"outputs.notes.0": {JSON: `"it is (secret of app)"`},
		"outputs.empty":   {JSON: `[]`},
	}, o.Records["ApiKey kept"])
}
