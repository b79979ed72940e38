package guard

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const (
	codeJustCreated diag.Code = "BH2023"
	codeNotAtRoute  diag.Code = "BH2025"
)

// cleanupLimit bounds the reads that find out what a failed write left behind.
const cleanupLimit = 2 * time.Minute

type (
	applyRequest  = tfprotov6.ApplyResourceChangeRequest
	applyResponse = tfprotov6.ApplyResourceChangeResponse
)

// write is a create, update or delete with its values decoded.
type write struct {
	*subject
	req            *applyRequest // As upstream may see it, with no mark.
	prior, planned tftypes.Value
	unconfirmed    bool
}

func (s *subject) apply(ctx context.Context, req *applyRequest) (*applyResponse, error) {
	w, err := s.newWrite(req)
	switch {
	case err != nil:
		return &applyResponse{NewState: req.PriorState, Private: req.PlannedPrivate}, err
	case w.planned.IsNull():
		return w.delete(ctx), nil
	case w.prior.IsNull():
		return w.create(ctx), nil
	}
	if refusal := s.elsewhere(ctx, s.changeFacts(w.prior, w.planned)); refusal != nil {
		return w.keepPrior(refusal), nil
	}
	if w.unconfirmed {
		return w.confirm(ctx), nil
	}
	return w.update(ctx), nil
}

func (s *subject) newWrite(req *applyRequest) (*write, error) {
	values, err := s.decodeAll(req.PriorState, req.PlannedState)
	sent := *req
	w := &write{subject: s, req: &sent, prior: values[0], planned: values[1]}
	sent.PlannedPrivate, w.unconfirmed = takeMark(req.PlannedPrivate)
	return w, err
}

// keepPrior answers with the state as it was.
func (w *write) keepPrior(ds []*tfprotov6.Diagnostic) *applyResponse {
	resp := &applyResponse{
		NewState: w.encode(w.prior), Private: w.req.PlannedPrivate, NewIdentity: w.req.PlannedIdentity,
		Diagnostics: ds, UnsafeToUseLegacyTypeSystem: true,
	}
	if w.unconfirmed {
		resp.Private = withMark(resp.Private)
	}
	return resp
}

// keep answers with what a read found.
func (w *write) keep(found sighting, ds []*tfprotov6.Diagnostic) *applyResponse {
	return &applyResponse{
		NewState: w.encode(tfvalue.Known(found.state)), Private: found.private, NewIdentity: found.identity,
		Diagnostics: ds, UnsafeToUseLegacyTypeSystem: true,
	}
}

// lookAfter reads the object after a failed write. The read goes on even if the caller has given up.
func (w *write) lookAfter(ctx context.Context, state tftypes.Value, private []byte) sighting {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupLimit)
	defer cancel()
	return w.look(ctx, state, private, w.req.ProviderMeta)
}

func (w *write) update(ctx context.Context) *applyResponse {
	sent := *w.req
	if shown := w.reroute(ctx, w.prior, w.planned); !shown.Equal(w.prior) {
		if shown.Equal(w.planned) {
			return w.moveRoute(ctx)
		}
		sent.PriorState = w.encode(shown)
	}
	resp, err := w.next.ApplyResourceChange(ctx, &sent)
	if err == nil && !diag.HasError(resp.Diagnostics) {
		if w.prior.Equal(w.planned) { // An update that changes nothing finishes a failed create.
			w.remember(ctx, w.prior)
		}
		return resp
	}
	// What upstream returns here usually holds the planned values, as if the update had worked.
	if found := w.lookAfter(ctx, w.prior, w.req.PlannedPrivate); found.present() {
		return w.keep(found, w.failure(ctx, resp.Diagnostics, err, "the state holds the object as it was read afterwards"))
	}
	return w.keepPrior(w.failure(ctx, resp.Diagnostics, err, "the state keeps the values from before the update"))
}

// moveRoute applies a change of nothing but the route: it writes nothing, and checks that the new route works.
func (w *write) moveRoute(ctx context.Context) *applyResponse {
	found := w.look(ctx, w.planned, w.req.PlannedPrivate, w.req.ProviderMeta)
	switch {
	case found.unreadable():
		return w.keepPrior(w.failure(ctx, found.problems, found.err, "the state keeps the old connection settings"))
	case found.absent():
		return w.keepPrior(diag.Protos(diag.Diagnostic{
			Code:     codeNotAtRoute,
			Headline: fmt.Sprintf("the new connection settings do not lead to `%s`", idOf(w.prior)),
			Why:      "only the way to the object has changed, but it was not found that way; the state keeps the old settings",
			Help:     "check the endpoint; if the object has been deleted, refresh first so that it is created again",
		}))
	}
	found.state = w.planned
	return w.keep(found, nil)
}

func (w *write) delete(ctx context.Context) *applyResponse {
	f := w.facts(w.prior)
	skip := func(d diag.Diagnostic) *applyResponse {
		return &applyResponse{NewState: w.encode(w.null()), Diagnostics: diag.Protos(d)}
	}
	if w.unconfirmed {
		return skip(w.forgotten(ctx, f.ID))
	}
	// A create of this id that is under way settles first whose object it is.
	defer w.creating.lock(w.name + " " + f.ID)()
	if _, made := w.created.Load(w.identity(ctx, w.prior)); made && !w.disabled.has(codeJustCreated, f.ID) {
		return skip(diag.Diagnostic{
			Code: codeJustCreated, Warning: true,
			Headline: fmt.Sprintf("`%s` was not deleted, because this run has just created it", f.ID),
			Why:      "the old record and the new one are the same object, so the delete would have removed the new one",
			Help:     "nothing needs mending; when you rename a resource, an alias avoids the replacement",
		})
	}
	if refusal := w.elsewhere(ctx, f); refusal != nil {
		return w.keepPrior(refusal)
	}
	resp, err := w.next.ApplyResourceChange(ctx, w.req)
	if err == nil && !diag.HasError(resp.Diagnostics) {
		return resp
	}
	// Many providers refuse to delete what is gone, so a delete that was cut short after it worked would never end.
	if err != nil && w.lookAfter(ctx, w.prior, w.req.PlannedPrivate).absent() {
		ds := w.failure(ctx, nil, err, "the object was gone afterwards, so the delete counts as done")
		ds[0].Severity = tfprotov6.DiagnosticSeverityWarning
		return &applyResponse{NewState: w.encode(w.null()), Diagnostics: ds}
	}
	return w.keepPrior(w.failure(ctx, resp.Diagnostics, err, "the object stays in the state"))
}

// identity names a real object among all that this provider instance handles.
func (w *write) identity(ctx context.Context, state tftypes.Value) [2]string {
	return [2]string{w.name, w.rules.IdentityOf(ctx, w.facts(state))}
}

// failure words a failed write. Where the call was cut short, the message goes on to say what the state now holds.
func (w *write) failure(ctx context.Context, ds []*tfprotov6.Diagnostic, err error, outcome string) []*tfprotov6.Diagnostic {
	ds = w.explain(ctx, w.call, ds, nil)
	if err != nil {
		d := cutShort(ctx, w.call, err)
		d.Why += "\n" + outcome
		ds = append(ds, d.Proto())
	}
	return ds
}
