package bridge

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/schema/mapping"
)

// speller is Pulumi's diag.Speller for one call. A name that the package does not offer stays as it is.
type speller struct{ *call }

func (s speller) find(typeName string) *mapping.Entity {
	if s.entity == nil {
		return nil
	}
	return s.engine.mapping.Find(typeName, s.entity)
}

func (s speller) Type(typeName string) string {
	if e := s.find(typeName); e != nil {
		return e.Name
	}
	return typeName
}

func (s speller) Attribute(typeName, path string) string {
	if e := s.find(typeName); e != nil {
		path, _ = e.Object().Spell(path)
	}
	return path
}

func (s speller) Setting(path string) string {
	if s.engine != nil {
		path, _ = s.engine.mapping.Settings.Object().Spell(path)
	}
	return path
}

var plainWord = regexp.MustCompile(`^\w[\w.-]*$`)

func (s speller) Import(typeName, id string) string {
	token, name := typeName, "<name>"
	if e := s.find(typeName); e != nil {
		token = e.Token
	}
	if s.urn.IsValid() {
		if name = s.urn.Name(); !plainWord.MatchString(name) {
			name = diag.ShellQuote(name)
		}
	}
	return fmt.Sprintf("pulumi import %s %s %s", token, name, diag.ShellQuote(id))
}

// text renders a diagnostic. Pulumi has no place for its path, so the text names the property if it does not yet.
func (c *call) text(d *tfprotov6.Diagnostic) string {
	text := diag.Text(d)
	path := dotted(d.Attribute)
	if path == "" || c.entity == nil {
		return text
	}
	property, _ := c.entity.Object().Spell(path)
	if strings.Contains(text, "`"+property) || strings.Contains(text, `"`+property+`"`) {
		return text
	}
	summary, rest, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(summary + "\n  at:   `" + property + "`\n" + rest)
}

// dotted writes a path, leaving out the elements of sets, which have no name.
func dotted(path *tftypes.AttributePath) string {
	var steps []string
	for _, step := range path.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			steps = append(steps, string(step))
		case tftypes.ElementKeyString:
			steps = append(steps, string(step))
		case tftypes.ElementKeyInt:
			steps = append(steps, strconv.Itoa(int(step)))
		}
	}
	return strings.Join(steps, ".")
}
