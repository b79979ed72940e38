package conf

import (
	"fmt"
	"strings"
)

// The chart writes a string as YAML, runs that as a template, and the result is parsed as YAML again. These actions
// hold no space and no quote, so the first step can neither fold nor escape them.
const (
	openBraces = "{{`{{`}}"
	backslash  = "{{`XA==`|b64dec}}"
	// forceQuotes yields nothing, but its control character makes YAML use double quotes, in which escapes work.
	forceQuotes = "{{/*\x01*/}}"
)

// dropped is what Helm deletes from the output of every template.
const dropped = "<no value>"

// literal returns the value from which the chart gets exactly text. Most text stays as it is.
func literal(text string) string {
	// Helm trims each manifest, and with it the blank lines that end its last string.
	endsBlank := strings.HasSuffix("\n"+text, "\n\n")
	if !endsBlank && !strings.Contains(text, dropped) && !strings.ContainsFunc(text, fragile) {
		return strings.ReplaceAll(text, "{{", openBraces)
	}
	var out strings.Builder
	out.WriteString(forceQuotes)
	for i, r := range text {
		if r == '{' || fragile(r) || strings.HasPrefix(text[i:], dropped) {
			fmt.Fprintf(&out, "%su%04x", backslash, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// fragile reports whether Helm's YAML writer would refuse a character, or take it for a line break or a byte order mark.
func fragile(r rune) bool {
	return 0x7f <= r && r <= 0x9f || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff
}
