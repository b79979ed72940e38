// Command print prints the version that it was linked with.
package main

import (
	"fmt"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

func main() { fmt.Print(version.Version) }
