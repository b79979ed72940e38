package guard_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

var (
	onProvider = object{"url": "http://a", "key": goodKey, "cluster": "c1"}
	noRoute    = object{"url": nil, "credentials": nil, "cluster": nil}
)

func TestAChangeOfRouteWritesNothing(t *testing.T) {
	for name, c := range map[string]struct{ settings, changes object }{
		"endpoint":        {nil, object{"url": "http://b"}},
		"key":             {nil, object{"credentials": key(goodKey + "2")}},
		"trailing slash":  {nil, object{"url": "http://a/"}},
		"to the provider": {onProvider, noRoute},
	} {
		t.Run(name, func(t *testing.T) {
			r := newWorld(t).existing(nil)
			before := r.state
			r.w.restart(c.settings)
			require.Empty(t, r.up(inputs(c.changes)).said)
			require.False(t, r.replaces)
			require.False(t, r.state.Equal(before))
			require.Equal(t, []string{"configure", "read"}, r.w.calls)

			r.w.restart(nil)
			require.Empty(t, r.up(inputs(nil)).said)
			require.True(t, r.state.Equal(before))
			require.Equal(t, []string{"configure", "read"}, r.w.calls)
		})
	}
}

func TestARouteChangesAlongWithTheObject(t *testing.T) {
	r := newWorld(t).existing(nil)
	require.Empty(t, r.up(inputs(object{"url": "http://b", "size": 4})).said)
	require.Equal(t, "http://b", r.get("url"))
	require.Equal(t, map[string]int{"c1/q": 4}, r.w.held())
}

func TestOnlyAnotherClusterReplaces(t *testing.T) {
	r := newWorld(t).existing(nil)
	for attribute, replaces := range map[string]bool{"url": false, "cluster": true} {
		for _, value := range []string{"other", unknown} {
			r.plan(t.Context(), inputs(object{attribute: value}))
			require.Empty(t, r.said)
			require.Equal(t, replaces, r.replaces, "%s = %s", attribute, value)
		}
	}
}

// Pulumi plans with unknown values to choose the dependents that it deletes before a replacement.
func TestAnUnknownRouteBesideAChangeReplacesNothing(t *testing.T) {
	r := newWorld(t).existing(nil)
	plan := r.plan(t.Context(), inputs(object{"url": unknown, "size": 4}))
	require.Empty(t, r.said)
	require.Empty(t, plan.RequiresReplace)
	planned, err := plan.PlannedState.Unmarshal(r.schema().ValueType())
	require.NoError(t, err)
	view := tfvalue.ViewOf(planned, r.schema().Block)
	require.Equal(t, []any{"c1/q", tfvalue.Unknown{}, int64(4)}, []any{view["id"], view["url"], view["size"]})

	r.plan(t.Context(), inputs(object{"url": unknown, "name": "other"}))
	require.True(t, r.replaces)
}

func TestARouteThatDoesNotWorkIsNotSaved(t *testing.T) {
	r := newWorld(t).existing(nil)
	before := r.state
	diagtest.Want(t, r.up(inputs(object{"url": "http://elsewhere"})).said, "BH2025")
	diagtest.Want(t, r.up(inputs(object{"credentials": key("an-admin-key")})).said,
		"BH1007", "from `credentials`", "takes a key of the cluster", "401 Unauthorized for [secret]", "permission")
	require.True(t, r.state.Equal(before))
}

func TestARouteToAnotherLocationReplacesTheObject(t *testing.T) {
	r := newWorld(t).existing(object{"url": "http://public.east"})
	for url, replaces := range map[string]bool{"http://private.east": false, "http://proxy": false, "http://public.west": true} {
		r.plan(t.Context(), inputs(object{"url": url}))
		require.Equal(t, replaces, r.replaces, url)
	}

	r.w.put("c1/q", -1) // The test's service knows no locations.
	require.Empty(t, r.w.record(queue).up(inputs(object{"url": "http://public.west"})).said)
	require.Empty(t, r.destroy().said, "the old one has the same id, and is deleted all the same")
	require.Contains(t, r.w.calls, "delete")
}

