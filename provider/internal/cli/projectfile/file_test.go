package projectfile_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/cli/projectfile"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
)

const (
	head  = "name: shop\nruntime: nodejs\n"
	entry = `{name: kafka, path: "/opt/b"}`
	line  = "plugins: {providers: [" + entry + "]}"
)

func open(t *testing.T, name, text string) *projectfile.File {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	f, err := projectfile.Find(dir)
	require.NoError(t, err)
	return f
}

func saved(t *testing.T, f *projectfile.File) string {
	t.Helper()
	require.NoError(t, f.Save())
	text, err := os.ReadFile(f.Path)
	require.NoError(t, err)
	return string(text)
}

// layouts are files after the edit. What the edit adds stands between « and ».
var layouts = map[string]string{
	"no plugins":       "# The shop\nname:   shop # ours\n\nruntime: 'nodejs'\n# end\n«" + line + "\n»",
	"no final newline": "name: shop\nruntime: nodejs«\n" + line + "»",
	"indented":         "---\n  name: shop\n  runtime: nodejs\n«  " + line + "\n»",
	"document end":     "# top\n«" + line + "\n»" + head + "...\n",
	"second document":  "«" + line + "\n»" + head + "---\nother: 1\n",
	"open scalar":      "«" + line + "\n»" + head + "description: |\n  text",
	"key in a scalar":  head + "description: |\n  plugins:\n    providers:\n«" + line + "\n»",
	"flow root":        "{«" + line + ", »name: shop, runtime: nodejs}\n",
	"JSON as YAML":     "{«" + line + ",»\n  \"name\": \"shop\",\n  \"runtime\": \"nodejs\"\n}\n",
	"empty plugins":    head + "plugins: {«providers: [" + entry + "],»}\n",
	"empty list":       head + "plugins: {providers: [«" + entry + ",»]} # none\n",
	"spaced list":      head + "plugins:\n  providers: [«" + entry + ", » ]\n",
	"flow list":        head + "plugins: {providers: [«" + entry + ", »{name: aws, path: '}]'}]}\n",
	"long flow list":   head + "plugins:\n  providers: [«" + entry + ",»\n    {name: aws, path: a}, # why\n  ]\n",
	"wide characters":  head + "plugins: {analyzers: [{name: a, path: é日😀}], providers: [«" + entry + ",»]}\n",
	"line separator":   head + "description: \"a\u2028b\"\nplugins: {providers: [«" + entry + ",»]}\n",
	"other kinds":      "plugins: # local\n«    providers: [" + entry + "]\n»    analyzers: []\n" + head,
	"block list": head + "plugins:\n  providers:\n«    - " + entry + "\n»" +
		"    # patched\n    - name: aws\n      path: a\nmain: src\n",
	"flush list":   head + "\"plugins\":\n  providers:\n«  - " + entry + "\n»  -   name: aws\n      path: a",
	"anchors":      head + "x: &p {name: aws, path: a}\nplugins: &all\n  providers: &list\n«  - " + entry + "\n»  - *p\n",
	"flow anchors": head + "plugins: {providers: &list [«" + entry + ", »{name: aws, path: a}]}\n",
}

func TestAddChangesOnlyTheEntryAndRemoveUndoesIt(t *testing.T) {
	t.Parallel()
	for name, layout := range layouts {
		for form, text := range map[string]string{
			"LF": layout, "BOM": "\ufeff" + layout,
			"CRLF": strings.ReplaceAll(layout, "\n", "\r\n"), "CR": strings.ReplaceAll(layout, "\n", "\r"),
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				before, rest, _ := strings.Cut(text, "«")
				added, after, _ := strings.Cut(rest, "»")
				f := open(t, "Pulumi.yaml", before+after)
				require.NoError(t, f.Add("kafka", "/opt/b"))
				require.Equal(t, before+added+after, saved(t, f))
				require.NoError(t, f.Remove(0))
				require.Equal(t, before+after, saved(t, f))

				for _, order := range [][]int{{0, 0, 0}, {2, 1, 0}, {1, 1, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}} {
					for _, name := range []string{"a", "b", "c"} {
						require.NoError(t, f.Add(name, "bin"))
					}
					for _, index := range order {
						require.NoError(t, f.Remove(index))
					}
					require.Equal(t, before+after, saved(t, f), "removed in the order %v", order)
				}
			})
		}
	}
}

