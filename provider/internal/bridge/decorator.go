package bridge

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// exchange is what the decorator and a handler tell each other about a call's requests to the upstream.
type exchange struct {
	// stopAtRead makes the decorator keep the bridge's read in stored, in place of sending it.
	stopAtRead bool
	stored     *tfprotov6.ReadResourceRequest

	priorPrivate []byte // As the last plan was given it.
	sdkv2        bool   // The last plan came from SDKv2.
	// applied is the answer to a create or update, if it has a state to keep.
	applied *tfprotov6.ApplyResourceChangeResponse
}

// decorate passes the bridge's requests to the pipeline, and moves the diagnostics of each answer into the call.
// An error stops the bridge, unless there is a state to keep: then the bridge translates that state as a success.
func (e *engine) decorate(ctx context.Context, rpc tfrpc.Call) (any, error) {
	if rpc.Method == "GetProviderSchema" {
		return e.pipeline.Source.Schema, nil
	}
	c := ctx.Value(callKey{}).(*call)
	c.server.busy.Add(1)
	defer c.server.busy.Add(-1)

	switch req := rpc.Request.(type) {
	case *tfprotov6.ApplyResourceChangeRequest:
		return c.apply(ctx, rpc.Operation(), req)
	case *tfprotov6.PlanResourceChangeRequest:
		c.priorPrivate = req.PriorPrivate
	case *tfprotov6.ValidateDataResourceConfigRequest:
		req.Config = c.withoutResults(req.Config)
	case *tfprotov6.ReadDataSourceRequest:
		if c.failed() { // The arguments got this far only to be validated.
			return nil, errReported
		}
		req.Config = c.withoutResults(req.Config)
	case *tfprotov6.ReadResourceRequest:
		if c.stopAtRead {
			c.stored = req
			return rpc.Answer(), nil
		}
	}

	resp, err := rpc.Send(ctx, e.pipeline)
	if err != nil {
		return nil, err
	}
	ds := tfrpc.Diagnostics(resp)
	tfrpc.SetDiagnostics(resp, nil)
	if strings.HasPrefix(rpc.Method, "Validate") {
		c.respell(ds)
	}
	c.diagnostics = append(c.diagnostics, ds...)
	if diag.HasError(ds) {
		return nil, errReported
	}
	if plan, ok := resp.(*tfprotov6.PlanResourceChangeResponse); ok {
		c.sdkv2 = plan.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // Only SDKv2 sets it, which is why it is read.
	}
	return resp, nil
}

// groupRule matches what SDKv2 says once for each member of a group. Without the member's name, it is said once.
var groupRule = regexp.MustCompile("^\"[^\"]+\": ((?:one|only one|all) of `.*)$")

// respell puts Pulumi's names into the messages of an upstream's validators, which quote Terraform's.
func (c *call) respell(ds []*tfprotov6.Diagnostic) {
	for i, d := range ds {
		if code := diag.CodeOf(d); code == "BH2010" || code == "BH2011" {
			spelt := *d
			spelt.Summary = c.engine.mapping.Respell(c.entity, d.Summary)
			spelt.Detail = c.engine.mapping.Respell(c.entity, d.Detail)
			if group := groupRule.FindStringSubmatch(spelt.Detail); group != nil {
				spelt.Detail, spelt.Attribute = group[1], nil
			}
			ds[i] = &spelt
		}
	}
}

func (c *call) apply(
	ctx context.Context, operation string, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	// A write that began after the upstream was told to stop would run to its end.
	if c.server.stopped.Err() != nil {
		return nil, cancelled()
	}
	resp, err := c.applyWithTimeout(ctx, operation, req)
	if err != nil {
		return nil, err
	}
	ds := resp.Diagnostics
	resp.Diagnostics = nil
	if operation == "update" && diag.HasError(ds) && c.same(req.PriorState, req.PlannedState) {
		ds = slices.DeleteFunc(ds, lacksUpdate)
	}
	c.diagnostics = append(c.diagnostics, ds...)

	failed, gone := diag.HasError(ds), tfrpc.IsNull(resp.NewState)
	untouched := failed && c.same(req.PriorState, resp.NewState) && samePrivate(c.priorPrivate, resp.Private)
	switch {
	case failed && (gone || untouched || operation == "delete"):
		// A plain error keeps the old inputs too, where partial state would save the rejected ones.
		return nil, errReported
	case operation == "delete":
	case gone:
		return nil, errors.New("the provider reported success and returned no state")
	default:
		c.applied = resp
	}
	return resp, nil
}

// lacksUpdate recognises how SDKv2 refuses to update a type whose every change is a replacement. Pulumi follows a
// failed create with an update that changes nothing, which for such a type has nothing left to do.
func lacksUpdate(d *tfprotov6.Diagnostic) bool {
	return strings.Contains(diag.Text(d), "doesn't support update")
}

func (c *call) same(a, b *tfprotov6.DynamicValue) bool {
	if tfrpc.IsNull(a) || tfrpc.IsNull(b) {
		return false
	}
	if len(a.MsgPack) > 0 && bytes.Equal(a.MsgPack, b.MsgPack) {
		return true
	}
	typ := c.entity.Schema.ValueType()
	x, errX := a.Unmarshal(typ)
	y, errY := b.Unmarshal(typ)
	return errX == nil && errY == nil && x.Equal(y)
}
