package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/blang/semver"
	"go.yaml.in/yaml/v3"
)

const configFile = ".ci-mgmt.yaml"

// config is .ci-mgmt.yaml.
type config struct {
	Provider     string   `yaml:"provider"`
	Organization string   `yaml:"organization"`
	MajorVersion uint64   `yaml:"major-version"`
	Languages    []string `yaml:"languages"`
	Packages     []string `yaml:"packages"`
}

// loadConfig reads the file, and checks it against the version that is being built.
func loadConfig(path string, version semver.Version) (config, error) {
	var c config
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err = decoder.Decode(&c); err == nil {
		err = c.check(version)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", configFile, err)
	}
	return c, nil
}

func (c config) check(version semver.Version) error {
	if c.Provider == "" || c.Organization == "" || len(c.Languages) == 0 || len(c.Packages) == 0 {
		return errors.New("provider, organization, languages and packages are all required")
	}
	if c.MajorVersion != version.Major {
		return fmt.Errorf("major-version is %d, but provider/internal/version says %s", c.MajorVersion, version)
	}
	for _, name := range c.Languages {
		if languages[name] == nil {
			return fmt.Errorf("there is no generator for the language %q", name)
		}
	}
	return nil
}

// choose returns the named packages, or all of them when none is named.
func (c config) choose(names []string) ([]string, error) {
	for _, name := range names {
		if !slices.Contains(c.Packages, name) {
			return nil, fmt.Errorf("%s lists no package %q, only %s", configFile, name, strings.Join(c.Packages, ", "))
		}
	}
	if len(names) == 0 {
		return c.Packages, nil
	}
	return names, nil
}

// module is the path of the main Go module.
func (c config) module() string { return "github.com/" + c.Organization + "/" + c.Provider }

// goModule is the module path, and the import path, of a package's Go SDK.
func (c config) goModule(pkg string) string { return c.module() + "/sdk/go/" + pkg }
