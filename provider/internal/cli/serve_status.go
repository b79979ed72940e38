package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/reattach"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/serve"
)

// showServers prints the running servers, or those of the upstream in args. It fails if there is none.
func showServers(cmd *cobra.Command, args []string, asJSON bool) error {
	listed, err := reattach.Parse(os.Getenv(reattach.Variable))
	if err != nil {
		return err
	}
	servers, problem := serve.Running(cmd.Context(), listed)
	none := errors.New("no server is running")
	if len(args) > 0 {
		pin, err := findPin(args[0])
		if err != nil {
			return err
		}
		servers = slices.DeleteFunc(servers, func(s serve.Status) bool { return !reattach.Same(s.Source, pin.Source) })
		none = fmt.Errorf("no server is running for %s", args[0])
	}
	if len(servers) == 0 && problem == nil {
		problem = none
	}

	if asJSON {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return errors.Join(encoder.Encode(append([]serve.Status{}, servers...)), problem)
	}
	var texts []string
	for _, s := range servers {
		texts = append(texts, describeServer(s))
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), strings.Join(texts, "\n"))
	return errors.Join(err, problem)
}

func describeServer(s serve.Status) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(format string, values ...any) { _, _ = fmt.Fprintf(table, format+"\n", values...) }
	var workers int64
	for _, w := range s.Workers {
		workers += w.Memory
	}
	row("%s, on %s", s.Source, s.Engine)
	row("  server\tpid %d, up %s, at %s", s.PID, time.Since(s.Started).Round(time.Second), s.Socket)
	row("  connections\t%d", s.Connections)
	row("  configurations\t%d", s.Configurations)
	row("  calls\t%d, %d under way", s.Calls, s.Active)
	row("  crashes\t%d", s.Crashes)
	row("  workers\t%d running, %d started", len(s.Workers), s.WorkersStarted)
	row("  memory\t%s in the server, %s in workers", mebibytes(s.Memory), mebibytes(workers))
	if len(s.Workers) > 0 {
		row("\n  PID\tCONFIGURATION\tSERVES\tCALLS\tUNDER WAY\tMEMORY")
	}
	for _, w := range s.Workers {
		configuration := strconv.Itoa(w.Configuration)
		if w.Configuration == 0 {
			configuration = "none"
		}
		if w.Retired {
			w.Role += " (retiring)"
		}
		row("  %d\t%s\t%s\t%d\t%d\t%s", w.PID, configuration, w.Role, w.Calls, w.Active, mebibytes(w.Memory))
	}
	_ = table.Flush() // A strings.Builder does not fail.
	return text.String()
}

func mebibytes(bytes int64) string { return fmt.Sprintf("%d MiB", (bytes+1<<19)>>20) }
