package bridge_test

import (
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
)

func TestMistakesFailOnlyAResourceThatWouldBeWritten(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	first, second := l.run(t).Make("Widget", "first", nil), l.run(t).Make("Widget", "second", nil)
	mistaken := Map{"zoen": secret("hunter2"), "colour": "red"}

	p := l.run(t)
	for _, r := range []Resource{first, second} {
		diff, err := p.Plan(r, mistaken)
		require.NoError(t, err)
		assert.Equal(t, pulumirpc.DiffResponse_DIFF_NONE, diff.Changes)
	}
	diagtest.Want(t, p.Logged(), "BH2101", "warning (first)", "did you mean `zone`?", "`colour`", "does not change")
	assert.Equal(t, 1, strings.Count(p.Logged(), "warning ("), p.Logged())
	checked, err := p.CheckInputs(first, mistaken)
	require.NoError(t, err)
	assert.Equal(t, first.Inputs, checked)

	_, err = p.Write(first, mistaken, Options{}) // As follows a failed create, whatever the plan.
	assert.ErrorContains(t, err, "BH2101")
	_, err = p.Plan(first, Map{"colour": "red", "size": 4})
	refused(t, err, "BH2101", "`colour`")
	_, err = p.Plan(first, Map{"zone": "no-such-zone"})
	refused(t, err, "BH2010", "no-such-zone")
	_, err = p.CheckInputs(Resource{URN: first.URN}, mistaken) // As a replacement is checked.
	assert.ErrorContains(t, err, "BH2101")
	_, err = p.CheckInputs(first, Map{"size": "large"})
	refused(t, err, "BH2102")

	_, err = p.Write(first, Map{"size": 4}, Options{})
	require.NoError(t, err, "mended inputs are written")
}

func TestDifferentMistakesWithOneHeadlineAreEachShown(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	p := l.run(t)
	for _, block := range []string{"network", "credentials"} {
		r := l.run(t).Make("Widget", block, nil)
		_, err := p.CheckInputs(r, Map{block: Map{}})
		require.NoError(t, err)
		_, err = p.Diff(t.Context(), &pulumirpc.DiffRequest{
			Urn: r.URN, Id: r.ID, Olds: p.Struct(r.Outputs), News: p.Struct(r.Inputs), // As with ignoreChanges.
		})
		require.NoError(t, err)
		assert.Contains(t, p.Logged(), "warning ("+block+")")
	}
}
