// Package testprovider serves the built-in Confluent engine as a vendor would ship it, over go-plugin with protocol 5
// and with no recovery from panics, and adds faults. It talks to loopback only, and no released binary contains it.
//
// One fault is always there: like Confluent's provider 2.83, it dereferences a topic setting whose value is null.
// FAULTY_FAULTS adds others, as a list of fault:operation:name, such as "panic:create:orders,hang:delete:audit".
// Each strikes once the operation (create, read, update or delete) on the object of that name has taken effect:
//
//	panic  panics, with the object's values in the message
//	hang   never returns, and ignores cancellation
//	warn   adds a warning
//
// Package journal describes FAULTY_JOURNAL, and package habits what [ServeWithHabits] adds.
package testprovider

import (
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testprovider/habits"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testprovider/journal"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

var options = builtin.Options{LoopbackOnly: true, Transport: trustSettings}

// Serve runs the provider until its client ends it.
func Serve() error { return serve(schema.NewGRPCProviderServer(builtin.Provider(options))) }

// ServeWithHabits is Serve for a provider that also behaves as Confluent's does.
func ServeWithHabits() error {
	if err := habits.IgnoreSocketSettings(); err != nil {
		return err
	}
	return serve(habits.Engine(options))
}

func serve(engine tfprotov5.ProviderServer) error {
	faults, err := parseFaults(os.Getenv(faultsVariable))
	if err != nil {
		return err
	}
	schemas, err := engine.GetProviderSchema(context.Background(), &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		return err
	}
	s := &server{ProviderServer: engine, schemas: schemas.ResourceSchemas, faults: faults, journal: os.Getenv(journal.Variable)}
	return tf5server.Serve("example.test/bulkhead/faulty", func() tfprotov5.ProviderServer { return s })
}

type server struct {
	tfprotov5.ProviderServer
	schemas map[string]*tfprotov5.Schema
	faults  map[target]fault
	journal string
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	operation, object := "update", s.decode(req.TypeName, req.PlannedState)
	if prior := s.decode(req.TypeName, req.PriorState); object.IsNull() {
		operation, object = "delete", prior
	} else if prior.IsNull() {
		operation = "create"
	}

	finish := s.begin(operation, object, req.PlannedPrivate)
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, req)
	if err == nil {
		resp.Diagnostics = append(resp.Diagnostics, finish(resp.Private)...)
	}
	return resp, err
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	finish := s.begin("read", s.decode(req.TypeName, req.CurrentState), req.Private)
	resp, err := s.ProviderServer.ReadResource(ctx, req)
	if err == nil {
		resp.Diagnostics = append(resp.Diagnostics, finish(resp.Private)...)
	}
	return resp, err
}

func (s *server) StopProvider(ctx context.Context, req *tfprotov5.StopProviderRequest) (*tfprotov5.StopProviderResponse, error) {
	s.record(journal.Entry{Operation: "stop"})
	return s.ProviderServer.StopProvider(ctx, req)
}

// begin records a call. The function that it returns lets the call's fault strike, and records the end.
func (s *server) begin(operation string, object tftypes.Value, private []byte) func(private []byte) []*tfprotov5.Diagnostic {
	name := nameOf(object)
	s.record(journal.Entry{Operation: operation, Name: name, Private: string(private)})
	return func(private []byte) (ds []*tfprotov5.Diagnostic) {
		if strike, ok := s.faults[target{operation, name}]; ok {
			ds = strike(object)
		}
		s.record(journal.Entry{Operation: operation, Name: name, Private: string(private), Done: true})
		return ds
	}
}

func (s *server) record(e journal.Entry) {
	if s.journal == "" {
		return
	}
	if err := journal.Append(s.journal, e); err != nil {
		panic(err)
	}
}

// decode gives null for what it cannot decode, which the engine then reports.
func (s *server) decode(typeName string, value *tfprotov5.DynamicValue) tftypes.Value {
	if value == nil {
		return tftypes.Value{}
	}
	object, _ := value.Unmarshal(s.schemas[typeName].ValueType())
	return object
}

func nameOf(object tftypes.Value) string {
	for _, attribute := range []string{"topic_name", "resource_name", "display_name"} {
		if name := tfvalue.String(tfvalue.Attr(object, attribute)); name != "" {
			return name
		}
	}
	return ""
}
