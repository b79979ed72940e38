package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [CODE]",
		Short: "Print the long form of a diagnostic code, or list all codes",
		Example: `  bulkhead explain BH2001
  bulkhead explain`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			var codes []string
			if len(args) == 0 {
				for _, page := range diag.Pages() {
					codes = append(codes, cobra.CompletionWithDesc(string(page.Code), page.Title))
				}
			}
			return codes, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listCodes(cmd.OutOrStdout())
			}
			page, ok := diag.Explain(parseCode(args[0]))
			if !ok {
				return usageError{fmt.Errorf("there is no code %q; `bulkhead explain` lists them all", args[0])}
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n\n%s\n", page.Code, page.Title, page.Body)
			return err
		},
	}
}

// parseCode accepts a code as it is typed or pasted: in lower case, without its prefix, or with the colon after it.
func parseCode(text string) diag.Code {
	text = strings.ToUpper(strings.Trim(text, ": \t\r\n"))
	return diag.Code("BH" + strings.TrimPrefix(text, "BH"))
}

func listCodes(w io.Writer) error {
	for _, page := range diag.Pages() {
		if _, err := fmt.Fprintf(w, "%s  %s\n", page.Code, page.Title); err != nil {
			return err
		}
	}
	return nil
}
