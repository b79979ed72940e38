// Command sdkgen generates the embedded schemas and the SDKs under sdk/ from .ci-mgmt.yaml. `make sdks` runs it in the
// repository's root.
//
//	sdkgen [-check] [package...]
//
// It calls Pulumi's generators as libraries, so it needs no pulumi CLI and no language host.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a file is out of date or a binary differs")
	flag.Parse()
	out, err := generate(context.Background(), ".", flag.Args())
	if err == nil && *check {
		err = checkDeclared(context.Background(), flag.Args(), os.Stdout)
	}
	if err == nil {
		err = apply(out, ".", *check, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// generate returns the files of the named packages, or of all packages. It writes nothing, so a failure loses nothing.
func generate(ctx context.Context, root string, names []string) (*output, error) {
	release, err := semver.Parse(version.Version)
	if err != nil {
		return nil, err
	}
	c, err := loadConfig(filepath.Join(root, configFile), release)
	if err != nil {
		return nil, err
	}
	chosen, err := c.choose(names)
	if err != nil {
		return nil, err
	}
	out := &output{files: files{}}
	if len(names) == 0 {
		out.own("sdk", nil) // also drops the SDKs of packages that are no longer listed
	}
	for _, name := range chosen {
		spec, embedded, err := packageSchema(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("cannot get the schema of %s: %w", name, err)
		}
		maps.Copy(out.files, embedded)
		for _, language := range c.Languages {
			sdk, err := generateSDK(language, spec)
			if err != nil {
				return nil, fmt.Errorf("cannot generate the %s SDK of %s: %w", language, name, err)
			}
			out.own(path.Join("sdk", language, name), sdk)
		}
	}
	if slices.Contains(c.Languages, "go") {
		err = addGoModules(out, root, c, chosen)
	}
	return out, err
}

// addGoModules adds go.mod and go.sum to the chosen SDKs, and to the examples, which use the SDKs of this checkout.
func addGoModules(out *output, root string, c config, chosen []string) error {
	requirements, err := findGoRequirements(root)
	if err != nil {
		return err
	}
	for _, name := range chosen {
		out.add(path.Join("sdk/go", name), requirements.module(c.goModule(name), version.Version, nil))
	}
	local := map[string]string{}
	for _, name := range c.Packages {
		local[c.goModule(name)] = "../sdk/go/" + name
	}
	out.add("examples", requirements.module(c.module()+"/examples", version.Version, local))
	return nil
}

// apply brings the files under root up to date. With check it only says which are not.
func apply(out *output, root string, check bool, w io.Writer) error {
	stale, err := out.stale(root)
	if err != nil {
		return err
	}
	if check && len(stale) > 0 {
		return fmt.Errorf("these generated files are out of date; run `make sdks`:\n  %s", strings.Join(stale, "\n  "))
	}
	for _, name := range stale {
		if err := out.mend(root, name); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(w, "%d generated files, %d changed\n", len(out.files), len(stale))
	return err
}
