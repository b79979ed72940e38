package pip_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/pip"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

func TestNames(t *testing.T) {
	for _, name := range []string{"zope.interface", "Zope_Interface", "zope-._interface"} {
		assert.True(t, pip.ValidName(name), name)
		assert.Equal(t, "zope-interface", pip.Name(name))
	}
	for _, name := range []string{"", "a b", "-a", "a-", "a==1", "a[b]", "a\n", "a,b", "\u212a", "a @ https://x"} {
		assert.False(t, pip.ValidName(name), name)
	}
}

func TestSpecifiers(t *testing.T) {
	for _, s := range []string{"", "==1.2.3", ">= 1.0, <2", "[GCP, s3]", "[a]~=1.4", "==1.*", "!=2!1.0rc1.post2.dev3+cpu.1", "===odd", "<1.0b2"} {
		assert.True(t, pip.ValidSpecifier(s), s)
	}
	for _, s := range []string{"1.2", "=1.2", "latest", "==", "~=1", ">=1.*", "==1,", "==1 2", "[]", "==1\n", "@ https://x", "==1; os_name=='nt'"} {
		assert.False(t, pip.ValidSpecifier(s), s)
	}
}

func TestWith(t *testing.T) {
	held := pip.Packages{"a.b": ">=1, <2", "c_d": "==1", "e": "", "f_g": ""}
	assert.Equal(t, held, held.With(pip.Packages{"a-b": ">=1,<2"}, []string{"a-b"}))
	assert.Equal(t, pip.Packages{"a.b": ">=1, <2", "c_d": "==2", "e": "", "h": ""}, held.With(pip.Packages{"c-d": "==2", "h": ""}, []string{"f-g"}))
}

// asPipReads parses a pip.conf with the parser that pip uses.
func asPipReads(t *testing.T, conf string) map[string][]string {
	python := exec.Command(testenv.Tool(t, "python3"), "-c", `
import configparser, json, sys
parser = configparser.RawConfigParser()
parser.read_string(sys.stdin.buffer.read().decode("utf-8-sig"))
print(json.dumps({s + "." + k.replace("_", "-"): v.split() for s in parser.sections() for k, v in parser.items(s)}))`)
	python.Stdin = strings.NewReader(conf)
	out, err := python.CombinedOutput()
	require.NoError(t, err, "%s\n%s", conf, out)
	var options map[string][]string
	require.NoError(t, json.Unmarshal(out, &options))
	return options
}

func TestIndexesLeaveTheRestOfTheFile(t *testing.T) {
	const one, two = "https://user:p%40ss@one.example/simple#x", "https://two.example/simple"
	for conf, section := range map[string]string{
		"":                        "global",
		"[global]\ntimeout = 5\n": "global",
		"\ufeff[global]\r\n; note\r\ntimeout: 5\r\n":                                      "global",
		"[global]\n  timeout = 5\n  retries = 2\n[freeze]\n":                              "global",
		"[freeze]\nextra-index-url = https://x\n":                                         "global",
		"[global]\nExtra_Index_URL: https://x\n\n   " + two + "\n# end\nretries = 2\n":    "global",
		"[global]\ntrusted-host =\n  a\n  extra-index-url = b\n":                          "global",
		"[global]\nextra-index-url = https://x\n[install]\nextra-index-url = https://y\n": "install",
	} {
		set := func(conf, owner string, indexes ...string) string {
			out, err := pip.SetIndexes(conf, owner, indexes)
			require.NoError(t, err)
			assert.Equal(t, indexes, pip.Indexes(out, owner))
			return out
		}
		both := set(set(conf, "a", one, two), "ab", two)
		want, key := asPipReads(t, conf), section+".extra-index-url"
		want[key] = append(want[key], one, two, two)
		assert.Equal(t, want, asPipReads(t, both), both)
		assert.Equal(t, both, set(both, "a", one, two))
		assert.Equal(t, []string{two}, pip.Indexes(set(both, "a"), "ab"))
		assert.Equal(t, conf, set(set(both, "a"), "ab"))
	}
}

func TestAFileWithNoLastNewline(t *testing.T) {
	conf, err := pip.SetIndexes("[global]\nextra-index-url = https://x", "a", []string{"https://y"})
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"global.extra-index-url": {"https://x", "https://y"}}, asPipReads(t, conf))
}

func TestAnIndexCannotAddASetting(t *testing.T) {
	for _, index := range []string{"https://x\nindex-url = https://y", "https://x\rk=v", "https://x https://y", "https://x\u2028y", "", "[global]", "file:///x"} {
		_, err := pip.SetIndexes("", "a", []string{index})
		assert.Error(t, err, index)
	}
}
