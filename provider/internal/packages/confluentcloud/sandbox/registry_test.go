package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
)

func TestASubjectsLife(t *testing.T) {
	w := start(t, sandbox.Faults{})
	const subject = "/subjects/team%2Forders"
	w.registry.want(422, "POST %s/versions %s", subject, schemaJSON("{"))
	id := w.registry.want(200, "POST %s/versions %s", subject, schemaJSON(`{ "type" : "string" }`)).at("id")
	assert.Equal(t, `{"type":"string"}`, w.registry.want(200, "GET %s/versions/latest", subject).at("schema"))
	again := `{"schema": "{\"type\":\n\"string\"}", "references": [], "ruleSet": {"domainRules": []}}`
	assert.Equal(t, id, w.registry.want(200, "POST %s/versions %s", subject, again).at("id"))
	assert.Equal(t, "1", w.registry.want(200, "POST %s %s", subject, again).at("version"))
	w.registry.want(404, "POST %s %s", subject, schemaJSON(`"bytes"`))
	assert.Equal(t, "team/orders", w.registry.want(200, "GET /schemas?subjectPrefix=team").at("0.subject"))

	user := `{"schema": "\"int\"", "references": [{"name": "n", "subject": "team/orders", "version": %d}]}`
	w.registry.want(422, "POST /subjects/user/versions "+user, 2)
	w.registry.want(200, "POST /subjects/user/versions "+user, 1)
	assert.Equal(t, "42206", w.registry.want(422, "DELETE %s/versions/1", subject).at("error_code"))
	w.registry.want(200, "DELETE /subjects/user")

	assert.Equal(t, "40407", w.registry.want(404, "DELETE %s/versions/1?permanent=true", subject).at("error_code"))
	w.registry.want(200, "DELETE %s/versions/1", subject)
	w.registry.want(404, "GET %s/versions/latest", subject)
	assert.True(t, w.State().Schemas[0].Deleted)
	w.registry.want(200, "DELETE %s/versions/1?permanent=true", subject)
	assert.Equal(t, "user", w.State().Schemas[0].Subject)
}

func TestAvroCompatibility(t *testing.T) {
	w := start(t, sandbox.Faults{})
	const (
		a        = `{"name": "a", "type": "int"}`
		b        = `,{"name": "b", "type": "int"}`
		optional = `,{"name": "b", "type": ["null", "int"], "default": null}`
		symbols  = `{"name": "e", "type": {"type": "enum", "name": "E", "symbols": [%s]}}`
	)
	for i, c := range []struct {
		level   string
		history []string
		next    string
		want    bool
	}{
		{"BACKWARD", nil, a, true},
		{"BACKWARD", []string{a}, a + b, false},
		{"BACKWARD", []string{a + b}, a, true},
		{"FORWARD", []string{a}, a + b, true},
		{"FORWARD", []string{a + b}, a, false},
		{"FULL", []string{a}, a + optional, true},
		{"NONE", []string{a}, a + b, true},
		{"BACKWARD", []string{a}, `{"name": "a", "type": "long"}`, true},
		{"FULL", []string{a}, `{"name": "a", "type": "long"}`, false},
		{"BACKWARD", []string{a}, `{"name": "z", "aliases": ["a"], "type": "int"}`, true},
		{"BACKWARD", []string{a + optional}, a + b, false},
		{"BACKWARD", []string{fmt.Sprintf(symbols, `"X", "Y"`)}, fmt.Sprintf(symbols, `"X"`), false},
		{"BACKWARD", []string{a + b, a}, a + `,{"name": "b", "type": "string", "default": ""}`, true},
		{"BACKWARD_TRANSITIVE", []string{a + b, a}, a + `,{"name": "b", "type": "string", "default": ""}`, false},
	} {
		w.registry.want(200, `PUT /config/s%d {"compatibility": %q}`, i, c.level)
		for _, fields := range c.history {
			w.registry.want(200, "POST /subjects/s%d/versions %s", i, record(fields))
		}
		verdict := w.registry.want(200, "POST /compatibility/subjects/s%d/versions?verbose=true %s", i, record(c.next))
		assert.Equal(t, fmt.Sprint(c.want), verdict.at("is_compatible"), "%+v: %s", c, verdict.text)
		w.registry.want(map[bool]int{true: 200, false: 409}[c.want], "POST /subjects/s%d/versions %s", i, record(c.next))
	}
}

func TestSubjectConfigKeepsWhatAPutLeavesOut(t *testing.T) {
	w := start(t, sandbox.Faults{})
	w.registry.want(404, "GET /config/s?defaultToGlobal=false")
	w.registry.want(422, `PUT /config/s {"compatibility": "full"}`)
	w.registry.want(200, `PUT /config/s {"compatibility": "FULL"}`)
	w.registry.want(200, `PUT /config/s {"normalize": true}`)
	assert.Equal(t, []sandbox.SubjectConfig{{Registry: "lsrc-1", Subject: "s", Compatibility: "FULL", Normalize: true}}, w.State().SubjectConfigs)

	other := w.SeedRegistry("lsrc-2")
	client{t, w.URL, other.Key, other.Secret}.want(404, "GET /config/s")
	w.registry.want(200, "DELETE /config/s")
	w.registry.want(404, "DELETE /config/s")
}
