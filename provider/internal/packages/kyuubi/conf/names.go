package conf

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

const (
	codeBadName  diag.Code = "BH5200"
	codeTooLarge diag.Code = "BH5201"
)

// configMapLimit is how many bytes Kubernetes lets the values of a ConfigMap have together.
const configMapLimit = 1 << 20

// fault says what is wrong with a name. The zero value stands for a good name.
type fault struct{ why, help string }

func (m *Model) checkName(at, name string, f fault) {
	if f != (fault{}) {
		m.report(diag.Diagnostic{
			Code: codeBadName, Headline: fmt.Sprintf("%s cannot have the name %q", m.quote(at), name), Why: f.why, Help: f.help,
		})
	}
}

func keyFault(key string) fault {
	switch {
	case strings.Contains(key, "/"):
		return fault{
			"a key of a ConfigMap or a Secret cannot hold `/`",
			"to put a file in a subfolder, take it from an existing object and give its item a `path`",
		}
	case len(validation.IsConfigMapKey(key)) > 0:
		return fault{
			"a key of a ConfigMap or a Secret has 1 to 253 letters, digits, `-`, `_` and `.`, is not `.`, and does not start with `..`",
			"rename it",
		}
	}
	return fault{}
}

func (g Group) fileNameFault(name string) fault {
	if f := keyFault(name); f != (fault{}) {
		return f
	}
	if room := validation.DNS1123SubdomainMaxLength - len(g.prefix()); len(name) > room {
		return fault{fmt.Sprintf("the name of a %s file has at most %d characters", g.Title, room), "shorten it"}
	}
	for _, other := range Groups {
		if g == Groups[0] && other.guest() && strings.HasPrefix(name, other.prefix()) {
			return fault{fmt.Sprintf("names that start with `%s` are kept for %s's files", other.prefix(), other.Title), "rename it"}
		}
	}
	return fault{}
}

func objectNameFault(name string) fault {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return fault{
			"the name of a ConfigMap or a Secret has lower-case letters, digits, `-` and `.`",
			"give the name alone; the object must be in the release's namespace",
		}
	}
	return fault{}
}

func itemPathFault(p string) fault {
	if path.IsAbs(p) || p != path.Clean(p) || p == "." || strings.HasPrefix(p, "..") || strings.ContainsFunc(p, unicode.IsControl) {
		return fault{"an item's path leads to a file within the group's folder", "write it like `certs/keystore.jks`, with no `.` or `..`"}
	}
	return fault{}
}

// dirFault is strict because the chart writes a folder's name into its manifests unquoted.
func dirFault(dir string) fault {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+@", r)
	}
	if !path.IsAbs(dir) || path.Clean(dir) == "/" || strings.ContainsFunc(dir, odd) {
		return fault{"it is an absolute path below `/`, of letters, digits and `/._-+@`", "write it like `/etc/kyuubi/conf`"}
	}
	return fault{}
}

// stored returns the groups whose own files are in the ConfigMap of g.
func (m *Model) stored(g *group) []*group {
	return slices.DeleteFunc(slices.Clone(m.groups), func(other *group) bool {
		if other.guest() {
			return g != m.groups[0]
		}
		return other != g
	})
}

func (m *Model) checkSizes() {
	for _, g := range m.groups {
		var total int
		var largest file
		var names []string
		for _, stored := range m.stored(g) {
			for _, f := range stored.offers {
				if f != stored.own[f.name] {
					continue
				}
				if total += len(f.text); len(f.text) > len(largest.text) {
					largest = f
				}
			}
			if len(stored.own) > 0 {
				names = append(names, m.quote(stored.Attribute()))
			}
		}
		if total > configMapLimit {
			m.tooLarge(strings.Join(names, " and "), fmt.Sprintf("they have %d bytes, %d of them in `%s` from %s",
				total, len(largest.text), largest.name, largest.origin))
		}
	}
}

func (m *Model) tooLarge(owner, sizes string) {
	m.report(diag.Diagnostic{
		Code:     codeTooLarge,
		Headline: fmt.Sprintf("the files of %s do not fit in a ConfigMap", owner),
		Why:      fmt.Sprintf("%s, and Kubernetes allows %d (1 MiB)", sizes, configMapLimit),
		Help:     fmt.Sprintf("put large files in ConfigMaps of their own, and list those in %s", m.filesFrom()),
	})
}

// filesFrom names the attribute that every group has.
func (m *Model) filesFrom() string {
	_, name, _ := strings.Cut(m.spell(Groups[0].Attribute()+".files_from"), ".")
	return "`" + name + "`"
}
