package guard_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

func (w *world) validateProvider(settings object) string {
	resp, err := w.server.ValidateProviderConfig(w.t.Context(), &tfprotov6.ValidateProviderConfigRequest{
		Config: w.encode(w.schema.Provider, settings),
	})
	require.NoError(w.t, err)
	return diagtest.Text(resp.Diagnostics)
}

func TestAllThatIsMissingIsReportedAtOnce(t *testing.T) {
	said := newWorld(t).validate(queue, object{"cluster": "c1", "url": ""})
	diagtest.Want(t, said, "BH1001", "`url` and `credentials` are missing", "TEST_URL", "TEST_KEY")
	diagtest.Want(t, said, "BH2010", "name")
	require.Equal(t, 2, strings.Count(said, "error: "))
}

func TestOneCauseEarnsOneError(t *testing.T) {
	w := newWorld(t)
	about := func(summary string, path *tftypes.AttributePath) *tfprotov6.Diagnostic {
		return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary, Attribute: path}
	}
	w.between = func(call tfrpc.Call, _ func() (any, error)) (any, error) {
		root := tftypes.NewAttributePath()
		return call.Answer(
			about("the same cause", root.WithAttributeName("credentials").WithElementKeyInt(0).WithAttributeName("key")),
			about("another cause", root.WithAttributeName("size")), about("a third", nil),
		), nil
	}
	said := w.validate(queue, inputs(object{"credentials": key("")}))
	diagtest.Want(t, said, "BH1001", "another cause", "a third")
	require.NotContains(t, said, "the same cause")
}

func TestNothingIsCalledMissingThatMayYetBeSet(t *testing.T) {
	w := newWorld(t)
	require.Empty(t, w.validate(queue, inputs(object{"url": unknown, "cluster": unknown, "credentials": key(unknown)})))
	w.start()
	require.Empty(t, w.validate(queue, inputs(noRoute)), "the provider is not configured")
	require.Empty(t, w.validateProvider(object{"url": unknown}))
	w.restart(object{"url": unknown, "key": unknown, "cluster": unknown})
	require.Empty(t, w.validate(queue, inputs(noRoute)))
}

func TestTheEnvironmentTravelsInTheConfiguration(t *testing.T) {
	w := newWorld(t)
	w.env = map[string]string{"TEST_URL": "http://env/", "TEST_KEY": goodKey, "TEST_CLUSTER": "env", "TEST_RETRIES": "7"}
	w.restart(object{"cluster": "c1"})
	require.Equal(t, object{"url": "http://env", "key": goodKey, "cluster": "c1", "retries": 7}, w.settings)
	require.Empty(t, w.validate(queue, inputs(noRoute)))

	said := w.validate(queue, inputs(object{"credentials": key("another-key")}))
	diagtest.Want(t, said, "BH1002", "`http://a`", "`http://env`", "TEST_URL", "`credentials.key` is overridden")
	require.NotRegexp(t, "another-key|"+goodKey+"|error: ", said)
}

func TestAHalfSetGroupNamesWhatBeganIt(t *testing.T) {
	w := newWorld(t)
	w.env["TEST_URL"] = "http://env"
	w.start()
	w.calls = nil
	for _, said := range []string{w.validateProvider(nil), w.configure(nil)} {
		diagtest.Want(t, said, "BH1003", "`url` (set by TEST_URL)", "also set `key` (TEST_KEY)")
	}
	require.Empty(t, w.calls)
}

func TestALikelyLackIsWarnedOfOnce(t *testing.T) {
	w := newWorld(t)
	w.env = nil
	w.restart(nil)
	diagtest.Want(t, w.validate(account, nil), "BH1005", "warning: ", "TEST_ADMIN_KEY")
	require.Empty(t, w.validate(account, nil))
}

func TestAnImportResolvesFromVariables(t *testing.T) {
	w := newWorld(t)
	importing := func() string {
		w.restart(nil)
		resp, err := w.server.ImportResourceState(t.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: queue, ID: "c1/q"})
		require.NoError(t, err)
		return diagtest.Text(resp.Diagnostics)
	}
	diagtest.Want(t, importing(), "BH1004", "IMPORT_URL", "IMPORT_KEY")
	w.env["IMPORT_URL"], w.env["IMPORT_KEY"] = "http://a", goodKey
	require.Empty(t, importing())
}

