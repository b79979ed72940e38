package repository

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// A word is taken for a path if it begins with a folder at the top of the repository. The last three are under
// provider/, and are here so that a path that lacks that prefix is reported.
const folders = `(?:\.ci|docs|examples|patches|provider|scripts|sdk|upstream|cmd|internal|tests)`

var (
	named = regexp.MustCompile(`(?m)(?:^|[\s"'` + "`" + `])` +
		`(?:(?:\./|` + regexp.QuoteMeta(module) + `)(` + folders + `\b[\w./<>*-]*)|(` + folders + `/[\w./<>*-]*))`)
	// A link with a colon leads out of the repository.
	link        = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	placeholder = regexp.MustCompile(`<[^>]+>`)
)

// stalePaths returns the paths and relative links of a page that lead nowhere. A <placeholder> stands for any name.
func stalePaths(t *testing.T, tree fs.FS, page string) []string {
	text, err := fs.ReadFile(tree, page)
	require.NoError(t, err)
	var paths, stale []string
	for _, match := range named.FindAllStringSubmatch(string(text), -1) {
		paths = append(paths, strings.TrimRight(match[1]+match[2], "./"))
	}
	for _, match := range link.FindAllStringSubmatch(string(text), -1) {
		paths = append(paths, path.Join(path.Dir(page), match[1]))
	}
	for _, name := range paths {
		found, err := fs.Glob(tree, placeholder.ReplaceAllString(name, "*"))
		require.NoError(t, err)
		if len(found) == 0 {
			stale = append(stale, name)
		}
	}
	return stale
}

func TestTheDocsNameOnlyPathsThatExist(t *testing.T) {
	tree := os.DirFS(testenv.Root(t))
	pages, err := fs.Glob(tree, "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range append(pages, "README.md", "examples/README.md") {
		assert.Empty(t, stalePaths(t, tree, page), page)
	}
}

func TestWhichPathsAreStale(t *testing.T) {
	tree := fstest.MapFS{"patches/a.yaml": {}, "docs/page.md": {Data: []byte(
		"`patches/a.yaml`, `patches/<package>.yaml`, patches/a.yaml. [Here](page.md#top), [there](https://x.example/y).\n" +
			"`bin/bulkhead`, `hashicorp/google`, `~/docs/x` and the tests are not ours to check.\n" +
			"`patches/b.yaml`, `patches/<package>.json`, `internal/guard`, [gone](../sdk/gone.md#top)\n" +
			"```sh\ngo test ./tests -run X\ngo install " + module + "cmd/bulkhead@main\n```\n",
	)}}
	assert.ElementsMatch(t,
		[]string{"patches/b.yaml", "patches/<package>.json", "internal/guard", "sdk/gone.md", "tests", "cmd/bulkhead"},
		stalePaths(t, tree, "docs/page.md"))
}
