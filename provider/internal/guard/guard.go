// Package guard stands between a caller and an upstream provider. It applies a package's patch file, turns deaths
// into diagnostics, keeps what was created, and redacts secrets. It knows no vendor and no caller.
package guard

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"golang.org/x/sync/singleflight"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// Options configures a guard. The zero value has no rules and reads this process's environment.
type Options struct {
	Patch *patch.Patch
	// Getenv is the environment that provider settings and DisableVariable are read from.
	Getenv func(string) string
	// Settle is how long an object may take to appear after a create that was cut short. The default is 4 seconds.
	Settle time.Duration
}

// Wrap guards one provider instance.
//
//  1. It returns no Go error and does not panic, and each of its diagnostics has a code.
//  2. Rules on inputs run when they are validated, and rules on changes when they are planned.
//  3. A failed write is answered with the state to keep, which holds no unknown value.
//  4. Its own marks travel in the private state, which the caller must hand back, to deletes too.
func Wrap(next tfprotov6.ProviderServer, o Options) tfprotov6.ProviderServer {
	patched := o.Patch != nil
	if !patched {
		o.Patch = new(patch.Patch)
	}
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	if o.Settle == 0 {
		o.Settle = 4 * time.Second
	}
	g := &guard{Options: o, patched: patched, disabled: parseDisabled(o.Getenv(DisableVariable))}
	g.schemas = &schemas{source: contained(next), patch: o.Patch}
	g.next = contained(trimURLs(next, g.schemas, o.Patch.URLs))
	return tfrpc.Handler(g.handle)
}

type guard struct {
	Options
	next     tfprotov6.ProviderServer
	schemas  *schemas
	disabled disabled
	// patched says that a patch file tells where ids are ambiguous. Without one, two objects may share any id.
	patched bool

	configured atomic.Pointer[configuration]
	stops      atomic.Int64 // How many times the caller has asked to stop.
	writes     atomic.Int64 // How many writes have ended.
	created    sync.Map     // The objects that this run has made.
	creating   keyedLock
	lookups    singleflight.Group
}

func (g *guard) handle(ctx context.Context, call tfrpc.Call) (any, error) {
	resp, err := contain(func() (any, error) { return g.route(ctx, call) })
	if resp == nil {
		resp = call.Answer()
	}
	if ds := tfrpc.Diagnostics(resp); len(ds) > 0 || err != nil {
		tfrpc.SetDiagnostics(resp, g.finish(call, g.explain(ctx, call, ds, err)))
	}
	return resp, nil
}

func (g *guard) route(ctx context.Context, call tfrpc.Call) (any, error) {
	switch req := call.Request.(type) {
	case *tfprotov6.GetProviderSchemaRequest:
		return answer(g.schemas.response(ctx))
	case *tfprotov6.ValidateProviderConfigRequest:
		return answer(g.validateProvider(ctx, req))
	case *tfprotov6.ConfigureProviderRequest:
		return answer(g.configure(ctx, req))
	case *tfprotov6.ValidateResourceConfigRequest:
		return g.validate(ctx, call, req.Config)
	case *tfprotov6.ValidateDataResourceConfigRequest:
		return g.validate(ctx, call, req.Config)
	case *tfprotov6.PlanResourceChangeRequest:
		return onType(ctx, g, call, req, (*subject).plan)
	case *tfprotov6.ApplyResourceChangeRequest:
		defer g.writes.Add(1)
		return onType(ctx, g, call, req, (*subject).apply)
	case *tfprotov6.ReadResourceRequest:
		return onType(ctx, g, call, req, (*subject).refresh)
	case *tfprotov6.ImportResourceStateRequest:
		return onType(ctx, g, call, req, (*subject).importState)
	case *tfprotov6.ReadDataSourceRequest:
		return onType(ctx, g, call, req, (*subject).lookUp)
	case *tfprotov6.StopProviderRequest:
		g.stops.Add(1)
	}
	return call.Send(ctx, g.next)
}

// onType hands a call to a method of the type that it is about.
func onType[Req, Resp any](
	ctx context.Context, g *guard, call tfrpc.Call, req *Req, method func(*subject, context.Context, *Req) (*Resp, error),
) (any, error) {
	s, err := g.subject(ctx, call)
	if err != nil {
		return nil, err
	}
	return answer(method(s, ctx, req))
}

// answer keeps a nil response from becoming a non-nil interface.
func answer[Resp any](resp *Resp, err error) (any, error) {
	if resp == nil {
		return nil, err
	}
	return resp, err
}

// contained returns next with its panics turned into errors, and a response that is never nil.
func contained(next tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
		resp, err := contain(func() (any, error) { return call.Send(ctx, next) })
		if resp == nil {
			resp = call.Answer()
		}
		return resp, err
	})
}

func contain(f func() (any, error)) (resp any, err error) {
	defer func() {
		if value := recover(); value != nil {
			resp, err = nil, crash.Recovered(value)
		}
	}()
	return f()
}
