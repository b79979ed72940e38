package conf

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/kyuubi/kube"
)

// Fingerprints are stored in users' state and checksums in their pods, so a change to how either is made would restart
// every release.
const (
	checksumPrefix = "checksum/bulkhead-"
	absent         = "absent"
	switchedOff    = "off"
)

// Fingerprints stands for all that a release depends on outside its inputs: each local file, and each referenced object
// of a group that restarts on a change.
func (m *Model) Fingerprints(objects Objects) map[string]string {
	all := map[string]string{}
	for _, g := range m.groups {
		for name, f := range g.own {
			if f.local {
				all[g.key()+"/file/"+name] = fmt.Sprintf("%x", sha256.Sum256([]byte(f.text)))
			}
		}
		if g.restart {
			maps.Copy(all, g.objectPrints(objects))
		}
	}
	return all
}

// objectPrints stands for a ConfigMap by the keys that the group takes from it, and for a Secret by its version.
func (g *group) objectPrints(objects Objects) map[string]string {
	prints := map[string]string{}
	taken := map[kube.Ref]map[string]string{}
	for _, s := range g.sources {
		name := g.key() + "/" + s.field() + "/" + s.Name
		switch found, lookedUp := objects[s.Ref]; {
		case !lookedUp:
		case found == nil:
			prints[name] = absent
		case s.Kind == kube.Secret:
			prints[name] = found.UID + "/" + found.ResourceVersion
		default:
			if taken[s.Ref] == nil {
				taken[s.Ref] = map[string]string{}
			}
			for _, it := range s.provides(objects) {
				if content, ok := found.Files[it.key]; ok {
					taken[s.Ref][it.key] = content
				}
			}
			prints[name] = sum(taken[s.Ref])
		}
	}
	return prints
}

// annotations returns what is added to the pod template, so that it changes when Kyuubi must restart and only then.
func (m *Model) annotations(objects Objects) object {
	annotations := object{}
	for _, g := range m.groups {
		if g.restart && len(g.own)+len(g.sources) > 0 {
			parts := g.objectPrints(objects)
			for name, f := range g.own {
				parts[name] = f.text // No file's name has a slash, and every object's has.
			}
			annotations[checksumPrefix+g.Name] = sum(parts)
		}
		// The chart's own checksum has no switch, but it writes these annotations after it, and the later one counts.
		if g.chartChecksum != "" && slices.ContainsFunc(m.stored(g), func(stored *group) bool { return !stored.restart }) {
			annotations[g.chartChecksum] = switchedOff
		}
	}
	return annotations
}

func sum(parts map[string]string) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		_, _ = fmt.Fprintf(hash, "%d:%s%d:%s", len(name), name, len(parts[name]), parts[name]) // A hash takes every write.
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
