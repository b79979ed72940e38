package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/pulumi-bulkhead/bulkhead/internal/crash"
	"github.com/pulumi-bulkhead/bulkhead/internal/tfclient"
	"github.com/pulumi-bulkhead/bulkhead/internal/tfrpc"
)

const (
	exitWait = 10 * time.Second // For a process that is on its way out, before it is killed.
	pingWait = time.Minute      // For an answer that needs no provider code.
)

// handshake is the same for every Terraform provider. The cookie is no secret: it only tells a binary that it is being
// run as a plugin.
var handshake = plugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// process is one running provider binary.
type process struct {
	*command
	client   *plugin.Client
	conn     *grpc.ClientConn
	provider tfprotov6.ProviderServer
	capture  capture
	primed   bool // It has been asked for its schema, if it needs to be.
	// verdict is set when we end the process ourselves, and takes the place of its exit status.
	verdict atomic.Pointer[crash.Error]
}

// errSlowStart marks a start that is not worth another attempt, as that would take as long again.
var errSlowStart = errors.New("it did not finish the plugin handshake")

// startProcess runs the binary and connects to it. If ctx ends first, the process is killed.
func startProcess(ctx context.Context, o Options) (*process, error) {
	if o.BeforeStart != nil {
		if err := o.BeforeStart(); err != nil {
			return nil, err
		}
	}
	p := &process{command: &command{exited: make(chan struct{})}}
	path, err := filepath.Abs(o.Path) // Neither a search of PATH nor o.Dir decides which binary runs.
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, o.StartTimeout, fmt.Errorf("%w within %s", errSlowStart, o.StartTimeout))
	defer cancel()
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, kill)()

	p.cmd = exec.CommandContext(life, path)
	p.cmd.Dir = o.Dir
	p.stderr = &lineWriter{each: func(line []byte) {
		p.capture.add(line)
		if o.Log != nil {
			o.Log(string(line))
		}
	}}

	var socketDir string
	config := clientConfig(o)
	config.RunnerFunc = func(_ hclog.Logger, template *exec.Cmd, dir string) (runner.Runner, error) {
		p.cmd.Env, socketDir = o.environment(template.Env), dir
		return p.command, nil
	}
	p.client = plugin.NewClient(config)
	err = p.connect(ctx)
	// One connection serves for life. Without the socket nobody else can reach a configured provider, and nothing
	// is left behind even if we are killed.
	_ = os.RemoveAll(socketDir)
	if err != nil {
		if socketDir != "" { // Else go-plugin gave up before it came to the command.
			err = p.explainStart(ctx, err)
		}
		p.close()
		return nil, err
	}
	p.capture.startServing()
	return p, nil
}

func clientConfig(o Options) *plugin.ClientConfig {
	config := &plugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: {}, 6: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     o.StartTimeout + exitWait, // Ours comes first.
		Logger:           hclog.NewNullLogger(),
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		GRPCDialOptions:  []grpc.DialOption{grpc.WithIdleTimeout(0)},
		// There a provider listens on loopback TCP, which no folder protects.
		AutoMTLS: runtime.GOOS == "windows",
	}
	if o.Log != nil {
		relay := func(line []byte) { o.Log(string(line)) }
		config.SyncStdout, config.SyncStderr = &lineWriter{each: relay}, &lineWriter{each: relay}
	}
	return config
}

func (p *process) connect(ctx context.Context) error {
	connection, err := p.client.Client()
	if err != nil {
		return err
	}
	p.conn = connection.(*plugin.GRPCClient).Conn
	if p.provider, err = tfclient.New(p.conn, p.client.NegotiatedVersion()); err != nil {
		return err
	}
	return p.ping(ctx)
}

// explainStart ends a process whose start failed with err, and gathers the clues.
func (p *process) explainStart(ctx context.Context, err error) error {
	if p.startErr != nil {
		return errors.New(explainExec(p.cmd.Path, p.startErr))
	}
	_ = p.Kill(ctx) // One that has closed its output by exiting keeps its own status.
	<-p.exited
	trace, lastWords := p.capture.result()
	reason, _, _ := strings.Cut(err.Error(), "\n")
	printed, garbled := strings.CutPrefix(reason, "Unrecognized remote plugin message: ")

	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case garbled && printed != "":
		err = fmt.Errorf("it printed %.200q where a Terraform provider prints the plugin handshake", printed)
	case garbled || strings.Contains(reason, "exited before") || status.Code(err) == codes.Unavailable:
		err = fmt.Errorf("it died before it was ready: %w", explainExit(p.cmd.ProcessState, trace))
	default:
		err = fmt.Errorf("the plugin handshake failed: %s", reason)
	}
	if lastWords != "" {
		return fmt.Errorf("%w; it last wrote: %s", err, lastWords)
	}
	return err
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
		p.verdict.CompareAndSwap(nil, &crash.Error{Kind: crash.Hang, Cause: "the process stopped answering"})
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
	verdict := p.verdict.Load()
	if verdict == nil {
		return nil, explainExit(p.cmd.ProcessState, trace)
	}
	death := *verdict
	if death.Kind == crash.Hang {
		death.Cause = cmp.Or(death.Cause, fmt.Sprintf("no answer within its timeout of %s, nor in %s more", limit.timeout, limit.grace))
		death.Frames = hungFrames(trace, call.Method)
	}
	return nil, &death
}

// endHung ends the process with SIGQUIT, on which Go prints where each goroutine is. It does not wait.
func (p *process) endHung() {
	if !p.verdict.CompareAndSwap(nil, &crash.Error{Kind: crash.Hang}) {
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
	p.verdict.CompareAndSwap(nil, &crash.Error{Kind: crash.Killed, Cause: "Bulkhead is shutting down"})
	// go-plugin forces the matter only once its request has been answered.
	defer time.AfterFunc(3*time.Second, func() { _ = p.Kill(context.Background()) }).Stop()
	p.client.Kill()
}
