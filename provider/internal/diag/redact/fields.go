package redact

import (
	"regexp"
	"slices"
	"strings"
)

// usualFields end the names of fields that hold a secret in any API, as in "client_secret" or "accessToken".
var usualFields = []string{"secret", "password", "passphrase", "token", "privatekey", "secretkey", "accesskey", "connectionstring"}

// assignment matches a field's name and what leads up to its value: `"secret": "`, `Secret:"`, `secret=` or, as Go prints
// a struct or a map, `{Secret:`. Each round of quoting puts more backslashes before the quotes.
var assignment = regexp.MustCompile(`([\w.-]+)(?:\\*["'])?(?: *[:=] *(\\*)(["'])|[:=])`)

// markFields marks the values of the named fields and the usual ones, in JSON, Go's syntax, properties and URLs.
// That catches a secret which we have never seen, such as one in a reply that upstream quotes.
func (m marks) markFields(text string, names []string) {
	for done := 0; ; {
		rest := text[done:]
		at := assignment.FindStringSubmatchIndex(rest)
		if at == nil {
			return
		}
		name, value := fold(rest[at[2]:at[3]]), rest[at[1]:]
		start, length := done+at[0], 0
		switch {
		case !isSecretField(name, names):
		case at[6] >= 0:
			length = quotedLength(value, rest[at[6]], at[5]-at[4])
		// Elsewhere a bare colon is part of a name, as in "arn:secret:db".
		case rest[at[1]-1] == '=', start > 0 && strings.ContainsRune("{[ ", rune(text[start-1])):
			if length = strings.IndexAny(value, " \t\r\n&\"'`"); length < 0 {
				length = len(value)
			}
		}
		done += at[1] + length
		m.mark(done-length, done)
	}
}

func isSecretField(folded string, names []string) bool {
	return slices.ContainsFunc(usualFields, func(end string) bool { return strings.HasSuffix(folded, end) }) ||
		slices.ContainsFunc(names, func(name string) bool { return fold(name) == folded })
}

// quotedLength returns the length of a value whose opening quote had so many backslashes before it. A value that is
// never closed, as in a reply that was cut, runs to the end.
func quotedLength(text string, quote byte, backslashes int) int {
	// At this depth one of the value's own backslashes takes 2*(backslashes+1) characters, and one of its own quotes
	// leaves a remainder.
	run := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\\':
			run++
		case c == quote && run%(2*(backslashes+1)) == backslashes:
			return i - backslashes
		default:
			run = 0
		}
	}
	return len(text)
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

// fold makes "api_key", "apiKey" and "api.key" one name.
func fold(name string) string { return strings.ToLower(separators.Replace(name)) }
