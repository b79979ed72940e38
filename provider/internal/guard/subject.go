package guard

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// subject is the guard at work on one call about one resource or data source type.
type subject struct {
	*guard
	shape
	call  tfrpc.Call
	name  string
	rules *patch.Type
}

func (g *guard) subject(ctx context.Context, call tfrpc.Call) (*subject, error) {
	shape, err := g.schemas.of(ctx, call)
	if err != nil {
		return nil, err
	}
	s := &subject{guard: g, shape: shape, call: call, name: call.TypeName()}
	if s.rules = g.Patch.Resource(s.name); isDataSource(call) {
		s.rules = g.Patch.DataSource(s.name)
	}
	return s, nil
}

// decodeAll decodes up to three values of the subject's type.
func (s *subject) decodeAll(encoded ...*tfprotov6.DynamicValue) (values [3]tftypes.Value, err error) {
	for i, v := range encoded {
		if values[i], err = s.decode(v); err != nil {
			break
		}
	}
	return values, err
}

// facts describes a call on self, which is inputs or a state.
func (s *subject) facts(self tftypes.Value) *patch.Facts {
	f := &patch.Facts{TypeName: s.name, Self: s.view(self), ID: idOf(self)}
	if c := s.configured.Load(); c != nil {
		f.Settings = c.settings
	}
	return f
}

// changeFacts describes a change from prior to next.
func (s *subject) changeFacts(prior, next tftypes.Value) *patch.Facts {
	f := s.facts(next)
	f.Prior, f.ID = s.view(prior), idOf(prior)
	return f
}

func idOf(state tftypes.Value) string { return tfvalue.String(tfvalue.Attr(state, "id")) }

// check runs the rules of the stages, less those that the user has turned off. A rule on two stages speaks once.
func (s *subject) check(ctx context.Context, f *patch.Facts, stages ...patch.Stage) []*tfprotov6.Diagnostic {
	var all []diag.Diagnostic
	for _, stage := range stages {
		for _, d := range s.rules.Check(ctx, f, stage) {
			if !slices.ContainsFunc(all, func(seen diag.Diagnostic) bool { return seen.Summary() == d.Summary() }) {
				all = append(all, d)
			}
		}
	}
	return s.disabled.filter(all, f.ID)
}

// elsewhere refuses a call whose settings lead to another place than the one in the stored id.
func (s *subject) elsewhere(ctx context.Context, f *patch.Facts) []*tfprotov6.Diagnostic {
	return s.disabled.filter(s.rules.Elsewhere(ctx, f), f.ID)
}

// reroute returns prior as it would be had it always been reached the way that next is. Upstream, shown this in
// place of prior, sees no change of route, and so neither replaces the object nor refuses the change.
func (s *subject) reroute(ctx context.Context, prior, next tftypes.Value) tftypes.Value {
	for _, path := range s.rules.RoutePaths(ctx, s.changeFacts(prior, next)) {
		prior = tfvalue.Copy(prior, next, path)
	}
	return prior
}

func (s *subject) typeName(ctx context.Context) string {
	return "`" + diag.Spelling(ctx).Type(s.name) + "`"
}
