// Package redact takes secrets out of text that is about to be shown.
package redact

import (
	"cmp"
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

var (
	authorization = regexp.MustCompile(`\b(Basic|Bearer) [A-Za-z0-9._~+/-]*[0-9A-Z][A-Za-z0-9._~+/-]{7,}=*`)
	// In an HTTP URL a token can stand in the user's place. Other schemes keep a user or a container there.
	userInfo = regexp.MustCompile(`(?i)(https?://|://[^/\s:@]*:)[^/\s]+@`)
)

// Text masks the secrets in text, in their usual encodings too; any HTTP credentials; and the value of each field that
// has one of the given names, or a name such as "password".
func Text(text string, secrets []string, fields ...string) string {
	var forms []string
	for _, secret := range secrets {
		forms = append(forms, spellings(secret, len(text))...)
	}
	// Longest first, so that a secret which holds another is masked whole.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, form := range slices.Compact(forms) {
		text = mask(text, form)
	}
	text = maskFields(text, fields)
	text = authorization.ReplaceAllString(text, "$1 "+Mask)
	return userInfo.ReplaceAllString(text, "${1}"+Mask+"@")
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

func mask(text, form string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, form)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		done := b.String()
		inMask := strings.HasSuffix(done, "[") && strings.HasPrefix(form+after, Mask[1:])
		inWord := done != "" && isWord(done[len(done)-1]) || after != "" && isWord(after[0])
		if inMask || len(form) < shortest && inWord {
			b.WriteString(form)
		} else {
			b.WriteString(Mask)
		}
		text = after
	}
}

func isWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
