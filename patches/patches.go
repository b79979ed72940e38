// Package patches embeds the data that Bulkhead lays over each upstream provider. docs/patch-files.md has the format.
package patches

import "embed"

// FS holds <package>.yaml, the rules, and <package>.schema.yaml, the schema corrections.
//
//go:embed *.yaml
var FS embed.FS
