// Package patches embeds the data that Bulkhead lays over each upstream provider. docs/patch-files.md has the format.
package patches

import "embed"

// FS holds <package>.yaml, the rules; <package>.schema.yaml, the schema corrections; and for a drop-in
// <package>.types.yaml, the upstream's types.
//
//go:embed *.yaml
var FS embed.FS
