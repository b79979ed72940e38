package bridge_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

func check(p *bridgetest.Provider, inputs Map) (Map, error) {
	return p.CheckInputs(Resource{URN: p.URN("Widget", "w")}, inputs)
}

func TestMisspeltProperties(t *testing.T) {
	t.Parallel()
	p := newLab(t).run(t)
	for want, inputs := range map[string]Map{
		"`Widget` has no property `dispalyName`\n  help: did you mean `displayName`?": {"dispalyName": "a"},
		"did you mean `displayName`?":       {"display_name": "a"},
		"did you mean `portRules`?":         {"portRule": []any{}},
		"did you mean `portRules[1].port`?": {"portRules": []any{Map{"port": 1}, Map{"Port": 2}}},
		"did you mean `credentials.key`?":   {"credentials": secret(Map{"kay": "hunter22"})},
		"did you mean `size`?":              {"szie": 1},
		"no property `colour`\n  help: remove it, or use one of `credentials`, `displayName`": {"colour": "red"},
		"no property `timeouts`": {"timeouts": Map{"delete": "1m"}},
		"no property `id`":       {"id": "w-1"},
	} {
		_, err := check(p, inputs)
		refused(t, err, "BH2101", want)
		assert.NotContains(t, err.Error(), "BH2010", "one cause, one error")
	}

	_, err := p.LookUp("getWidget", Map{"Id": "w-1"})
	refused(t, err, "BH2101", "`getWidget` has no property `Id`", "did you mean `id`?")
	_, err = p.CheckSettings(Map{"dir": "x", "version": "1.0.0", "maxRetrys": "4"})
	diagtest.Want(t, err.Error(), "BH2101", "`Provider` has no property `maxRetrys`", "did you mean `maxRetries`?")
}

func TestWrongTypes(t *testing.T) {
	t.Parallel()
	p := newLab(t).run(t)
	for want, inputs := range map[string]Map{
		"`size` must be a whole number, not a string":       {"size": secret("hunter22")},
		"`size` must be a whole number, not this number":    {"size": 1.5},
		"`size` must be a whole number":                     {"size": math.NaN()},
		"`enabled` must be true or false":                   {"enabled": "maybe"},
		"`zone` must be a string, not a list":               {"zone": []any{"a"}},
		"with no list around it":                            {"tier": []any{Map{}}},
		"`network` must be an object, not a string":         {"network": "n-1"},
		"`portRules` must be a list, not an object":         {"portRules": Map{"port": 1}},
		"`portRules[0]` must be an object, not null":        {"portRules": []any{nil}},
		"`labels[\"a.b\"]` must be a string, not an object": {"labels": Map{"a.b": Map{}}},
	} {
		_, err := check(p, inputs)
		refused(t, err, "BH2102", want)
		assert.NotContains(t, err.Error(), "hunter22")
	}
	_, err := p.CheckSettings(Map{"dir": "x", "maxRetries": "many"})
	diagtest.Want(t, err.Error(), "BH2102", "`maxRetries` must be a whole number")
}

func TestInputsAsProgramsWriteThem(t *testing.T) {
	t.Parallel()
	checked, err := check(newLab(t).run(t), Map{
		"displayName": "a", "size": "4", "enabled": "false", "zone": nil, "labels": Map{"n": 1, "gone": nil},
		"credentials": Map{"key": "k", "__defaults": []any{}}, "tier": bridgetest.Unknown,
	})
	require.NoError(t, err)
	assert.Equal(t, Map{
		"displayName": "a", "size": 4.0, "enabled": false, "labels": Map{"n": 1.0},
		"credentials": secret(Map{"key": "k"}), "tier": bridgetest.Unknown, "__defaults": []any{},
	}, checked)
}

func TestAllProblemsAtOnceInPulumiSpelling(t *testing.T) {
	t.Parallel()
	_, err := check(newLab(t).run(t), Map{
		"colour": "red", "size": "big", "portRules": []any{Map{"port": 0}}, "network": Map{},
		"oldNote": "x", "labels": Map{"a": "b"},
	})
	refused(t, err, "BH2101")
	refused(t, err, "BH2102")
	for _, want := range []string{"`portRules[0].port`", `"network.id" is required`, `"oldNote": conflicts with labels`} {
		assert.Contains(t, err.Error(), want)
	}
}

