package tfclient_test

import (
	"context"
	"net"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-mux/tf6to5server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfclient"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// notServed are the fields about features that a ProviderServer has no methods for.
var notServed = []string{"ListResources", "Actions", "StateStores", "ListResourceSchemas", "ActionSchemas", "StateStoreSchemas"}

// droppedByServer is a field that terraform-plugin-go's server, on the far side of these tests, does not read.
const droppedByServer = "SourceIdentitySchemaVersion"

// notOnTheWire are the fields that a protocol does not have.
var notOnTheWire = map[int]string{5: "NestedType", 6: "PreparedConfig"}

// filler sets every field of a message, each to a value of its own, so that none can be dropped or swapped unseen.
type filler struct {
	skip    []string
	counter int
}

func (f *filler) new(pointer reflect.Type) reflect.Value {
	v := reflect.New(pointer).Elem()
	f.fill(v, 0)
	return v
}

func (f *filler) fill(v reflect.Value, depth int) {
	f.counter++
	switch v.Type() {
	case reflect.TypeFor[tftypes.Type]():
		v.Set(reflect.ValueOf(tftypes.Map{ElementType: tftypes.Set{ElementType: tftypes.Number}}))
		return
	case reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(int64(f.counter), 0)))
		return
	case reflect.TypeFor[*tftypes.AttributePath]():
		v.Set(reflect.ValueOf(tftypes.NewAttributePath().WithAttributeName("a").WithElementKeyInt(0).WithElementKeyString("k")))
		return
	}

	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), depth)
	case reflect.Struct:
		for field, value := range v.Fields() {
			recursive := field.Name == "NestedType" || field.Name == "BlockTypes"
			if !slices.Contains(f.skip, field.Name) && (!recursive || depth < 4) {
				f.fill(value, depth+1)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0), depth)
		f.fill(v.Index(1), depth)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), f.new(v.Type().Elem()))
	case reflect.String:
		v.SetString(time.Duration(f.counter).String())
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Uint8:
		v.SetUint(uint64(f.counter % 256))
	case reflect.Int32:
		v.SetInt(1) // A member of every enumeration.
	default:
		v.SetInt(int64(f.counter))
	}
}

func connect(t *testing.T, protocol int, register func(*grpc.Server) error) tfprotov6.ProviderServer {
	t.Helper()
	t.Setenv("TF_LOG_SDK", "off")
	listener, server := bufconn.Listen(1<<20), grpc.NewServer()
	require.NoError(t, register(server))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)

	conn, err := grpc.NewClient("passthrough:///provider", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, conn.Close()) })
	client, err := tfclient.New(conn, protocol)
	require.NoError(t, err)
	return client
}

// serve registers provider with terraform-plugin-go's own server, whose stubs are independent of ours.
func serve(protocol int, provider tfprotov6.ProviderServer) func(*grpc.Server) error {
	return func(server *grpc.Server) error {
		factory := func() tfprotov6.ProviderServer { return provider }
		if protocol == 6 {
			return (&tf6server.GRPCProviderPlugin{Name: "test", GRPCProvider: factory}).GRPCServer(nil, server)
		}
		downgraded, err := tf6to5server.DowngradeServer(context.Background(), factory)
		if err != nil {
			return err
		}
		plugin := tf5server.GRPCProviderPlugin{Name: "test", GRPCProvider: func() tfprotov5.ProviderServer {
			return withCapabilities{downgraded}
		}}
		return plugin.GRPCServer(nil, server)
	}
}

// withCapabilities restores what the downgrade drops.
type withCapabilities struct{ tfprotov5.ProviderServer }

func (s withCapabilities) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err == nil {
		resp.ServerCapabilities = (&filler{}).new(reflect.TypeOf(resp.ServerCapabilities)).Interface().(*tfprotov5.ServerCapabilities)
	}
	return resp, err
}

func (s withCapabilities) GetMetadata(ctx context.Context, req *tfprotov5.GetMetadataRequest) (*tfprotov5.GetMetadataResponse, error) {
	resp, err := s.ProviderServer.GetMetadata(ctx, req)
	if err == nil {
		resp.ServerCapabilities.GenerateResourceConfig = true
	}
	return resp, err
}

func TestEveryFieldOfEveryMethodArrives(t *testing.T) {
	for protocol, name := range map[int]string{5: "protocol 5", 6: "protocol 6"} {
		for method := range reflect.TypeFor[tfprotov6.ProviderServer]().Methods() {
			t.Run(name+"/"+method.Name, func(t *testing.T) {
				f := filler{skip: append(slices.Clone(notServed), notOnTheWire[protocol], droppedByServer)}
				request, response := f.new(method.Type.In(1)), f.new(method.Type.Out(0))
				received := make(chan any, 2)
				client := connect(t, protocol, serve(protocol, tfrpc.Handler(func(_ context.Context, call tfrpc.Call) (any, error) {
					if call.Method != method.Name {
						return call.Answer(), nil
					}
					received <- call.Request
					return response.Interface(), nil
				})))

				results := reflect.ValueOf(client).MethodByName(method.Name).Call([]reflect.Value{reflect.ValueOf(t.Context()), request})

				require.Nil(t, results[1].Interface())
				assert.Empty(t, cmp.Diff(request.Interface(), <-received, cmpopts.EquateEmpty()), "request")
				assert.Empty(t, cmp.Diff(response.Interface(), results[0].Interface(), cmpopts.EquateEmpty()), "response")
			})
		}
	}
}

func TestOlderProviderHasNoIdentitiesOrFunctions(t *testing.T) {
	client := connect(t, 5, func(*grpc.Server) error { return nil })

	identities, err := client.GetResourceIdentitySchemas(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, &tfprotov6.GetResourceIdentitySchemasResponse{}, identities)

	functions, err := client.GetFunctions(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, &tfprotov6.GetFunctionsResponse{}, functions)

	_, err = client.ReadResource(t.Context(), nil)
	assert.Equal(t, codes.Unimplemented, status.Code(err))
}

func TestUnknownProtocolIsRefused(t *testing.T) {
	_, err := tfclient.New(nil, 4)
	require.EqualError(t, err, "plugin protocol 4 is not supported, only 5 and 6 are")
}
