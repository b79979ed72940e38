// Command terraform-provider-habits is a Terraform provider for tests, which behaves as Confluent's binary does.
// It is never released. See package testprovider.
package main

import (
	"fmt"
	"os"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testprovider"
)

func main() {
	if err := testprovider.ServeWithHabits(); err != nil {
		fmt.Fprintln(os.Stderr, "terraform-provider-habits:", err)
		os.Exit(1)
	}
}
