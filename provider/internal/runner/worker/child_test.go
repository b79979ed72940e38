package worker_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-mux/tf6to5server"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// The test binary is also the provider. These variables tell it what kind to be.
const (
	protocolVariable = "CHILD_PROTOCOL"
	folderVariable   = "CHILD_FOLDER"   // Where it keeps its journal and looks for gates.
	startVariable    = "CHILD_AT_START" // A script to run before the handshake.
	schemaVariable   = "CHILD_SCHEMA"   // "large", or "required" before any other call.
)

// child is a provider that does what each request's script says.
type child struct {
	schemaAsked atomic.Bool
	config      atomic.Value
}

// answer is what a child returns as the state.
type answer struct {
	PID     int
	Config  string
	Stopped bool // The script was cut short by StopProvider.
}

func runChild(protocol string) error {
	journal("start")
	if _, err := perform(context.Background(), os.Getenv(startVariable)); err != nil {
		return err
	}
	c := &child{}
	c.config.Store("")
	if protocol == "6" {
		return tf6server.Serve("example.test/test/child", func() tfprotov6.ProviderServer { return tfrpc.Handler(c.handle) })
	}

	var serving atomic.Bool // The downgrade asks for the schema itself, which must not count.
	downgraded, err := tf6to5server.DowngradeServer(context.Background(), func() tfprotov6.ProviderServer {
		return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
			if !serving.Load() {
				return call.Answer(), nil
			}
			return c.handle(ctx, call)
		})
	})
	if err != nil {
		return err
	}
	serving.Store(true)
	return tf5server.Serve("example.test/test/child", func() tfprotov5.ProviderServer { return withCapabilities{downgraded} })
}

// withCapabilities restores what the downgrade drops from a schema.
type withCapabilities struct{ tfprotov5.ProviderServer }

func (s withCapabilities) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err == nil {
		resp.ServerCapabilities = &tfprotov5.ServerCapabilities{GetProviderSchemaOptional: os.Getenv(schemaVariable) != "required"}
	}
	return resp, err
}

func (c *child) handle(ctx context.Context, call tfrpc.Call) (any, error) {
	if call.Method == "GetProviderSchema" {
		journal("schema")
		c.schemaAsked.Store(true)
		return childSchema(os.Getenv(schemaVariable)), nil
	}
	if os.Getenv(schemaVariable) == "required" && !c.schemaAsked.Load() {
		return nil, errors.New("the schema was not asked for first")
	}

	switch req := call.Request.(type) {
	case *tfprotov6.StopProviderRequest:
		journal("stop")
	case *tfprotov6.ConfigureProviderRequest:
		script := string(req.Config.JSON)
		journal("configure")
		if _, err := perform(ctx, script); err != nil {
			return call.Answer(&tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: err.Error()}), nil
		}
		c.config.Store(script)
		return call.Answer(&tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: "configured"}), nil
	case *tfprotov6.ReadResourceRequest:
		state, err := c.run(ctx, req.CurrentState)
		return &tfprotov6.ReadResourceResponse{NewState: state}, err
	case *tfprotov6.ApplyResourceChangeRequest:
		state, err := c.run(ctx, req.Config)
		return &tfprotov6.ApplyResourceChangeResponse{NewState: state}, err
	}
	return call.Answer(), nil
}

func (c *child) run(ctx context.Context, script *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	stopped, err := perform(ctx, string(script.JSON))
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(answer{PID: os.Getpid(), Config: c.config.Load().(string), Stopped: stopped})
	return &tfprotov6.DynamicValue{JSON: encoded}, err
}

func childSchema(kind string) *tfprotov6.GetProviderSchemaResponse {
	attribute := &tfprotov6.SchemaAttribute{Name: "name", Type: tftypes.String, Required: true}
	if kind == "large" {
		attribute.Description = strings.Repeat("x", 5<<20)
	}
	return &tfprotov6.GetProviderSchemaResponse{
		ServerCapabilities: &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: kind != "required"},
		ResourceSchemas: map[string]*tfprotov6.Schema{
			isolated: {Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{attribute}}},
		},
	}
}

// perform runs a script: steps of the form verb or verb:argument, parted by spaces.
func perform(ctx context.Context, script string) (stopped bool, err error) {
	for step := range strings.FieldsSeq(script) {
		switch verb, argument, _ := strings.Cut(step, ":"); verb {
		case "note":
			journal(argument)
		case "await":
			if !awaitGate(ctx, argument) {
				return true, nil
			}
		case "await-deaf":
			awaitGate(context.Background(), argument)
		case "if": // The rest of the script runs only while the gate is open.
			if !isOpen(argument) {
				return false, nil
			}
		case "fail":
			return false, errors.New(argument)
		case "unset":
			err = os.Unsetenv(argument)
		case "temp-file": // By way of a descendant, which has only the variable to go by.
			err = exec.Command("sh", "-c", `: >"$TMPDIR/$0"`, argument).Run()
		case "print":
			fmt.Println(argument)
		case "log":
			log.Print(argument)
		case "flood":
			log.Print(strings.Repeat(strings.Repeat("x", 100_000)+"\n", 50))
		case "print-trace":
			log.New(log.Writer(), "", 0).Print("panic: recovered long ago\n\ngoroutine 7 [running]:\nmain.old()\n\t/old.go:1")
		case "spawn":
			descendant := exec.Command("sleep", "600")
			descendant.Stderr = log.Writer()
			if err := descendant.Start(); err != nil {
				return false, err
			}
			journalAs(descendant.Process.Pid, "descendant")
		default:
			die(verb, argument)
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

func die(how, argument string) {
	switch how {
	case "panic":
		panicWith(strings.ReplaceAll(argument, `\n`, "\n"))
	case "nil":
		dereference(nil)
	case "goroutine":
		go panicWith(argument)
		hang()
	case "fatal":
		unlockTwice()
	case "exit":
		status, _ := strconv.Atoi(argument)
		os.Exit(status)
	case "kill":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		hang()
	case "hang":
		hang()
	}
}

func panicWith(value string) { panic(value) }

//go:noinline
func dereference(number *int) { *number = 1 }

func unlockTwice() {
	var mu sync.Mutex
	mu.Lock()
	defer mu.Unlock()
	mu.Unlock()
}

func hang() { time.Sleep(time.Hour) }

func isOpen(gate string) bool {
	_, err := os.Stat(filepath.Join(os.Getenv(folderVariable), gate))
	return err == nil
}

func awaitGate(ctx context.Context, gate string) bool {
	for !isOpen(gate) {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func journal(event string) { journalAs(os.Getpid(), event) }

func journalAs(pid int, event string) {
	file, err := os.OpenFile(filepath.Join(os.Getenv(folderVariable), "journal"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = fmt.Fprintln(file, event, pid)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		panic(err)
	}
}
