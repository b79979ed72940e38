package conf

import (
	"fmt"
	"slices"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const codeValuesClash diag.Code = "BH5207"

// loadValues takes the values that pass through, and checks that ours can be added to them.
func (m *Model) loadValues(input any) {
	m.Partial = m.Partial || holdsUnknown(input)
	m.valuesUnknown = tfvalue.IsUnknown(input)
	m.values = shaped[tfvalue.View](m, input, m.quote("values"), "an object")
	shaped[tfvalue.View](m, m.values["podAnnotations"], m.quoteValue("podAnnotations"), "an object")
	for _, name := range []string{"volumes", "volumeMounts", "env"} {
		shaped[[]any](m, m.values[name], m.quoteValue(name), "a list")
	}

	for _, g := range m.groups {
		if _, given := m.values[g.key()]; given {
			why := "files given there would escape the checks and the checksum, and be run as templates"
			if g.guest() {
				why = "the chart has no such value, and would ignore it"
			}
			m.report(diag.Diagnostic{
				Code:     codeValuesClash,
				Headline: fmt.Sprintf("%s cannot be passed through", m.quoteValue(g.key())),
				Why:      why,
				Help:     fmt.Sprintf("move it up to %s, which has the same shape", m.quote(g.Attribute())),
			})
		}
		if g.guest() && g.mounted() {
			m.reserve(g, "volumes", g.volume(), "rename the volume")
		}
		if g.guest() && g.set {
			m.reserve(g, "env", g.variable, fmt.Sprintf("remove the variable, and set %s", m.quote(g.Attribute()+".dir")))
		}
	}
}

// shaped returns v as a T, and reports a value that is known to be something else.
func shaped[T any](m *Model, v any, name, shape string) T {
	typed, ok := v.(T)
	if !ok && v != nil && !tfvalue.IsUnknown(v) {
		m.report(diag.Diagnostic{
			Code: codeValuesClash, Headline: fmt.Sprintf("%s must be %s", name, shape), Help: "write it as the chart's `values.yaml` has it",
		})
	}
	return typed
}

// reserve refuses an entry of a list whose name a group needs for itself.
func (m *Model) reserve(g *group, value, name, help string) {
	if slices.ContainsFunc(list(m.values[value]), func(entry any) bool { return member(entry, "name") == name }) {
		m.report(diag.Diagnostic{
			Code:     codeValuesClash,
			Headline: fmt.Sprintf("%s has an entry named `%s`", m.quoteValue(value), name),
			Why:      fmt.Sprintf("%s adds one of that name", m.quote(g.Attribute())),
			Help:     help,
		})
	}
}

func (m *Model) quoteValue(path string) string { return "`" + m.spell("values") + "." + path + "`" }

// member returns a string within an object, or "".
func member(object any, name string) string {
	text, _ := tfvalue.At(object, name).(string)
	return text
}
