// Package tfclient presents a gRPC connection to a Terraform provider, of protocol 5 or 6, as a
// tfprotov6.ProviderServer.
//
// List resources, actions and state stores are not part of that interface, and are left out of the schema too.
package tfclient

import (
	"context"
	"fmt"
	"math"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// New returns the provider behind conn, which stays the caller's to close. Messages of any size pass.
//
// A call that gets no answer returns gRPC's status error unchanged: whoever owns the connection knows best why it broke.
func New(conn grpc.ClientConnInterface, protocol int) (tfprotov6.ProviderServer, error) {
	if protocol != 5 && protocol != 6 {
		return nil, fmt.Errorf("plugin protocol %d is not supported, only 5 and 6 are", protocol)
	}
	return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
		m := methodFor(call.Method, protocol)
		request, reply := m.messages()
		if err := convert(request, call.Request); err != nil {
			return nil, fmt.Errorf("cannot encode the %s request: %w", call.Method, err)
		}

		resp := call.Answer()
		err := conn.Invoke(ctx, fmt.Sprintf("/tfplugin%d.Provider/%s", protocol, m.name), request, reply,
			grpc.MaxCallRecvMsgSize(math.MaxInt32), grpc.MaxCallSendMsgSize(math.MaxInt32))
		if m.optional && status.Code(err) == codes.Unimplemented {
			return resp, nil
		}
		if err != nil {
			return nil, err
		}
		if err := convert(resp, reply); err != nil {
			return nil, fmt.Errorf("cannot decode the provider's answer to %s: %w", call.Method, err)
		}
		return resp, nil
	}), nil
}
