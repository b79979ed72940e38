package serve

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })

// noteWithheld adds a note to each message that names a variable which clients do not get. Terraform and OpenTofu do
// not send their environment to the server, so setting the variable there would change nothing.
func (e environment) noteWithheld(resp any) {
	ds := slices.Clone(tfrpc.Diagnostics(resp)) // A tenant gives the same ones to all of its clients.
	for i, d := range ds {
		if names := e.withheldIn(d); len(names) > 0 {
			noted := *d
			noted.Detail = strings.TrimLeft(d.Detail+"\nnote: `bulkhead serve` does not see your "+strings.Join(names, ", ")+
				"\n      use the configuration, or set them for the server and start it with --pass-env", "\n")
			ds[i] = &noted
			tfrpc.SetDiagnostics(resp, ds)
		}
	}
}

// withheldIn returns the variables that a message names and that clients do not get, in order of appearance.
func (e environment) withheldIn(d *tfprotov6.Diagnostic) (names []string) {
	if d == nil {
		return nil
	}
	for _, name := range word().FindAllString(d.Summary+"\n"+d.Detail, -1) {
		if slices.Contains(e.accepted, name) && e.lent[name] == "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
