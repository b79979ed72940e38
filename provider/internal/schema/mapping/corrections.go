package mapping

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// formatVersion is the version of the file format that this code reads.
const formatVersion = 1

// Corrections is a patches/<package>.schema.yaml file: what a package offers, and what Terraform's wire schema cannot
// say about it. docs/adding-a-package.md describes the format.
type Corrections struct {
	Version int `yaml:"version"`
	// Everywhere applies to the settings and to every resource and function.
	Everywhere Paths            `yaml:"everywhere"`
	Settings   Entry            `yaml:"settings"`
	Resources  map[string]Entry `yaml:"resources"`
	Functions  map[string]Entry `yaml:"functions"`
}

// Entry corrects the settings, one resource or one function. Paths are dotted Terraform names.
type Entry struct {
	Paths `yaml:",inline"`
	// Name replaces the last part of the token.
	Name string `yaml:"name"`
	// Only, if set, lists the top-level attributes that are offered.
	Only   []string          `yaml:"only"`
	Rename map[string]string `yaml:"rename"`
	// FormerNames maps a retired Pulumi name, which is still accepted, to a top-level attribute.
	FormerNames map[string]string `yaml:"former_names"`
	AutoName    *AutoName         `yaml:"auto_name"`
	// ByID marks a function that takes an `id`. SDKv2 declares one on every data source, whether it reads it or not.
	ByID bool `yaml:"by_id"`
	// Own marks a type that this project wrote, whose descriptions may therefore be published.
	Own          bool              `yaml:"own"`
	Description  string            `yaml:"description"`
	Descriptions map[string]string `yaml:"descriptions"`
}

// Paths lists attributes by the correction that they need.
type Paths struct {
	Integers Patterns `yaml:"integers"`
	// Single holds lists that are offered as one value.
	Single Patterns `yaml:"single"`
	// Computed holds blocks that upstream fills in when they are left out.
	Computed Patterns `yaml:"computed"`
	// Required, Optional and Deprecated restore flags that the wire lacks, as it does within a computed block.
	Required   Patterns `yaml:"required"`
	Optional   Patterns `yaml:"optional"`
	Deprecated Patterns `yaml:"deprecated"`
	Secret     Patterns `yaml:"secret"`
	Omit       Patterns `yaml:"omit"`
}

// AutoName makes a top-level attribute optional, with a default made from the resource's name.
type AutoName struct {
	Attribute string `yaml:"attribute"`
	// Identifier keeps the name to a letter followed by letters, digits and underscores.
	Identifier bool `yaml:"identifier"`
	// MaxLength is 255 if it is left out.
	MaxLength int `yaml:"max_length"`
	// Unique lists the top-level attributes, the name among them, that together tell one object from another. Where one
	// of them changes, the new object can exist beside the old.
	Unique []string `yaml:"unique"`
}

// Patterns are paths, where "**" stands for any path and "**.name" for that name at any depth.
type Patterns []string

func (ps Patterns) match(path string) bool {
	return slices.ContainsFunc(ps, func(pattern string) bool {
		if name, anywhere := strings.CutPrefix(pattern, "**"); anywhere {
			return strings.HasSuffix("."+path, name)
		}
		return pattern == path
	})
}

// Parse reads a corrections file, and refuses a key that it does not know.
func Parse(text []byte) (*Corrections, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var c Corrections
	if err := decoder.Decode(&c); err != nil {
		return nil, fmt.Errorf("cannot read the schema corrections: %w", err)
	}
	if c.Version != formatVersion {
		return nil, fmt.Errorf("cannot read schema corrections of version %d: this build reads version %d", c.Version, formatVersion)
	}
	return &c, nil
}
