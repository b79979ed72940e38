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

const codeJustCreated diag.Code = "BH2023"

// cleanupLimit bounds the reads that find out what a failed write left behind.
const cleanupLimit = 2 * time.Minute

type (
	applyRequest  = tfprotov6.ApplyResourceChangeRequest
	applyResponse = tfprotov6.ApplyResourceChangeResponse
)

// write is a create, update or delete with its values decoded.
type write struct {
	*resourceType
	req            *applyRequest // Without the unconfirmed mark, which upstream must not see.
	prior, planned tftypes.Value
	unconfirmed    bool
}

func (t *resourceType) apply(ctx context.Context, req *applyRequest) (*applyResponse, error) {
	w, err := t.newWrite(req)
	switch {
	case err != nil:
		return &applyResponse{NewState: req.PriorState, Private: req.PlannedPrivate}, err
	case w.planned.IsNull():
		return w.delete(ctx), nil
	case w.prior.IsNull():
		return w.create(ctx), nil
	}
	if refusal := t.checkLocation(ctx, t.changeFacts(w.prior, w.planned)); refusal != nil {
		return w.keepPrior(refusal), nil
	}
	if w.unconfirmed {
		return w.confirm(ctx), nil
	}
	return w.update(ctx), nil
}

func (t *resourceType) newWrite(req *applyRequest) (*write, error) {
	values, err := t.DecodeAll(req.PriorState, req.PlannedState)
	sent := *req
	w := &write{resourceType: t, req: &sent, prior: values[0], planned: values[1]}
	sent.PlannedPrivate, w.unconfirmed = takeMark(req.PlannedPrivate)
	return w, err
}

// keepPrior answers with the state as it was.
func (w *write) keepPrior(ds []*tfprotov6.Diagnostic) *applyResponse {
	resp := &applyResponse{
		NewState: w.Encode(w.prior), Private: w.req.PlannedPrivate, NewIdentity: w.req.PlannedIdentity,
		Diagnostics: ds, UnsafeToUseLegacyTypeSystem: true,
	}
	if w.unconfirmed {
		resp.Private = withMark(resp.Private)
	}
	return resp
}

// keep answers with what a read found.
func (w *write) keep(found readResult, ds []*tfprotov6.Diagnostic) *applyResponse {
	return &applyResponse{
		NewState: w.Encode(tfvalue.Known(found.state)), Private: found.private, NewIdentity: found.identity,
		Diagnostics: ds, UnsafeToUseLegacyTypeSystem: true,
	}
}

// readAfterFailure reads the object after a failed write. The read goes on even if the caller has given up.
func (w *write) readAfterFailure(ctx context.Context, state tftypes.Value, private []byte) readResult {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupLimit)
	defer cancel()
	return w.read(ctx, state, private, w.req.ProviderMeta)
}

func (w *write) update(ctx context.Context) *applyResponse {
	sent := *w.req
	if shown := w.reroute(ctx, w.prior, w.planned); !shown.Equal(w.prior) {
		if shown.Equal(w.planned) {
			return w.moveRoute(ctx)
		}
		sent.PriorState = w.Encode(shown)
	}
	resp, err := w.next.ApplyResourceChange(ctx, &sent)
	if err == nil && !diag.HasError(resp.Diagnostics) {
		if w.prior.Equal(w.planned) { // An update that changes nothing finishes a failed create.
			w.recordCreated(ctx, w.prior)
		}
		return resp
	}
	// What upstream returns here usually holds the planned values, as if the update had worked.
	if found := w.readAfterFailure(ctx, w.prior, w.req.PlannedPrivate); found.present() {
		return w.keep(found, w.failure(ctx, resp.Diagnostics, err, "the state holds the object as it was read afterwards"))
	}
	return w.keepPrior(w.failure(ctx, resp.Diagnostics, err, "the state keeps the values from before the update"))
}

func (w *write) delete(ctx context.Context) *applyResponse {
	f := w.facts(w.prior)
	skip := func(d diag.Diagnostic) *applyResponse {
		return &applyResponse{NewState: w.Encode(w.Null()), Diagnostics: diag.Pack(d)}
	}
	if w.unconfirmed {
		return skip(w.forgotten(ctx, f.ID))
	}
	// If this id is being created, wait for that: the object may turn out to be the new resource's.
	unlock, err := w.lockID(ctx, f.ID)
	if err != nil {
		return w.keepPrior(diag.Pack(diag.Interrupted("the delete had not been sent yet")))
	}
	defer unlock()
	if _, made := w.created.Load(w.identity(ctx, w.prior)); made && !w.disabled.has(codeJustCreated, f.ID) {
		return skip(diag.Diagnostic{
			Code: codeJustCreated, Warning: true,
			Headline: fmt.Sprintf("`%s` was not deleted, because this run has just created it", f.ID),
			Why:      "the old record and the new one are the same object, so the delete would have removed the new one",
			Help:     "nothing needs mending; when you rename a resource, an alias avoids the replacement",
		})
	}
	if refusal := w.checkLocation(ctx, f); refusal != nil {
		return w.keepPrior(refusal)
	}
	stop := w.stopper.Next()
	resp, err := w.next.ApplyResourceChange(ctx, w.req)
	if err == nil && !diag.HasError(resp.Diagnostics) {
		return resp
	}
	// Many providers refuse to delete what is gone, so a delete that was cut short after it worked would never end.
	cutShort := err != nil || ctx.Err() != nil || stop.Err() != nil
	if cutShort && w.readAfterFailure(ctx, w.prior, w.req.PlannedPrivate).absent() {
		ds := w.failure(ctx, nil, err, "the object was gone afterwards, so the delete counts as done")
		for _, d := range ds {
			d.Severity = tfprotov6.DiagnosticSeverityWarning
		}
		return &applyResponse{NewState: w.Encode(w.Null()), Diagnostics: ds}
	}
	return w.keepPrior(w.failure(ctx, resp.Diagnostics, err, "the object stays in the state"))
}

// identity names a real object among all that this provider instance handles.
func (w *write) identity(ctx context.Context, state tftypes.Value) [2]string {
	return [2]string{w.name, w.rules.IdentityOf(ctx, w.facts(state))}
}

// lockID makes the creates and deletes of one id take turns. The wait ends with ctx, or at StopProvider.
func (w *write) lockID(ctx context.Context, id string) (unlock func(), err error) {
	ctx, cancel := w.stopper.UntilStop(ctx)
	defer cancel()
	return w.idLocks.Lock(ctx, w.name+" "+id)
}

// failure returns the diagnostics of a failed write. If the call ended in err, the message about that also gives the
// outcome: what the state now holds.
func (w *write) failure(ctx context.Context, ds []*tfprotov6.Diagnostic, err error, outcome string) []*tfprotov6.Diagnostic {
	if err == nil {
		return ds
	}
	d := describeError(ctx, w.call, err)
	d.Why += "\n" + outcome
	return append(ds, d.Pack())
}
