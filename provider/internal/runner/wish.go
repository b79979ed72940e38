package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install"
	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

const (
	codeBadWish   diag.Code = "BH3001"
	codeBadBinary diag.Code = "BH3002"
)

// wish is as much of a Choice as the environment decides.
type wish struct {
	Choice
	// mayStandIn is set if the user asked for nothing and there is a built-in engine.
	mayStandIn bool
}

// settled reports whether the choice needs no installed release.
func (w wish) settled() bool { return w.Builtin || w.Path != "" || w.Attached != nil }

func readWish(ctx context.Context, s Spec) (wish, error) {
	pin, err := install.Lookup(s.Upstream)
	if err != nil {
		return wish{}, err
	}
	w := wish{Choice: Choice{Pin: pin}}
	if !s.Private {
		if w.Attached, err = findServer(ctx, pin); w.Attached != nil || err != nil {
			w.Builtin = err == nil && w.Attached.Shared != nil && w.Attached.Shared.Builtin
			return w, err
		}
	}
	switch value := os.Getenv(pin.Variable()); {
	case value == "":
		w.mayStandIn = s.Builtin != nil
	case value == "builtin" && s.Builtin != nil:
		w.Builtin = true
	case value == "builtin":
		err = badWish(s, pin, fmt.Sprintf("There is no built-in engine for `%s`.", pin.Name))
	case install.IsVersion(strings.TrimPrefix(value, "v")):
		w.Pin.Version = strings.TrimPrefix(value, "v")
	case strings.Contains(filepath.ToSlash(value), "/"):
		w.Path, err = binaryAt(pin, value)
	default:
		err = badWish(s, pin, fmt.Sprintf("%q is neither a full version nor a path.", value))
	}
	return w, err
}

func badWish(s Spec, pin upstream.Pin, why string) error {
	options := fmt.Sprintf("a version such as `%s`, or a path such as `./terraform-provider-%s`", pin.Version, pin.Name)
	if s.Builtin != nil {
		options = "`builtin`, " + options
	}
	return diag.Diagnostic{
		Code:     codeBadWish,
		Headline: fmt.Sprintf("`%s` does not name an engine", pin.Variable()),
		Why:      why,
		Help:     "Unset it, or set it to " + options + ".",
	}
}

// binaryAt makes the path absolute, and checks that it leads to a program.
func binaryAt(pin upstream.Pin, path string) (string, error) {
	path, err := filepath.Abs(path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(path)
	}
	why, help := "", "Set it to the path of the provider's executable, or unset it."
	switch {
	case errors.Is(err, fs.ErrNotExist):
		why = path + " does not exist."
	case err != nil:
		why = err.Error()
	case info.IsDir():
		why, help = path+" is a folder.", help+" A mirror belongs in "+install.MirrorVariable+"."
	case !info.Mode().IsRegular() || runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
		why = path + " is not executable."
	default:
		return path, nil
	}
	return "", diag.Diagnostic{
		Code:     codeBadBinary,
		Headline: fmt.Sprintf("`%s` does not lead to a program", pin.Variable()),
		Why:      why,
		Help:     help,
	}
}
