package conf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/kyuubi/kube"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const codeBadSource diag.Code = "BH5209"

// source is an entry of `files_from`.
type source struct {
	kube.Ref
	at       string
	optional bool
	// items is empty where every key of the object is taken.
	items []item
}

type item struct {
	key, path string
	mode      any // An int64, or nil.
}

// Objects holds what the cluster has for the references that were looked up: nil for one that does not exist.
type Objects map[kube.Ref]*kube.Object

// loadSource returns false for an entry that is wrong, or not known yet.
func (m *Model) loadSource(at string, entry any) (source, bool) {
	view, _ := entry.(tfvalue.View)
	if holdsUnknown(entry) {
		return source{}, false
	}
	configMap, _ := view["config_map"].(tfvalue.View)
	secret, _ := view["secret"].(tfvalue.View)
	if (configMap == nil) == (secret == nil) {
		m.report(diag.Diagnostic{
			Code:     codeBadSource,
			Headline: fmt.Sprintf("%s must name exactly one object", m.quote(at)),
			Help:     fmt.Sprintf("set either %s or %s", m.quote(at+".config_map"), m.quote(at+".secret")),
		})
		return source{}, false
	}
	s, object, within := source{Ref: kube.Ref{Kind: kube.ConfigMap}, at: at}, configMap, at+".config_map"
	if secret != nil {
		s.Kind, object, within = kube.Secret, secret, at+".secret"
	}
	s.Name, _ = object["name"].(string)
	s.optional = object["optional"] == true
	m.checkName(within, s.Name, objectNameFault(s.Name))
	for i, entry := range list(object["items"]) {
		s.items = append(s.items, m.loadItem(fmt.Sprintf("%s.items.%d", within, i), entry))
	}
	return s, true
}

func (m *Model) loadItem(at string, entry any) item {
	view, _ := entry.(tfvalue.View)
	key, _ := view["key"].(string)
	path, _ := view["path"].(string)
	m.checkName(at+".key", key, keyFault(key))
	if path != "" {
		m.checkName(at+".path", path, itemPathFault(path))
	}
	if mode, whole := view["mode"].(int64); view["mode"] != nil && (!whole || mode < 0 || mode > 0o777) {
		m.report(diag.Diagnostic{
			Code:     codeBadSource,
			Headline: fmt.Sprintf("%s is no file mode", m.quote(at+".mode")),
			Why:      "a mode lies between 0 and octal 777, which is 511",
			Help:     "write it in octal, as in `0o644`",
		})
	}
	return item{key: key, path: cmp.Or(path, key), mode: view["mode"]}
}

// checkOptionalItems refuses the one override that a volume cannot express. Kubernetes takes each path in only one item,
// so the loser must be left out, and then nothing would stand in for an optional winner that is absent.
func (m *Model) checkOptionalItems(g *group) {
	taken := map[string]string{}
	if g.guest() {
		for name, f := range g.own {
			taken[name] = f.origin
		}
	}
	for _, s := range g.sources {
		for _, it := range s.items {
			if earlier, ok := taken[it.path]; ok && s.optional {
				m.report(diag.Diagnostic{
					Code:     codeBadSource,
					Headline: fmt.Sprintf("an optional item of %s cannot override `%s`", m.quote(s.at), it.path),
					Why:      fmt.Sprintf("%s has that path too, and Kubernetes cannot fall back from one item to another", earlier),
					Help:     "make the source required, or take the whole object by leaving out its `items`",
				})
			}
			taken[it.path] = m.origin(s)
		}
	}
}

func (m *Model) origin(s source) string { return fmt.Sprintf("%s (%s)", s.Ref, m.quote(s.at)) }

// provides returns the items that a source puts in the folder, as far as they are known.
func (s source) provides(objects Objects) []item {
	object, lookedUp := objects[s.Ref]
	if len(s.items) > 0 {
		return slices.DeleteFunc(slices.Clone(s.items), func(it item) bool {
			return s.optional && lookedUp && !has(object, it.key)
		})
	}
	var items []item
	if object != nil {
		for _, key := range slices.Sorted(maps.Keys(object.Files)) {
			items = append(items, item{key: key, path: key})
		}
	}
	return items
}

func has(object *kube.Object, key string) bool {
	if object == nil {
		return false
	}
	_, ok := object.Files[key]
	return ok
}
