package conf

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/kyuubi/kube"
)

const (
	codeCollision diag.Code = "BH5203"
	codeMissing   diag.Code = "BH5204"
	codeSamePlace diag.Code = "BH5210"
)

// claim is one origin's wish to put a file at a path.
type claim struct {
	origin string
	// from and key are empty for one of the group's own files.
	from kube.Ref
	key  string
}

// layout gives the claims on each path of a group's folder. The last one wins.
func (m *Model) layout(g *group, objects Objects) map[string][]claim {
	claims := map[string][]claim{}
	for _, f := range g.offers {
		claims[f.name] = append(claims[f.name], claim{origin: f.origin})
	}
	for _, s := range g.sources {
		for _, it := range s.provides(objects) {
			claims[it.path] = append(claims[it.path], claim{origin: m.origin(s), from: s.Ref, key: it.key})
		}
	}
	return claims
}

func winner(claims []claim) claim { return claims[len(claims)-1] }

// Collisions warns of each file that has more than one origin.
func (m *Model) Collisions(objects Objects) []diag.Diagnostic {
	var found []diag.Diagnostic
	for _, g := range m.groups {
		layout := m.layout(g, objects)
		for _, name := range slices.Sorted(maps.Keys(layout)) {
			claims := layout[name]
			var losers []string
			for _, c := range claims[:len(claims)-1] {
				losers = append(losers, c.origin)
			}
			if len(losers) > 0 {
				found = append(found, diag.Diagnostic{
					Code: codeCollision, Warning: true,
					Headline: fmt.Sprintf("`%s` in %s comes from %s", name, m.quote(g.Attribute()), winner(claims).origin),
					Why:      fmt.Sprintf("it wins over the file from %s; files are replaced whole, never merged", strings.Join(losers, " and ")),
					Help:     "if that is not meant, remove or rename one of them, or change the order",
				})
			}
		}
	}
	return found
}

// Faults returns an error for each way in which the objects, as they are now, would keep Kyuubi from starting as meant.
func (m *Model) Faults(namespace string, objects Objects) []diag.Diagnostic {
	var found []diag.Diagnostic
	for _, g := range m.groups {
		for _, s := range g.sources {
			if object, lookedUp := objects[s.Ref]; lookedUp && !s.optional {
				found = append(found, m.missing(namespace, s, object)...)
			}
		}
		found = append(found, m.nestings(g, objects)...)
	}
	if claims := m.layout(m.groups[0], objects)[defaultsFile]; len(claims) > 0 {
		if c := winner(claims); objects[c.from] != nil {
			found = append(found, m.portConflicts(objects[c.from].Files[c.key], c.origin)...)
		}
	}
	return found
}

func (m *Model) missing(namespace string, s source, object *kube.Object) []diag.Diagnostic {
	why := fmt.Sprintf("%s mounts it, so Kyuubi's pods would not start", m.quote(s.at))
	if object == nil {
		return []diag.Diagnostic{{
			Code:     codeMissing,
			Headline: fmt.Sprintf("namespace `%s` has no %s", namespace, s.Ref),
			Why:      why,
			Help:     "create it first, correct the name, or mark the source `optional`",
		}}
	}
	var found []diag.Diagnostic
	for _, it := range s.items {
		if !has(object, it.key) {
			found = append(found, diag.Diagnostic{
				Code:     codeMissing,
				Headline: fmt.Sprintf("%s has no key `%s`", s.Ref, it.key),
				Why:      why,
				Help:     "add the key, correct the item, or mark the source `optional`",
			})
		}
	}
	return found
}

// nestings finds paths that are both a file and a folder. The API server accepts them, and the kubelet does not.
func (m *Model) nestings(g *group, objects Objects) []diag.Diagnostic {
	var found []diag.Diagnostic
	layout := m.layout(g, objects)
	for _, name := range slices.Sorted(maps.Keys(layout)) {
		for parent := path.Dir(name); parent != "." && parent != "/"; parent = path.Dir(parent) {
			if claims, isFile := layout[parent]; isFile {
				found = append(found, diag.Diagnostic{
					Code:     codeSamePlace,
					Headline: fmt.Sprintf("`%s` in %s is both a file and a folder", parent, m.quote(g.Attribute())),
					Why:      fmt.Sprintf("the file comes from %s, and `%s` from %s", winner(claims).origin, name, winner(layout[name]).origin),
					Help:     "rename one of them",
				})
			}
		}
	}
	return found
}

func (m *Model) checkMounts() {
	owners := map[string]string{}
	mount := func(dir, owner string) {
		if other, taken := owners[dir]; taken {
			m.report(diag.Diagnostic{
				Code:     codeSamePlace,
				Headline: fmt.Sprintf("%s and %s are both mounted at `%s`", other, owner, dir),
				Help:     "give one of them another folder",
			})
		}
		owners[dir] = owner
	}
	for _, g := range m.groups {
		if g.mounted() && !g.dirUnknown {
			mount(g.mountPath(), m.quote(g.Attribute()))
		}
	}
	for i, entry := range list(m.values["volumeMounts"]) {
		if dir := member(entry, "mountPath"); dir != "" {
			mount(path.Clean(dir), m.quoteValue(fmt.Sprintf("volumeMounts[%d]", i)))
		}
	}
}