func TestSecretsStayOutOfMessages(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	p := bridgetest.New(t, labPackage()).Start(Map{"dir": string(l), "credentials": `{"key":"provider-key"}`})
	_, err := check(p, Map{"zone": secret("hunter22")})
	refused(t, err, "BH2010", "got [secret]")

	l.inject(t, "create", "a", "refused hunter22, provider-key and block-key, but not plain")
	_, err = p.Write(Resource{URN: p.URN("Widget", "a")}, Map{
		"displayName": "a", "labels": Map{"x": secret("hunter22"), "y": "plain"}, "credentials": Map{"key": "block-key"},
	}, Options{})
	refused(t, err, "BH2010", "refused [secret], [secret] and [secret], but not plain")
}

func TestWarningsAreLoggedOnce(t *testing.T) {
	t.Parallel()
	p := newLab(t).run(t)
	inputs := Map{"displayName": "a", "oldNote": "x", "area": "b"}
	r := p.Make("Widget", "w", inputs)
	assert.Equal(t, "b", r.Outputs["zone"])
	_, err := p.Write(r, inputs, Options{})
	require.NoError(t, err)
	diagtest.Want(t, p.Logged(), "BH2106", "warning (w): BH2106: `area` is the former name of `zone`")
	for _, message := range []string{"BH2106", "going away", "info (stack): "} {
		assert.Equal(t, 1, strings.Count(p.Logged(), message), p.Logged())
	}
	assert.Contains(t, p.Logged(), "built-in engine")

	_, err = check(p, Map{"area": "a", "zone": "b"})
	require.Error(t, err)
	diagtest.Want(t, err.Error(), "BH2107", "both `area` and `zone` are set")
}

func TestSettings(t *testing.T) {
	t.Parallel()
	p := bridgetest.New(t, labPackage())
	checked, err := p.CheckSettings(Map{"dir": "x", "version": "1.0.0", "maxRetries": 4, "apiSecret": "s", "credentials": `{"key":"k"}`})
	require.NoError(t, err)
	assert.Equal(t, Map{"dir": "x", "version": "1.0.0", "maxRetries": "4", "apiSecret": secret("s"), "credentials": secret(`{"key":"k"}`)}, checked)
	assert.Empty(t, p.Logged())

	for range 2 {
		_, err = p.CheckSettings(Map{"dir": bridgetest.Unknown, "credentials": bridgetest.Unknown})
		require.NoError(t, err)
	}
	diagtest.Want(t, p.Logged(), "BH2103", "warning (default): ", "`credentials`, `dir`")
	assert.Equal(t, 1, strings.Count(p.Logged(), "BH2103"))
}

func TestStoredSettingsOfANewerProviderStillConfigure(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	r := l.run(t).Make("Widget", "w", Map{"displayName": "a"})
	p := bridgetest.New(t, labPackage())
	_, err := p.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: p.Struct(Map{"dir": string(l), "maxRetrys": "4"})})
	require.NoError(t, err)
	require.NoError(t, p.Remove(r, Options{}))
	assert.NoFileExists(t, l.path("w-a"))
}

func TestMissingTypes(t *testing.T) {
	t.Parallel()
	p := newLab(t).run(t)
	reason := func(typ string) string {
		_, err := p.CheckInputs(Resource{URN: p.URN(typ, "x")}, Map{})
		require.Error(t, err)
		return err.Error()
	}
	diagtest.Want(t, reason("Gadget"), "BH2104", "the built-in engine has no `Gadget`", "bulkhead upstream install confluent")
	diagtest.Want(t, reason("Unlisted"), "BH2105", "the lab package has no `lab:index/unlisted:Unlisted`")
	diagtest.Want(t, reason("Widgets"), "BH2105", "did you mean `lab:index/widget:Widget`?")
	_, err := p.LookUp("getTag", nil)
	refused(t, err, "BH2105")
}