func TestANewKeyIsGivenTimeAndThenBlamed(t *testing.T) {
	r := newWorld(t).existing(nil)
	r.w.failAt("read", func() error { return errors.New("403 Forbidden") })
	diagtest.Want(t, r.up(inputs(object{"credentials": key(goodKey + "2")})).said, "BH2026", "403 Forbidden", "permission")
	require.Greater(t, len(r.w.calls), 2, "it is read more than once")

	r.w.calls = nil
	diagtest.Want(t, r.up(inputs(object{"url": "http://b"})).said, "BH2010", "403 Forbidden")
	require.Equal(t, []string{"read"}, r.w.calls, "only a new key is waited for")
}

func TestASavedKeyThatWasDeleted(t *testing.T) {
	r := newWorld(t).existing(nil)
	r.state = r.w.value(r.schema(), inputs(object{"id": "c1/q", "credentials": key("deleted-key")}))
	diagtest.Want(t, r.refresh().said, "BH1008", "without a refresh")
	require.Empty(t, r.up(inputs(nil)).said)
	require.Empty(t, r.refresh().said)
}

func TestATrailingSlashIsKeptForTheCallerOnly(t *testing.T) {
	r := newWorld(t).existing(object{"url": "http://a//"})
	require.Empty(t, r.refresh().said)
	require.Equal(t, "http://a//", r.get("url"))
	require.Empty(t, r.destroy().said)
}

func TestAnotherClustersObjectIsNeverTouched(t *testing.T) {
	w := newWorld(t)
	w.restart(onProvider)
	r := w.record(queue).up(inputs(noRoute))
	w.put("c2/q", 7)
	w.restart(object{"url": "http://a", "key": goodKey, "cluster": "c2"})

	r.plan(t.Context(), inputs(noRoute))
	diagtest.Want(t, r.said, "BH1006", "warning: ")
	diagtest.Want(t, r.up(object{"name": "q", "size": 4}).said, "BH1006", "error: ", "`c1`", "`c2`", "the provider's `cluster`")
	diagtest.Want(t, r.refresh().said, "BH1006", "error: ")
	diagtest.Want(t, r.destroy().said, "BH1006", "error: ")
	require.Equal(t, []string{"configure"}, w.calls)
	require.Equal(t, "c1/q", r.get("id"))
}

func TestWhatThisRunCreatedIsNotDeleted(t *testing.T) {
	w := newWorld(t)
	old := w.existing(nil)
	renamed := w.record(queue).up(inputs(nil))
	diagtest.Want(t, old.destroy().said, "BH2023")
	require.True(t, old.state.IsNull())
	require.Len(t, w.held(), 1)

	w.restart(nil)
	require.Empty(t, renamed.destroy().said)
	require.Empty(t, w.held())
}

func TestADeleteWaitsForACreateOfTheSameID(t *testing.T) {
	w := newWorld(t)
	old, deleted := w.existing(nil), make(chan struct{})
	w.failAt("created", func() error {
		go func() { defer close(deleted); old.destroy() }()
		select {
		case <-deleted:
		case <-time.After(200 * time.Millisecond): // Long enough for a delete that does not wait.
		}
		return nil
	})
	require.Empty(t, w.record(queue).up(inputs(nil)).said)
	<-deleted
	diagtest.Want(t, old.said, "BH2023")
	require.Len(t, w.held(), 1)
}

func TestACreateThatThisRunFinishedIsNotDeleted(t *testing.T) {
	for name, unfinished := range map[string]func(*world) *record{
		"unconfirmed": func(w *world) *record { w.put("c1/q", -1); return w.unconfirmed(true) },
		"failed": func(w *world) *record {
			w.failAt("created", refuse)
			defer w.restart(nil)
			return w.record(queue).up(inputs(nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			old := w.existing(nil)
			require.NotContains(t, unfinished(w).up(inputs(nil)).said, "error: ")
			diagtest.Want(t, old.destroy().said, "BH2023")
			require.Len(t, w.held(), 1)
		})
	}
}

// The id of a Helm release is its name, in whichever namespace.
func TestWithNoPatchAnEqualIDProvesNothing(t *testing.T) {
	w := newWorld(t)
	old := w.existing(nil)
	upstream, err := inproc.New(w.provider())
	require.NoError(t, err)
	w.server = guard.Wrap(upstream, guard.Options{})
	require.Empty(t, w.configure(nil))
	require.Equal(t, old.get("id"), w.record(queue).up(inputs(object{"url": "http://b"})).get("id"))
	require.Empty(t, old.destroy().said)
	require.Contains(t, w.calls, "delete")
}
