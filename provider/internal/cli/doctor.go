package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/all"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

func newDoctorCommand() *cobra.Command {
	var names []string
	for _, p := range all.Packages() {
		names = append(names, p.Name)
	}
	return &cobra.Command{
		Use:   "doctor [PACKAGE]...",
		Short: "Say which engine each package would use, and which settings are half set",
		Long: `Say which engine and binary each package would use, and which of its settings the environment
leaves half set. Nothing is downloaded or started, and no setting's value is printed. A stack's own
configuration is not read.

The exit code is 1 if there is an error, and 0 if there are at most warnings.`,
		Example: `  bulkhead doctor
  bulkhead doctor confluentcloud && pulumi up`,
		ValidArgs: names,
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = names
			}
			report := "bulkhead " + version.Version + "\n"
			var unwell []string
			for _, name := range args {
				p, ok := all.Lookup(name)
				if !ok {
					return usageError{fmt.Errorf("there is no package %q; name some of %s", name, strings.Join(names, ", "))}
				}
				var c checkup
				c.checkEngine(cmd.Context(), p)
				c.checkSettings(cmd.Context(), p)
				if report += "\n" + name + "\n" + c.text.String(); c.failed {
					unwell = append(unwell, name)
				}
			}
			if _, err := fmt.Fprint(cmd.OutOrStdout(), report); err != nil || len(unwell) == 0 {
				return err
			}
			return fmt.Errorf("found errors in %s", strings.Join(unwell, ", "))
		},
	}
}

// checkup is the doctor's report on one package.
type checkup struct {
	text   strings.Builder
	failed bool
}

func (c *checkup) say(label, text string) {
	const indent = "\n            "
	fmt.Fprintf(&c.text, "  %-9s %s\n", label+":", strings.ReplaceAll(text, "\n", indent))
}

func (c *checkup) fail(err error) {
	c.failed = true
	c.say("error", err.Error())
}

func (c *checkup) checkEngine(ctx context.Context, p packages.Package) {
	prediction, err := runner.Predict(ctx, runner.Spec{Upstream: p.Upstream, Builtin: p.Builtin})
	if err != nil {
		c.fail(err)
		return
	}
	c.say("engine", prediction.String())
	if binary := prediction.Installed; binary != nil {
		c.say("binary", binary.Path)
		c.say("sha256", binary.SHA256)
	}
}

func (c *checkup) checkSettings(ctx context.Context, p packages.Package) {
	rules, err := p.Rules()
	if err != nil {
		c.fail(err)
		return
	}
	var set []string
	for _, name := range rules.Variables() {
		if os.Getenv(name) != "" {
			set = append(set, name)
		}
	}
	if len(set) == 0 {
		c.say("settings", "none from the environment")
		return
	}
	c.say("settings", strings.Join(set, ", "))

	found := rules.CheckEnvironment(diag.WithSpeller(ctx, configKeys{diag.Spelling(ctx), p.Name}), os.Getenv)
	for _, d := range found {
		if d.Warning {
			c.say("warning", d.Error())
		} else {
			c.fail(d)
		}
	}
	if len(found) > 0 {
		c.say("note", "a stack whose configuration has the missing settings is not affected")
	}
}

// configKeys spells a provider setting as its key in a stack's configuration. The plugin's own Speller takes the
// upstream's schema, which the doctor does not start an engine to get.
type configKeys struct {
	diag.Speller
	pkg string
}

func (k configKeys) Setting(path string) string {
	words := strings.Split(path, "_")
	for i := 1; i < len(words); i++ {
		words[i] = mapping.Title(words[i])
	}
	return k.pkg + ":" + strings.Join(words, "")
}
