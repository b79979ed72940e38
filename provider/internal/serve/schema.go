package serve

import (
	"context"
	"maps"
	"path"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// schema returns upstream's schema. The response and its maps are the caller's, and the schemas in them are shared.
func (s *Server) schema() *tfprotov6.GetProviderSchemaResponse {
	own := *s.tenants.schema
	own.ResourceSchemas, own.DataSourceSchemas = maps.Clone(own.ResourceSchemas), maps.Clone(own.DataSourceSchemas)
	own.EphemeralResourceSchemas, own.Functions = maps.Clone(own.EphemeralResourceSchemas), maps.Clone(own.Functions)
	own.Diagnostics = slices.Clone(own.Diagnostics)

	// A pool asks each worker that needs it, so a client need not ask again on each of its connections.
	var capabilities tfprotov6.ServerCapabilities
	if own.ServerCapabilities != nil {
		capabilities = *own.ServerCapabilities
	}
	capabilities.GetProviderSchemaOptional = true
	own.ServerCapabilities = &capabilities
	return &own
}

// constantMethods are those whose answer depends on the binary alone.
var constantMethods = []string{"GetProviderSchema", "GetResourceIdentitySchemas", "GetFunctions", "GetMetadata"}

// answerCache holds the answers of constantMethods as they go on the wire. A schema can take megabytes, and encoding it
// for each client would be most of what the server does.
type answerCache struct {
	// lean leaves the descriptions out of the answers to Terraform and OpenTofu.
	lean    bool
	entries sync.Map // From answerKey to *cachedAnswer.
}

type answerKey struct {
	method string
	plugin bool // A guard changes the schema.
}

type cachedAnswer struct {
	mu   sync.Mutex
	wire encoded
}

// faultKey holds the *bool that is set if a call ends in any error, so that its answer is not kept.
type faultKey struct{}

func (c *answerCache) answer(ctx context.Context, k answerKey, call func(context.Context) (any, error)) (any, error) {
	if !slices.Contains(constantMethods, path.Base(k.method)) {
		return call(ctx)
	}
	found, _ := c.entries.LoadOrStore(k, new(cachedAnswer))
	entry := found.(*cachedAnswer)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if entry.wire != nil {
		return entry.wire, nil
	}
	var faulty bool
	resp, err := call(context.WithValue(ctx, faultKey{}, &faulty))
	if err != nil || faulty {
		return resp, err
	}
	message := resp.(proto.Message)
	if c.lean && !k.plugin {
		dropDescriptions(message.ProtoReflect())
	}
	wire, err := proto.MarshalOptions{}.MarshalAppend([]byte{}, message)
	if err != nil {
		return nil, err
	}
	entry.wire = wire
	if len(wire) > 1<<20 {
		debug.FreeOSMemory() // Making it took many times its size, which the server will not need again.
	}
	return entry.wire, nil
}

func dropDescriptions(message protoreflect.Message) {
	for field, value := range message.Range {
		switch {
		case field.Name() == "description":
			message.Clear(field)
		case field.IsMap() && field.MapValue().Message() != nil:
			for _, element := range value.Map().Range {
				dropDescriptions(element.Message())
			}
		case field.IsMap() || field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				dropDescriptions(value.List().Get(i).Message())
			}
		default:
			dropDescriptions(value.Message())
		}
	}
}

// encoded is a message that is ready to be sent.
type encoded []byte

// passthroughCodec sends an encoded message without copying it.
type passthroughCodec struct{ encoding.CodecV2 }

func (c passthroughCodec) Marshal(message any) (mem.BufferSlice, error) {
	if wire, ok := message.(encoded); ok {
		return mem.BufferSlice{mem.SliceBuffer(wire)}, nil
	}
	return c.CodecV2.Marshal(message)
}