func TestRulesOnChanges(t *testing.T) {
	r := newWorld(t).existing(object{"owner": "a"})
	changed := inputs(object{"owner": "b"})
	diagtest.Want(t, r.up(changed).said, "BH1011")

	r.plan(guard.Comparing(t.Context()), changed)
	require.Empty(t, r.said, "a comparison is not judged")
	r.plan(t.Context(), inputs(object{"owner": "b", "name": "other"}))
	require.Empty(t, r.said, "a replacement may change anything")

	for list, off := range map[string]bool{"BH1011": true, "BH1002, bh1011:c1/q": true, "BH1011:c1/other": false, "BH1012": false} {
		r.w.env[guard.DisableVariable] = list
		r.w.restart(nil)
		r.plan(t.Context(), changed)
		require.Equal(t, off, r.said == "", list)
	}
}

func TestAMisspeltCodeIsNotIgnored(t *testing.T) {
	w := newWorld(t)
	w.env[guard.DisableVariable] = "BH101"
	w.start()
	diagtest.Want(t, w.validateProvider(nil), "BH1010", "`BH101`")
}

func TestAValueThatMeansTheSameIsNoChange(t *testing.T) {
	r := newWorld(t).existing(object{"layout": `{"a":1,"b":2}`})
	for layout, same := range map[string]bool{`{ "b": 2, "a": 1 }`: true, `{"a":1}`: false} {
		planned, err := r.plan(t.Context(), inputs(object{"layout": layout})).PlannedState.Unmarshal(r.schema().ValueType())
		require.NoError(t, err)
		require.Equal(t, same, planned.Equal(r.state))
	}
}

func TestALossCanBeWarnedOf(t *testing.T) {
	r := newWorld(t).record(account).up(nil)
	r.w.put("account-1", -1)
	require.Contains(t, r.refresh().said, "it may be hidden")
	require.True(t, r.state.IsNull())
}

func TestUpstreamsWordsAreRelayedWithoutSecrets(t *testing.T) {
	w := newWorld(t)
	w.between = func(call tfrpc.Call, _ func() (any, error)) (any, error) {
		return call.Answer(&tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: "old", Detail: goodKey}), nil
	}
	diagtest.Want(t, w.validate(queue, inputs(nil)), "BH2011", "warning: BH2011: old\n  [secret]")

	w.between = nil
	w.failAt("configure", func() error { return errors.New("bad " + goodKey) })
	diagtest.Want(t, w.configure(onProvider), "BH2010", "bad [secret]")
}

func TestThePatchMarksMoreSecrets(t *testing.T) {
	var sensitive []string
	for _, attribute := range newWorld(t).schema.ResourceSchemas[queue].Block.Attributes {
		if attribute.Sensitive {
			sensitive = append(sensitive, attribute.Name)
		}
	}
	require.Equal(t, []string{"note"}, sensitive)
}

func TestIdenticalLookupsAreSharedUnlessAWriteEndedBetween(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, sizes: map[string]int{}}
		w.start()
		release := make(chan struct{})
		w.inside = func(step string, _ *schema.ResourceData) error {
			if step == "look up" {
				<-release
			}
			return nil
		}
		var all sync.WaitGroup
		lookUp := func(names ...string) {
			for _, name := range names {
				all.Go(func() {
					resp, _ := w.server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{
						TypeName: account, Config: w.encode(w.schema.DataSourceSchemas[account], object{"name": name}),
					})
					if !strings.Contains(string(resp.State.MsgPack), "id-of-"+name) {
						t.Errorf("%s got another's answer", name)
					}
				})
			}
			synctest.Wait()
		}
		lookUp("a", "a", "a", "b")
		w.record(account).up(nil)
		lookUp("a", "a")
		close(release)
		all.Wait()
		require.Equal(t, []string{"look up", "look up", "create", "created", "look up"}, w.calls)
	})
}
