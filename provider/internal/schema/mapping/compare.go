package mapping

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Comparison says how an engine departs from a declared schema. Both lists are sorted.
type Comparison struct {
	// Lacking lists the declared resources and functions that the engine does not have.
	Lacking []string
	// Differences lists all else that a Pulumi program could notice, apart from descriptions.
	Differences []string
}

// Compare holds the schema of an engine against a declared one.
func Compare(declared Source, engine *tfprotov6.GetProviderSchemaResponse) Comparison {
	running := declared
	running.Schema = engine
	want, got := New(declared), New(running)

	var c Comparison
	c.entity(want.Settings, got.Settings)
	for token, e := range want.Resources {
		c.entity(e, got.Resources[token])
	}
	for token, e := range want.Functions {
		c.entity(e, got.Functions[token])
	}
	c.undeclared("resource", declared.Schema.ResourceSchemas, engine.ResourceSchemas)
	c.undeclared("data source", declared.Schema.DataSourceSchemas, engine.DataSourceSchemas)
	slices.Sort(c.Lacking)
	slices.Sort(c.Differences)
	return c
}

func (c *Comparison) undeclared(sort string, declared, engine map[string]*tfprotov6.Schema) {
	for name := range engine {
		if declared[name] == nil {
			c.Differences = append(c.Differences,
				fmt.Sprintf("%s: the engine has this %s, which is not declared", name, sort))
		}
	}
}

func (c *Comparison) entity(declared, engine *Entity) {
	if engine.Schema == nil {
		c.Lacking = append(c.Lacking, declared.Name)
		return
	}
	want, got := signatures(declared.Object(), ""), signatures(engine.Object(), "")
	paths := maps.Clone(want)
	maps.Copy(paths, got)
	for path := range paths {
		if want[path] != got[path] {
			c.Differences = append(c.Differences, fmt.Sprintf("%s.%s: declared as %s, but %s in the engine",
				declared.Name, path, cmp.Or(want[path], "absent"), cmp.Or(got[path], "absent")))
		}
	}
}

// signatures gives the flags and the type of each offered field at any depth, by its Terraform path.
func signatures(t *Type, prefix string) map[string]string {
	all := map[string]string{}
	for _, f := range t.Innermost().Fields {
		if !f.Hidden {
			all[prefix+f.Name] = f.signature()
			maps.Copy(all, signatures(f.Type, prefix+f.Name+"."))
		}
	}
	return all
}

// signature gives a text such as "optional secret array of string".
func (f *Field) signature() string {
	text := ""
	for _, flag := range []struct {
		set  bool
		word string
	}{
		{f.Required, "required"}, {f.Optional, "optional"}, {f.Computed, "computed"},
		{f.Secret, "secret"}, {f.Deprecated, "deprecated"},
	} {
		if flag.set {
			text += flag.word + " "
		}
	}
	t := f.Type
	for ; t.Elem != nil; t = t.Elem {
		text += string(t.Kind) + " of "
	}
	return text + string(t.Kind)
}
