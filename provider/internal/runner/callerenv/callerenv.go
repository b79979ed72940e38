// Package callerenv gives provider code that runs inside this process the environment of the one who made the call.
// In a plugin that is the process's own. In a shared server, each client has another.
package callerenv

import (
	"context"
	"os"
)

type key struct{}

// With makes env the whole environment of the calls made under the returned context.
func With(ctx context.Context, env map[string]string) context.Context {
	return context.WithValue(ctx, key{}, env)
}

// Get is os.Getenv for the caller.
func Get(ctx context.Context, name string) string {
	if env, ok := ctx.Value(key{}).(map[string]string); ok {
		return env[name]
	}
	return os.Getenv(name)
}
