// Command terraform-provider-faulty is a Terraform provider for tests and the demo, which crashes on purpose.
// It is never released. See package testprovider.
package main

import (
	"fmt"
	"os"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testprovider"
)

func main() {
	if err := testprovider.Serve(); err != nil {
		fmt.Fprintln(os.Stderr, "terraform-provider-faulty:", err)
		os.Exit(1)
	}
}
