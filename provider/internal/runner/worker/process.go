package worker

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

const (
	exitWait = 10 * time.Second // For a process that is on its way out, before it is killed.
	pingWait = time.Minute      // For an answer that needs no provider code.
)

// process is one running provider binary.
type process struct {
	*command
	client   *plugin.Client
	address  atomic.Pointer[net.Addr] // Nil once it has been dialled.
	conn     *grpc.ClientConn
	conns    sync.Map // Every *grpc.ClientConn made for it, those of a failed start too.
	provider tfprotov6.ProviderServer
	capture  capture
	temp     tempDir
	primed   bool // It has been asked for its schema, if it needs to be.
	// endedBy is set when we end the process ourselves, and takes the place of its exit status.
	endedBy atomic.Pointer[crash.Error]
}

func (p *process) ping(ctx context.Context) error {
	_, err := grpc_health_v1.NewHealthClient(p.conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: plugin.GRPCServiceName})
	if code := status.Code(err); code == codes.Unimplemented || code == codes.NotFound {
		return nil // An answer is all that we need.
	}
	return err
}

// alive reports whether the process still answers. If it does not, it is gone by the time that alive returns.
func (p *process) alive() bool {
	ctx, cancel := context.WithTimeout(context.Background(), pingWait)
	defer cancel()
	if p.ping(ctx) == nil {
		return true
	}
	select {
	case <-p.exited:
	case <-time.After(exitWait):
		p.endedBy.CompareAndSwap(nil, &crash.Error{Kind: crash.Hang, Cause: "the process stopped answering"})
		_ = p.Kill(ctx)
		<-p.exited
	}
	return false
}

// send makes a call. If the process dies under it, the error is a *crash.Error. If the call outlives its limit, overdue
// is called, and the call goes on.
func (p *process) send(ctx context.Context, call tfrpc.Call, limit limit, overdue func()) (any, error) {
	defer time.AfterFunc(limit.timeout+limit.grace, overdue).Stop()
	resp, err := call.Send(ctx, p.provider)
	switch {
	case err == nil:
		return resp, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case p.alive():
		return nil, err
	}

	trace, _ := p.capture.result()
	endedBy := p.endedBy.Load()
	if endedBy == nil {
		return nil, explainExit(p.cmd.ProcessState, trace)
	}
	crashed := *endedBy
	if crashed.Kind == crash.Hang {
		crashed.Cause = cmp.Or(crashed.Cause, fmt.Sprintf("no answer within its timeout of %s, nor in %s more", limit.timeout, limit.grace))
		crashed.Frames = hungFrames(trace, call.Method)
	}
	return nil, &crashed
}

// endHung ends the process with SIGQUIT, on which Go prints where each goroutine is. It does not wait.
func (p *process) endHung() {
	if !p.endedBy.CompareAndSwap(nil, &crash.Error{Kind: crash.Hang}) {
		return
	}
	wait := exitWait
	if p.cmd.Process.Signal(syscall.SIGQUIT) != nil { // As on Windows.
		wait = 0
	}
	time.AfterFunc(wait, func() { _ = p.Kill(context.Background()) })
}

// close asks the process to exit, kills it if it does not, and frees all that it held.
func (p *process) close() {
	p.endedBy.CompareAndSwap(nil, &crash.Error{Kind: crash.Killed, Cause: "Bulkhead is shutting down"})
	// go-plugin kills the process only after its shutdown request has been answered.
	defer time.AfterFunc(3*time.Second, func() { _ = p.Kill(context.Background()) }).Stop()
	p.client.Kill()
	for conn := range p.conns.Range {
		_ = conn.(*grpc.ClientConn).Close() // Usually it is closed already.
	}
	p.temp.release()
}
