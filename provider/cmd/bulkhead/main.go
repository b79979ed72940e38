// Command bulkhead is the one binary: a Pulumi plugin when it is called as pulumi-resource-<package>, else a CLI.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/pulumi-bulkhead/bulkhead/internal/cli"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	return cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}