func TestRemoveTakesAnEntryThatWasWrittenByHand(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"«plugins: {providers: [{name: kafka, path: /opt/b}]} # ours\n»",
		"«plugins:\n  providers:\n»    # why\n«    - name: kafka\n      path: b\n»\n# next\nmain: src\n",
		"plugins:\n«  providers:\n  - name: kafka\n    path: b\n»  analyzers: []\n",
		"plugins:\n  providers:\n  - {name: aws, path: a}\n«  -\n    path: b\n    name: kafka\n»",
		"plugins: { providers: [{ name: aws, path: a }«, { name: kafka, path: b }»] }\n",
	} {
		f := open(t, "Pulumi.yml", head+strings.NewReplacer("«", "", "»", "").Replace(text))
		index := slices.IndexFunc(f.Entries(), func(e projectfile.Entry) bool { return e.Name == "kafka" })
		require.NoError(t, f.Remove(index))
		want := head
		for part := range strings.SplitSeq(text, "»") {
			kept, _, _ := strings.Cut(part, "«")
			want += kept
		}
		assert.Equal(t, want, saved(t, f))
	}
}

func TestAPathStaysText(t *testing.T) {
	t.Parallel()
	for _, path := range []string{
		`C:\new\tools`, `a "b" 'c'`, "a: b #c", "}], x: {", "*a &b !c", "${HOME} %s $1", "true", "1.0", "~", " a ",
		"é日😀", "a\nb\tc\u2028d\x7f", strings.Repeat("long name/", 30),
	} {
		f := open(t, "Pulumi.yaml", head)
		require.NoError(t, f.Add("kafka", path))
		assert.Equal(t, 3, strings.Count(saved(t, f), "\n"))
		f, err := projectfile.Find(f.Dir())
		require.NoError(t, err)
		assert.Equal(t, []projectfile.Entry{{Name: "kafka", Path: path}}, f.Entries())
		require.NoError(t, f.Remove(0))
		assert.Equal(t, head, saved(t, f))
	}
}

func TestWhatCannotBeEditedIsLeftAlone(t *testing.T) {
	t.Parallel()
	const list = "{providers: [{name: aws, path: a}]}"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(head + "plugins: " + list)
	require.NoError(t, err)
	for _, test := range []struct{ name, text, why string }{
		{"Pulumi.json", `{"name": "shop", "runtime": "go", "plugins": {"providers": [{"name": "a", "path": "a"}]}}`, "JSON"},
		{"Pulumi.yaml", utf16, "UTF-8"},
		{"Pulumi.yaml", head + "x: &p " + list + "\nplugins: *p\n", "alias"},
		{"Pulumi.yaml", head + "plugins: &p " + list + "\nx: *p\n", "alias"},
		{"Pulumi.yaml", head + "x: &p {plugins: " + list + "}\n<<: *p\n", "alias"},
		{"Pulumi.yaml", head + "x: &p " + list + "\nplugins:\n  <<: *p\n", "alias"},
	} {
		f := open(t, test.name, test.text)
		err := f.Add("kafka", "/opt/b")
		require.Error(t, err, test.text)
		diagtest.Want(t, err.Error(), "BH3202", test.why, `{"name": "kafka", "path": "/opt/b"}`)
		require.ErrorContains(t, f.Remove(0), "BH3202", test.text)
		assert.Equal(t, test.text, saved(t, f))
	}
}

func TestFindSaysWhyThereIsNoProject(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := projectfile.Find(dir)
	require.Error(t, err)
	diagtest.Want(t, err.Error(), "BH3200", dir)

	// Pulumi refuses each of these too.
	for text, why := range map[string]string{
		"":                                "",
		head + "plugins:\n":               "#/plugins: expected object, but got null",
		head + "plugins:\n  providers:\n": "#/plugins/providers: expected array, but got null",
		head + "\tmain: src\n":            "line ",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte(text), 0o600))
		_, err = projectfile.Find(dir)
		require.Error(t, err)
		diagtest.Want(t, err.Error(), "BH3201", "Pulumi.yaml", why)
	}
}

func TestSaveKeepsTheModeAndALink(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("needs modes and symbolic links")
	}
	target, dir := open(t, "Pulumi.yaml", head).Path, t.TempDir()
	require.NoError(t, os.Chmod(target, 0o664))
	require.NoError(t, os.Symlink(target, filepath.Join(dir, "Pulumi.yaml")))
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "src", "deep"), 0o700))
	f, err := projectfile.Find(filepath.Join(dir, "src", "deep"))
	require.NoError(t, err)
	require.NoError(t, f.Add("kafka", "/opt/b"))
	assert.Equal(t, head+line+"\n", saved(t, f))

	link, err := os.Readlink(f.Path)
	require.NoError(t, err)
	assert.Equal(t, target, link)
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o664), info.Mode())
	files, err := os.ReadDir(filepath.Dir(target))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}
