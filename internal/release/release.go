// Package release names this build.
package release

// Version is set by the release script, with -ldflags -X.
var Version = "0.1.0-dev"
