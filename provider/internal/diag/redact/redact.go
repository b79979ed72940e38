// Package redact takes secrets out of text that is about to be shown.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mask stands where a secret was.
const Mask = "[secret]"

// shortest is the length below which a secret is masked only where it stands as a whole word. A secret such as "1"
// would otherwise wreck the message, and the wreck would give it away.
const shortest = 6

// credentials match HTTP credentials, in their one group.
var credentials = []*regexp.Regexp{
	regexp.MustCompile(`\b(?:Basic|Bearer) ([A-Za-z0-9._~+/-]*[0-9A-Z][A-Za-z0-9._~+/-]{7,}=*)`),
	// In an HTTP URL a token can stand in the user's place. Other schemes keep a user or a container there.
	// A quote that closes a JSON string ends the URL.
	regexp.MustCompile(`(?i)(?:https?://|://[^/\s:@"]*:)((?:[^/\s"]|"+[^/\s",:}\]])+"*)@`),
}

// Text masks the secrets in text, in their usual encodings too; any HTTP credentials; and the value of each field that
// has one of the given names, or a name such as "password".
func Text(text string, secrets []string, fields ...string) string {
	// Every search sees the text as it came, as one mask could otherwise cover the clue that another search needs.
	hidden := make(marks, len(text))
	var forms []string
	for _, secret := range secrets {
		forms = append(forms, spellings(secret, len(text))...)
	}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		hidden.markValue(text, form)
	}
	hidden.markFields(text, fields)
	for _, pattern := range credentials {
		for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
			hidden.mark(m[2], m[3])
		}
	}

	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(Mask)
		}
	}
	return out.String()
}

// marks says of each byte of a text whether it is part of a secret.
type marks []bool

func (m marks) mark(start, end int) {
	for i := start; i < end; i++ {
		m[i] = true
	}
}

func spellings(secret string, longest int) []string {
	trimmed := strings.TrimSpace(secret)
	if trimmed == "" {
		return nil
	}
	forms := append(escaped(trimmed, longest),
		url.QueryEscape(trimmed), url.PathEscape(trimmed), base64.StdEncoding.EncodeToString([]byte(secret)))
	// A message may indent or quote a secret of several lines, such as a private key, line by line.
	for line := range strings.Lines(trimmed) {
		if line = strings.TrimSpace(line); len(line) >= 2*shortest {
			forms = append(forms, line)
		}
	}
	return forms
}

// escaped returns a secret as it is, and as it reads after each further round of quoting, in Go or in JSON, until it is
// longer than the text that it is looked for in. The two differ only in the first round: after it, all that is left to
// escape is backslashes and quotes.
func escaped(secret string, longest int) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(secret) // A string always encodes.
	forms := []string{secret}
	for _, form := range []string{inner(strconv.Quote(secret)), inner(string(asJSON))} {
		for previous := secret; form != previous && len(form) <= longest; previous, form = form, inner(strconv.Quote(form)) {
			forms = append(forms, form)
		}
	}
	return forms
}

// markValue marks each place where one form of a secret stands.
func (m marks) markValue(text, form string) {
	for end := 0; ; {
		offset := strings.Index(text[end:], form)
		if offset < 0 {
			return
		}
		start := end + offset
		end = start + len(form)
		inMask := start > 0 && strings.HasPrefix(text[start-1:], Mask)
		inWord := start > 0 && isWord(text[start-1]) || end < len(text) && isWord(text[end])
		if !inMask && (len(form) >= shortest || !inWord) {
			m.mark(start, end)
		}
	}
}

func isWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
