package reattach

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

const dialLimit = 30 * time.Second

// Conn is one connection to a server. Unlike gRPC's own, it is neither dropped when idle nor replaced when broken,
// since a configuration belongs to the connection that sent it.
type Conn struct {
	*grpc.ClientConn
	socket net.Conn
}

// Connect connects at once. Where nothing listens, the error is the system's own.
func Connect(ctx context.Context, addr Addr) (*Conn, error) {
	socket, err := (&net.Dialer{Timeout: dialLimit}).DialContext(ctx, addr.Network, addr.String)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, failure.Err
	} else if err != nil {
		return nil, err
	}
	var taken atomic.Bool
	client, err := grpc.NewClient("passthrough:///provider",
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithIdleTimeout(0),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if taken.Swap(true) {
				return nil, net.ErrClosed
			}
			return socket, nil
		}))
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	client.Connect()
	return &Conn{ClientConn: client, socket: socket}, nil
}

// Close fails the calls under way and leaves the server running. It may be called again.
func (c *Conn) Close() error {
	// Each fails only if it is closed already.
	_ = c.ClientConn.Close()
	_ = c.socket.Close()
	return nil
}
