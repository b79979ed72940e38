// Package pip knows how Python names packages and versions, and how pip.conf lists indexes.
package pip

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Packages maps a package's name to its specifier: optional extras in brackets, then optional version clauses.
type Packages map[string]string

// Name returns the one spelling that PEP 503 gives to all spellings of a name.
func Name(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
}

// Specifier returns a specifier as Composer takes it: in lower case, with no spaces.
func Specifier(specifier string) string {
	return strings.ReplaceAll(strings.ToLower(specifier), " ", "")
}

// Canonical returns the packages with each name and specifier in its one spelling.
func (p Packages) Canonical() Packages {
	canonical := make(Packages, len(p))
	for name, specifier := range p {
		canonical[Name(name)] = Specifier(specifier)
	}
	return canonical
}

// Names returns the canonical names, in order.
func (p Packages) Names() []string { return slices.Sorted(maps.Keys(p.Canonical())) }

// Find returns the key under which p has a package, however either is spelled.
func (p Packages) Find(name string) (key string, ok bool) {
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if Name(key) == Name(name) {
			return key, true
		}
	}
	return "", false
}

// With returns p less the packages that are named in remove, and with those of set. What p already has of set keeps
// its spelling, so the result equals p where nothing changes.
func (p Packages) With(set Packages, remove []string) Packages {
	out := Packages{}
	for key, specifier := range p {
		if _, wanted := set.Find(key); wanted || !slices.Contains(remove, Name(key)) {
			out[key] = specifier
		}
	}
	for name, specifier := range set {
		if key, ok := out.Find(name); !ok {
			out[name] = specifier
		} else if Specifier(out[key]) != Specifier(specifier) {
			out[key] = specifier
		}
	}
	return out
}

// The grammar of PEP 508 and PEP 440, less URLs and markers, which Composer does not take.
const (
	identifier = `[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?`
	extras     = `\[ *` + identifier + `(?: *, *` + identifier + `)* *\]`
	start      = `v?(?:\d+!)?\d+`
	suffixes   = `(?:[._-]?(?:alpha|a|beta|b|preview|pre|c|rc)[._-]?\d*)?(?:-\d+|[._-]?(?:post|rev|r)[._-]?\d*)?(?:[._-]?dev[._-]?\d*)?`
	clause     = `(?:=== *[\w.+!-]+` +
		`|(?:==|!=) *` + start + `(?:\.\d+)*(?:\.\*|` + suffixes + `(?:\+[a-z0-9]+(?:[._-][a-z0-9]+)*)?)` +
		`|~= *` + start + `(?:\.\d+)+` + suffixes +
		`|[<>]=? *` + start + `(?:\.\d+)*` + suffixes + `)`
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:` + pattern + `)$`) })
}

var (
	namePattern      = lazily(identifier)
	specifierPattern = lazily(` *(?:` + extras + `)? *(?:` + clause + `(?: *, *` + clause + `)*)? *`)
)

// ValidName reports whether name is a package's name and nothing more.
func ValidName(name string) bool { return isPrintableASCII(name) && namePattern().MatchString(name) }

// ValidSpecifier reports whether specifier can follow a name. The empty one stands for any version.
func ValidSpecifier(specifier string) bool {
	return isPrintableASCII(Specifier(specifier)) && specifierPattern().MatchString(specifier)
}

// isPrintableASCII also refuses a space.
func isPrintableASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
