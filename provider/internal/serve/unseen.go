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

// noteUnseen corrects the messages of a response that name a variable. Rules and providers take it that they run in
// the user's environment, and Terraform and OpenTofu send none of theirs, so setting it there would change nothing.
func (e environment) noteUnseen(resp any) {
	ds := slices.Clone(tfrpc.Diagnostics(resp)) // A tenant gives the same ones to all of its clients.
	for i, d := range ds {
		if names := e.unseenIn(d); len(names) > 0 {
			noted := *d
			noted.Detail = strings.TrimLeft(d.Detail+"\nnote: `bulkhead serve` does not see your "+strings.Join(names, ", ")+
				"\n      use the configuration, or set them for the server and start it with --pass-env", "\n")
			ds[i] = &noted
			tfrpc.SetDiagnostics(resp, ds)
		}
	}
}

// unseenIn returns the variables that a message names and that clients do not get, in order of appearance.
func (e environment) unseenIn(d *tfprotov6.Diagnostic) (names []string) {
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
