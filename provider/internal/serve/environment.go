package serve

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard"
)

// harmless names, in upper case, the variables that workers always get. They describe the machine and its network,
// and give no identity at any cloud.
var harmless = []string{
	"PATH", "TMPDIR", "TMP", "TEMP", "TZ", "LANG", "LC_*", "LD_LIBRARY_PATH",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"GOGC", "GOMAXPROCS", "GOMEMLIMIT",
	"SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT",
}

// homes are the variables through which programs find a user's credentials files. Unset, some would fall back on the
// system's record of the user, so they are pointed at an empty folder.
var homes = []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}

// logging names the variables that make Terraform's libraries write messages, with their secrets, to logs and files.
var logging = []string{"TF_LOG*", "TF_ACC_LOG_PATH"}

// environment is what clients get of this process's variables.
type environment struct {
	lent     map[string]string
	accepted []string // The variables that a plugin may send.
}

func newEnvironment(o Options) (environment, error) {
	if err := CheckPatterns(o.Pass); err != nil {
		return environment{}, err
	}
	e := environment{lent: map[string]string{}, accepted: read(o)}
	for name, value := range variables() {
		if matches(harmless, strings.ToUpper(name)) || matches(o.Pass, name) {
			e.lent[name] = value
		}
	}
	return e, nil
}

// CheckPatterns refuses a value for Options.Pass that could match no variable.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if name, _, assigns := strings.Cut(pattern, "="); assigns {
			return fmt.Errorf("give only the name %q, and set the variable in the server's environment", name)
		}
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("%q is neither a variable's name nor a pattern such as 'GOOGLE_*'", pattern)
		}
	}
	return nil
}

// read lists the variables that the upstream and its rules are known to read.
func read(o Options) []string {
	names := []string{guard.DisableVariable}
	if o.Patch != nil {
		names = append(names, o.Patch.Variables()...)
	}
	if o.PluginPatch != nil {
		names = append(names, o.PluginPatch.Variables()...)
	}
	return names
}

func variables() map[string]string {
	all := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			all[name] = value
		}
	}
	return all
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// of returns the variables of a client that has sent its own, which may be nil.
func (e environment) of(sent map[string]string) map[string]string {
	env := maps.Clone(e.lent)
	for name, value := range sent {
		if slices.Contains(e.accepted, name) {
			env[name] = value
		}
	}
	return env
}

// workerEnviron returns the whole environment of a worker whose home is the given folder, unless env lends another.
func workerEnviron(env map[string]string, home string) []string {
	var environ []string
	for _, name := range homes {
		if env[name] == "" {
			environ = append(environ, name+"="+home)
		}
	}
	for name, value := range env {
		if value != "" || !slices.Contains(homes, name) {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

// Withhold unsets, in this process, the variables that the upstream reads and that o does not pass, and those that
// turn on the log of Terraform's libraries. The built-in engine and those libraries run here and would read them for
// themselves. It returns the names of the former, and the function that puts all of them back.
func Withhold(o Options) (names []string, restore func()) {
	known, removed := read(o), map[string]string{}
	for name, value := range variables() {
		private := slices.Contains(known, name)
		if (private || matches(logging, name)) && !matches(o.Pass, name) && os.Unsetenv(name) == nil {
			removed[name] = value
			if private && value != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names, func() {
		for name, value := range removed {
			_ = os.Setenv(name, value) // It was set before.
		}
	}
}
