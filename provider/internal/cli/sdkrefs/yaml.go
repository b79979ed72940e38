package sdkrefs

import (
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/cli/projectfile"
)

// yamlRefs asks the library that Pulumi's own YAML host is made of.
func yamlRefs(dir string) ([]Ref, error) {
	program, _, err := pulumiyaml.LoadDir(dir)
	if err != nil {
		return nil, projectfile.Unreadable(dir, err)
	}
	packages, problems := pulumiyaml.GetReferencedPackages(program)
	if problems.HasErrors() {
		return nil, projectfile.Unreadable(dir, problems)
	}
	var refs []Ref
	for _, p := range packages {
		refs = append(refs, pluginJSON{Name: p.Name, Version: p.Version, Server: p.DownloadURL}.ref(dir))
	}
	// The library gives one version of each package, and Pulumi starts a plugin for every one that a resource names.
	for _, entry := range program.Resources.Entries {
		if options := entry.Value.Options; options.Version != nil {
			refs = append(refs, pluginJSON{
				Name:    pulumiyaml.ResolvePkgName(entry.Value.Type.GetValue()),
				Version: options.Version.Value, Server: options.PluginDownloadURL.GetValue(),
			}.ref(dir))
		}
	}
	return refs, nil
}
