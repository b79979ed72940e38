package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/reattach"
	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

const codeStale diag.Code = "BH3101"

// greetingLimit is how long a server may take to answer at all.
const greetingLimit = 30 * time.Second

// Attachment is a server, listed in TF_REATTACH_PROVIDERS, that somebody else has started.
type Attachment struct {
	reattach.Server
	// Shared describes a server of `bulkhead serve`. It is nil for a provider's own debug server.
	Shared *reattach.Identity
}

func (a Attachment) String() string {
	if a.Shared == nil {
		return fmt.Sprintf("the provider's own server at %s, as %s asks", a.Addr.String, reattach.Variable)
	}
	return fmt.Sprintf("the shared server at %s, which runs %s, as %s asks", a.Addr.String, a.Shared.Engine, reattach.Variable)
}

// findServer returns the server that is listed for an upstream, having made sure that it answers, or nil.
func findServer(ctx context.Context, pin upstream.Pin) (*Attachment, error) {
	listed, err := reattach.Parse(os.Getenv(reattach.Variable))
	if err != nil {
		return nil, err
	}
	server, err := listed.Find(pin.Source)
	if server == nil {
		return nil, err
	}
	a := &Attachment{Server: *server}
	if a.Shared, err = identify(ctx, server.Addr); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, stale(pin, server.Addr, err)
	}
	return a, nil
}

func identify(ctx context.Context, addr reattach.Addr) (*reattach.Identity, error) {
	ctx, cancel := context.WithTimeout(ctx, greetingLimit)
	defer cancel()
	conn, err := reattach.Connect(ctx, addr)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	var identity reattach.Identity
	switch err := reattach.Ask(ctx, conn, reattach.IdentityMethod, &identity); status.Code(err) {
	case codes.OK:
		return &identity, nil
	case codes.Unimplemented:
		return nil, nil
	default:
		return nil, errors.New(status.Convert(err).Message())
	}
}

func stale(pin upstream.Pin, addr reattach.Addr, cause error) diag.Diagnostic {
	return diag.Diagnostic{
		Code:     codeStale,
		Headline: fmt.Sprintf("the server for `%s` in `%s` does not answer", pin.Name, reattach.Variable),
		Why:      fmt.Sprintf("%s: %v", addr.String, cause),
		Help: fmt.Sprintf("start one again with `bulkhead serve %s` and set the value that it prints\nor unset %s to run without a server",
			pin.Name, reattach.Variable),
	}
}
