// Package version holds the version of this build.
package version

// Version is the semantic version of the CLI, the plugins and the SDKs. A release sets it with -ldflags -X.
var Version = "0.1.0"
