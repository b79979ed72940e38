package guard

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

func (s *subject) refresh(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	state, err := s.decode(req.CurrentState)
	if err != nil {
		return nil, err
	}
	unchanged := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, NewIdentity: req.CurrentIdentity}
	f := s.facts(state)
	if unchanged.Diagnostics = s.elsewhere(ctx, f); unchanged.Diagnostics != nil {
		return unchanged, nil
	}
	sent := *req
	var unconfirmed bool
	sent.Private, unconfirmed = takeMark(req.Private)
	resp, err := s.next.ReadResource(ctx, &sent)
	switch {
	case err != nil || diag.HasError(resp.Diagnostics):
		unchanged.Diagnostics = resp.Diagnostics
		return unchanged, err
	case tfrpc.IsNull(resp.NewState):
		// An upstream that explains the loss in our terms knows more than a rule can.
		if !unconfirmed && !slices.ContainsFunc(resp.Diagnostics, isCoded) {
			resp.Diagnostics = append(resp.Diagnostics, s.check(ctx, f, patch.Gone)...)
		}
	case unconfirmed:
		found, err := s.decode(resp.NewState)
		if err != nil || !s.matches(ctx, found, state) {
			d := s.foreign(ctx, f.ID)
			d.Warning = true
			unchanged.Diagnostics = diag.Protos(d)
			return unchanged, err
		}
		resp.Diagnostics = append(resp.Diagnostics, adopted(f.ID).Proto())
	}
	return resp, nil
}

func (s *subject) importState(
	ctx context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	f := s.facts(s.null())
	f.ID = req.ID
	ours := s.check(ctx, f, patch.Import)
	if diag.HasError(ours) {
		return &tfprotov6.ImportResourceStateResponse{Diagnostics: ours}, nil
	}
	resp, err := s.next.ImportResourceState(ctx, req)
	resp.Diagnostics = append(ours, resp.Diagnostics...)
	return resp, err
}

// lookUp shares identical reads that are under way together. A read that began before a write ended is not shared
// with one that begins after it.
func (s *subject) lookUp(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	config, err := s.decode(req.Config)
	if err != nil {
		return nil, err
	}
	// The encoded form has map keys in any order. This one sorts them.
	key := fmt.Sprintf("%d %s %#v", s.writes.Load(), s.name, s.view(config))
	shared, err, _ := s.lookups.Do(key, func() (any, error) { return s.next.ReadDataSource(ctx, req) })
	resp := *shared.(*tfprotov6.ReadDataSourceResponse)
	return &resp, err
}

// sighting is the result of a read that the guard makes for itself.
type sighting struct {
	state    tftypes.Value // Null where the object is absent or unreadable.
	private  []byte
	identity *tfprotov6.ResourceIdentityData
	// problems and err say why the object is unreadable.
	problems []*tfprotov6.Diagnostic
	err      error
}

func (r sighting) unreadable() bool { return r.err != nil || len(r.problems) > 0 }
func (r sighting) absent() bool     { return !r.unreadable() && r.state.IsNull() }
func (r sighting) present() bool    { return !r.state.IsNull() }

func (s *subject) look(ctx context.Context, state tftypes.Value, private []byte, meta *tfprotov6.DynamicValue) sighting {
	resp, err := s.next.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: s.name, CurrentState: s.encode(state), Private: private, ProviderMeta: meta,
	})
	r := sighting{state: s.null(), private: resp.Private, identity: resp.NewIdentity, problems: errorsOf(resp.Diagnostics), err: err}
	if !r.unreadable() {
		r.state, r.err = s.decode(resp.NewState)
	}
	return r
}
