package guard

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// trimURLs shows upstream the named attributes without a trailing slash, which it would double when it adds a path.
// The caller gets its own spelling back, so that it sees no difference.
func trimURLs(next tfprotov6.ProviderServer, schemas *schemas, names []string) tfprotov6.ProviderServer {
	return tfrpc.Handler(func(ctx context.Context, call tfrpc.Call) (any, error) {
		if len(names) == 0 || call.TypeName() == "" || !slices.ContainsFunc(tfrpc.Values(call.Request), mayEndInSlash) {
			return call.Send(ctx, next)
		}
		shape, err := schemas.of(ctx, call)
		if err != nil {
			return nil, err
		}
		call.Request = tfrpc.Clone(call.Request)
		spelled := map[string]tftypes.Value{} // By path. Later values of a request are newer, and win.
		err = rewrite(shape, call.Request, names, func(path string, url tftypes.Value) tftypes.Value {
			if tfvalue.String(url) != "" {
				spelled[path] = url
			}
			trimmed, _ := withoutSlash(url)
			return trimmed
		})
		if err != nil {
			return nil, err
		}
		resp, err := call.Send(ctx, next)
		// A state that cannot be decoded is passed on as it is, for the guard to report.
		_ = rewrite(shape, resp, names, func(path string, url tftypes.Value) tftypes.Value {
			if trimmed, ok := withoutSlash(spelled[path]); ok && trimmed.Equal(url) {
				return spelled[path]
			}
			return url
		})
		return resp, err
	})
}

// mayEndInSlash spares most calls the decoding. In MessagePack, a string is followed by the end of the data or by
// the header of a string, list or map, and such a header has its high bit set.
func mayEndInSlash(v **tfprotov6.DynamicValue) bool {
	if *v == nil {
		return false
	}
	for rest, found := (*v).MsgPack, true; found; {
		if _, rest, found = bytes.Cut(rest, []byte("/")); found && (len(rest) == 0 || rest[0] >= 0x80) {
			return true
		}
	}
	return len((*v).JSON) > 0
}

func rewrite(shape shape, message any, names []string, f func(path string, url tftypes.Value) tftypes.Value) error {
	for _, field := range tfrpc.Values(message) {
		if tfrpc.IsNull(*field) {
			continue
		}
		value, err := shape.decode(*field)
		if err != nil {
			return err
		}
		*field = shape.encode(tfvalue.Rewrite(value, func(path *tftypes.AttributePath, v tftypes.Value) tftypes.Value {
			if name, ok := path.LastStep().(tftypes.AttributeName); ok && slices.Contains(names, string(name)) {
				return f(path.String(), v)
			}
			return v
		}))
	}
	return nil
}

func withoutSlash(url tftypes.Value) (tftypes.Value, bool) {
	text := tfvalue.String(url)
	if trimmed := strings.TrimRight(text, "/"); trimmed != text && trimmed != "" {
		return tftypes.NewValue(tftypes.String, trimmed), true
	}
	return url, false
}
