// Package conf is the configuration model of a Kyuubi release. It checks the model and turns it into the chart's values.
//
// Each group of files is one folder in the pod. From the lowest rank to the highest, its files come from local folders,
// from `files`, and from `files_from`; within a list, a later entry wins.
package conf

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/kyuubi/kube"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// Group describes one folder of configuration files.
type Group struct {
	// Name is in lower case, and Title as prose has it.
	Name, Title string
	// DefaultDir is the folder in the pod.
	DefaultDir string
	// variable is set for a group that the chart lacks, and is the one that points to its folder.
	variable string
	// chartChecksum is the pod annotation in which the chart itself sums the group's ConfigMap, if it does.
	chartChecksum string
}

// Groups lists the groups. The first is the host: its ConfigMap also carries the files of those that the chart lacks.
var Groups = []Group{
	{Name: "kyuubi", Title: "Kyuubi", DefaultDir: "/opt/kyuubi/conf", chartChecksum: "checksum/conf"},
	{Name: "hadoop", Title: "Hadoop", DefaultDir: "/opt/hadoop/conf", chartChecksum: "checksum/conf-hadoop"},
	{Name: "spark", Title: "Spark", DefaultDir: "/opt/spark/conf"},
	{Name: "flink", Title: "Flink", DefaultDir: "/opt/flink/conf", variable: "FLINK_CONF_DIR"},
	{Name: "trino", Title: "Trino", DefaultDir: "/opt/trino/conf", variable: "TRINO_CONF_DIR"},
}

// Attribute is the group's name among the inputs.
func (g Group) Attribute() string { return g.Name + "_conf" }

// key is the group's name among the chart's values.
func (g Group) key() string { return g.Name + "Conf" }

// guest reports whether the chart lacks the group.
func (g Group) guest() bool { return g.variable != "" }

// prefix starts the key of each of the group's own files in its ConfigMap.
func (g Group) prefix() string {
	if g.guest() {
		return g.key() + "."
	}
	return ""
}

func (g Group) volume() string { return "conf-" + g.Name }

// group is a Group as a program has set it.
type group struct {
	Group
	set bool
	dir string // Empty for the default.
	// dirUnknown says that dir is not known yet.
	dirUnknown bool
	restart    bool
	// offers holds the group's own files from the lowest rank up, and own the winners among them.
	offers  []file
	own     map[string]file
	sources []source
}

func (g *group) mountPath() string { return cmp.Or(g.dir, g.DefaultDir) }

// mounted reports whether the group has a volume. One that the chart lacks leaves the image's folder alone until it
// has a file.
func (g *group) mounted() bool { return !g.guest() || len(g.own)+len(g.sources) > 0 }

// file is one of a group's own files.
type file struct {
	name, text string
	origin     string // For messages.
	local      bool
}

// Model is the five groups and the values that pass through, with local folders read.
type Model struct {
	// Partial says that some input is not known yet. The checks then cover the rest, and the values are of no use.
	Partial bool

	groups []*group
	values tfvalue.View
	// valuesUnknown says that the values are unknown as a whole.
	valuesUnknown bool
	spell         func(path string) string
	problems      []diag.Diagnostic
}

// Load reads a model from the inputs of a release, and makes every check that needs no cluster. spell writes a dotted
// path as the user does. A model with errors must not be used.
func Load(inputs tfvalue.View, spell func(path string) string) (*Model, []diag.Diagnostic) {
	m := &Model{spell: spell}
	for _, g := range Groups {
		m.groups = append(m.groups, m.loadGroup(g, inputs[g.Attribute()]))
	}
	m.loadValues(inputs["values"])
	m.checkSizes()
	m.checkMounts()
	if defaults, ok := m.groups[0].own[defaultsFile]; ok {
		m.problems = append(m.problems, m.portConflicts(defaults.text, defaults.origin)...)
	}
	return m, m.problems
}

func (m *Model) loadGroup(about Group, input any) *group {
	m.Partial = m.Partial || holdsUnknown(input)
	view, _ := input.(tfvalue.View)
	g := &group{Group: about, set: view != nil, restart: view["restart_on_change"] != false, own: map[string]file{}}
	g.dirUnknown = tfvalue.IsUnknown(tfvalue.At(input, "dir"))
	at := g.Attribute()

	if dir, _ := view["dir"].(string); dir != "" {
		g.dir = path.Clean(dir)
		m.checkName(at+".dir", dir, dirFault(dir))
	}
	for i, folder := range list(view["folders"]) {
		if folder, known := folder.(string); known {
			g.offers = append(g.offers, m.readFolder(g, fmt.Sprintf("%s.folders.%d", at, i), folder)...)
		}
	}
	files, _ := view["files"].(tfvalue.View)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, _ := files[name].(string)
		m.checkName(at+".files", name, g.fileNameFault(name))
		g.offers = append(g.offers, file{name: name, text: text, origin: m.quote(at + ".files")})
	}
	for _, f := range g.offers {
		g.own[f.name] = f
	}
	for i, entry := range list(view["files_from"]) {
		if s, ok := m.loadSource(fmt.Sprintf("%s.files_from.%d", at, i), entry); ok {
			g.sources = append(g.sources, s)
		}
	}
	m.checkOptionalItems(g)
	m.problems = append(m.problems, m.nestings(g, nil)...)
	return g
}

// References lists the objects that the model names, each once.
func (m *Model) References() []kube.Ref {
	var refs []kube.Ref
	for _, g := range m.groups {
		for _, s := range g.sources {
			if !slices.Contains(refs, s.Ref) {
				refs = append(refs, s.Ref)
			}
		}
	}
	return refs
}

func (m *Model) report(d diag.Diagnostic) { m.problems = append(m.problems, d) }

func (m *Model) quote(path string) string { return "`" + m.spell(path) + "`" }

func list(v any) []any {
	elements, _ := v.([]any)
	return elements
}

func holdsUnknown(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsUnknown)
	case tfvalue.View:
		return holdsUnknown(slices.Collect(maps.Values(v)))
	}
	return tfvalue.IsUnknown(v)
}