func TestAutoNames(t *testing.T) {
	t.Parallel()
	p := newLab(t).run(t)
	made := Map{"displayName": "w-0123456", "__defaults": []any{"displayName"}}
	for name, test := range map[string]struct {
		typ, resource string
		olds          Map
		want          string
	}{
		"new":                   {"Widget", "w", nil, `^w-[0-9a-f]{7}$`},
		"made up before":        {"Widget", "w", made, `^w-0123456$`},
		"of unknown origin":     {"Widget", "w", Map{"displayName": "old"}, `^old$`},
		"no longer given":       {"Widget", "w", Map{"displayName": "old", "__defaults": []any{}}, `^w-[0-9a-f]{7}$`},
		"identifier":            {"Tag", "pii-data", nil, `^pii_data_[0-9a-f]{7}$`},
		"identifier of a digit": {"Tag", "2fa", nil, `^n2fa_[0-9a-f]{7}$`},
	} {
		checked, err := p.CheckInputs(Resource{URN: p.URN(test.typ, test.resource), Inputs: test.olds}, Map{"displayName": nil})
		require.NoError(t, err, name)
		assert.Regexp(t, test.want, checked["displayName"], name)
		assert.Equal(t, []any{"displayName"}, checked["__defaults"], name)
	}

	_, err := p.CheckInputs(Resource{URN: p.URN("Tag", "a_name_that_is_far_too_long")}, Map{})
	require.Error(t, err)
	diagtest.Want(t, err.Error(), "BH2108", "set `displayName`")
	resp, err := p.Check(t.Context(), &pulumirpc.CheckRequest{
		Urn: p.URN("Widget", "w"), Autonaming: &pulumirpc.CheckRequest_AutonamingOptions{Mode: pulumirpc.CheckRequest_AutonamingOptions_DISABLE},
	})
	require.NoError(t, err)
	require.Len(t, resp.Failures, 1)
	diagtest.Want(t, resp.Failures[0].Reason, "BH2108", "automatic naming is disabled")
}

func TestReplacementOrder(t *testing.T) {
	t.Parallel()
	p := newLab(t).run(t)
	for _, test := range []struct {
		name        any
		deleteFirst bool
	}{{nil, false}, {"given", true}} {
		r := p.Make("Widget", "w", Map{"displayName": test.name, "zone": "a"})
		diff, err := p.Plan(r, Map{"displayName": test.name, "zone": "b"})
		require.NoError(t, err)
		assert.Equal(t, []string{"zone"}, diff.Replaces)
		assert.Equal(t, pulumirpc.PropertyDiff_UPDATE_REPLACE, diff.DetailedDiff["zone"].GetKind())
		assert.Equal(t, test.deleteFirst, diff.DeleteBeforeReplace)

		diff, err = p.Plan(r, Map{"displayName": test.name, "zone": "a", "size": 9})
		require.NoError(t, err)
		assert.Equal(t, []string{"size"}, diff.Diffs)
		assert.False(t, diff.DeleteBeforeReplace)
	}
}

func TestEmbeddedSchemaStartsNothing(t *testing.T) {
	t.Parallel()
	pkg := labPackage()
	pkg.Schema = []byte(`{"name": "lab", "version": "0.0.1"}`)
	pkg.Builtin = func(bool) (tfprotov6.ProviderServer, error) { return nil, errors.New("started") }
	resp, err := bridgetest.New(t, pkg).GetSchema(t.Context(), nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"name": "lab", "version": "`+version.Version+`"}`, resp.Schema)

	resp, err = bridgetest.New(t, labPackage()).GetSchema(t.Context(), nil)
	require.NoError(t, err)
	var live struct{ Resources Map }
	require.NoError(t, json.Unmarshal([]byte(resp.Schema), &live))
	assert.Contains(t, live.Resources, "lab:index/widget:Widget")
	assert.Len(t, live.Resources, 3, "neither what is not listed nor what the engine lacks")
}

func TestASecretIsMaskedBeforeTheNamesInItAreRespelt(t *testing.T) {
	t.Parallel()
	p := newLab(t).run(t)
	_, err := p.CheckInputs(Resource{URN: p.URN("Widget", "w")}, Map{"zone": secret(`{"display_name":"hunter2"}`)})
	refused(t, err, "BH2010", "got [secret]")
}
