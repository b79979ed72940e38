package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/blang/semver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/patches"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

func write(t *testing.T, root, name, text string) string {
	t.Helper()
	file := filepath.Join(root, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
	return file
}

func TestCheckNamesStaleFilesAndGenerateMendsThem(t *testing.T) {
	root := t.TempDir()
	write(t, root, "sdk/go/a/same.go", "same")
	edited := write(t, root, "sdk/go/a/edited.go", "edited by hand")
	leftOver := write(t, root, "sdk/go/a/deep/left.go", "of a resource that is gone")
	other := write(t, root, "sdk/go/b/other.go", "of a package that was not chosen")
	out := &output{files: files{}}
	out.own("sdk/go/a", files{"same.go": []byte("same"), "edited.go": []byte("right"), "empty": nil})

	require.EqualError(t, apply(out, root, true, io.Discard), "these generated files are out of date; run `make sdks`:\n"+
		"  sdk/go/a/deep/left.go\n  sdk/go/a/edited.go\n  sdk/go/a/empty")
	assert.FileExists(t, leftOver, "a check writes nothing")

	require.NoError(t, apply(out, root, false, io.Discard))
	text, err := os.ReadFile(edited)
	require.NoError(t, err)
	assert.Equal(t, "right", string(text))
	assert.NoFileExists(t, leftOver)
	assert.FileExists(t, other)
	assert.NoError(t, apply(out, root, true, io.Discard))
}

func TestGoSumMayHoldMoreButNotLess(t *testing.T) {
	want := []byte("a v1 h1:x\nc v1 h1:z\n")
	assert.True(t, current("examples/go.sum", []byte("a v1 h1:x\nb v1 h1:y\nc v1 h1:z\n"), want))
	assert.False(t, current("examples/go.sum", []byte("a v1 h1:x\n"), want))
}

func TestBadConfig(t *testing.T) {
	const names = "provider: p\norganization: o\npackages: [a]\n"
	for text, want := range map[string]string{
		names + "languages: [go]\nmajor-version: 2": "major-version is 2, but provider/internal/version says 0.1.0",
		names + "languages: [cobol]":                `no generator for the language "cobol"`,
		names + "langauges: [go]":                   "field langauges not found",
		names:                                       "are all required",
	} {
		_, err := loadConfig(write(t, t.TempDir(), configFile, text), semver.MustParse("0.1.0"))
		assert.ErrorContains(t, err, want)
	}
	_, err := config{Packages: []string{"a", "b"}}.choose([]string{"c"})
	assert.ErrorContains(t, err, `lists no package "c", only a, b`)
}

func TestEverySDKHasOurNamesAndAsksForOurPlugin(t *testing.T) {
	t.Setenv("BULKHEAD_UPSTREAM_CONFLUENT", filepath.Join(t.TempDir(), "absent"))
	out, err := generate(t.Context(), testenv.Root(t), []string{"confluentcloud"})
	require.NoError(t, err)

	const server = "github://api.github.com/pulumi-bulkhead/bulkhead"
	const module = "github.com/pulumi-bulkhead/bulkhead/sdk/go/confluentcloud"
	for file, phrases := range map[string][]string{
		"sdk/go/confluentcloud/go.mod":                                         {"module " + module + "\n"},
		"sdk/go/confluentcloud/kafkaClientQuota.go":                            {"package confluentcloud", module + "/internal"},
		"sdk/go/confluentcloud/pulumi-plugin.json":                             {server},
		"sdk/nodejs/confluentcloud/package.json":                               {server, `"@pulumi-bulkhead/confluentcloud"`},
		"sdk/nodejs/confluentcloud/utilities.ts":                               {server},
		"sdk/python/confluentcloud/pyproject.toml":                             {`"bulkhead_confluentcloud"`},
		"sdk/python/confluentcloud/bulkhead_confluentcloud/pulumi-plugin.json": {server},
	} {
		for _, phrase := range phrases {
			assert.Contains(t, string(out.files[file]), phrase, file)
		}
	}
}

func TestCheckHoldsTheDeclaredTypesAgainstANamedBinary(t *testing.T) {
	t.Setenv("BULKHEAD_HOME", t.TempDir())
	t.Setenv("BULKHEAD_UPSTREAM_CONFLUENT", testenv.Bin(t, "terraform-provider-habits"))
	var report strings.Builder
	require.NoError(t, checkDeclared(t.Context(), nil, &report))
	assert.Contains(t, report.String(), "\n  Peering\n", "a type that the binary lacks is listed")

	edited := fstest.MapFS{}
	for _, name := range []string{"confluentcloud.yaml", "confluentcloud.schema.yaml", "confluentcloud.types.yaml"} {
		text, err := patches.FS.ReadFile(name)
		require.NoError(t, err)
		text = bytes.Replace(text, []byte("count: optional number. Number"), []byte("count: optional bool. Number"), 1)
		edited[name] = &fstest.MapFile{Data: text}
	}
	p := confluentcloud.Package()
	p.Patches = edited
	assert.ErrorContains(t, checkBinary(t.Context(), p, io.Discard),
		"KafkaTopic.partitions_count: declared as optional boolean, but optional integer in the engine")
}
