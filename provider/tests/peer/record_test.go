package peer

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

// object is one thing at the server.
type object struct {
	// id is the one that a resource for it has, and name is the same on every run.
	id, name string
	content  any
	// deleted marks a schema that the registry still keeps.
	deleted bool
}

func objects(s sandbox.State) []object {
	var all []object
	add := func(id, name string, content any) { all = append(all, object{id: id, name: name, content: content}) }
	for _, o := range s.ServiceAccounts {
		add(o.ID, "account "+o.Name, o)
	}
	for _, o := range s.APIKeys {
		add(o.ID, "key "+o.Name, o)
	}
	for _, o := range s.RoleBindings {
		add(o.ID, "binding "+o.Role, o)
	}
	for _, o := range s.Clusters {
		add(o.ID, "cluster "+o.Name, o)
	}
	for _, o := range s.Connectors {
		add(o.ID, "connector "+o.Name, o)
	}
	for _, o := range s.Networks {
		add(o.ID, "network "+o.Name, o)
	}
	for _, o := range s.Peerings {
		add(o.ID, "peering "+o.Name, o)
	}
	for _, o := range s.ComputePools {
		add(o.ID, "pool "+o.Name, o)
	}
	for _, o := range s.Topics {
		add(o.Cluster+"/"+o.Name, "topic "+o.Name, o)
	}
	for _, o := range s.ACLs {
		add(o.ID(), "acl "+o.ResourceName+" "+o.Operation, o)
	}
	for _, o := range s.SubjectConfigs {
		add(o.Registry+"/"+o.Subject, "subject config "+o.Subject, o)
	}
	for _, o := range s.Schemas {
		name := fmt.Sprintf("schema %s version %d", o.Subject, o.Version)
		all = append(all, object{o.Registry + "/" + o.Subject + "/latest", name, o, o.Deleted})
	}
	return all
}

// recorder turns what one side's commands leave behind into outcomes.
type recorder struct {
	// seeded holds the ids of the objects that need no record.
	seeded map[string]bool
	// placeholders and secrets grow with each command, as a message can name an object that is gone.
	// Both are by the text to look for.
	placeholders, secrets map[string]string
}

func newRecorder() *recorder {
	return &recorder{seeded: map[string]bool{}, placeholders: map[string]string{}, secrets: map[string]string{}}
}

var (
	// servedID matches an id that the sandbox chose. Those depend on the order of parallel creates.
	servedID = regexp.MustCompile(`(?i)^[a-z-]+sb\d{6}$`)
	// randomSuffix matches what Pulumi adds to a name that the program leaves out.
	randomSuffix = regexp.MustCompile(`-[0-9a-f]{7}\b`)
)

func (r *recorder) learn(server sandbox.State) {
	for _, o := range objects(server) {
		if servedID.MatchString(o.id) {
			r.placeholders[o.id] = "(" + o.name + ")"
		}
	}
	for _, k := range server.APIKeys {
		r.secrets[k.Secret] = "(secret of " + k.Name + ")"
	}
}

// stable replaces all that differs between two runs of the same commands.
func (r *recorder) stable(text string) string {
	for _, table := range []map[string]string{r.placeholders, r.secrets} {
		for old, placeholder := range table {
			text = strings.ReplaceAll(text, old, placeholder)
		}
	}
	return randomSuffix.ReplaceAllString(text, "-(random)")
}

func (r *recorder) secretsIn(text string) []string {
	var names []string
	for secret, name := range r.secrets {
		if strings.Contains(text, secret) {
			names = append(names, r.stable(name))
		}
	}
	slices.Sort(names)
	return names
}

func (r *recorder) outcome(result pulumitest.Result, server sandbox.State, state pulumitest.State) outcome {
	r.learn(server)
	o := outcome{
		ExitCode: result.ExitCode, Shown: r.secretsIn(result.Output),
		Objects: map[string][]string{}, Records: map[string]record{},
	}
	o.readOutput(r.stable(result.Output))

	recorded, exists := map[string]bool{}, map[string]bool{}
	for _, resource := range state.Managed() {
		recorded[resource.ID] = true
	}
	for _, object := range objects(server) {
		name := r.stable(object.name)
		o.Objects[name] = append(o.Objects[name], r.stable(pulumitest.JSON(object.content)))
		if !object.deleted {
			exists[object.id] = true
			if !recorded[object.id] && !r.seeded[object.id] {
				o.Untracked = append(o.Untracked, name)
			}
		}
	}
	for _, resource := range state.Managed() {
		if !exists[resource.ID] {
			o.Stale = append(o.Stale, recordName(resource))
		}
	}
	for _, pending := range state.Pending {
		o.Pending = append(o.Pending, recordName(pending.Resource))
	}
	for _, resource := range state.Resources {
		r.addRecord(&o, resource)
	}
	return o
}

func recordName(r pulumitest.Resource) string {
	return r.Type[strings.LastIndex(r.Type, ":")+1:] + " " + r.Name()
}

func (r *recorder) addRecord(o *outcome, resource pulumitest.Resource) {
	name, values := recordName(resource), record{}
	for o.Records[name] != nil { // a replaced resource that has yet to be deleted
		name += " again"
	}
	o.Records[name] = values
	if !strings.HasPrefix(resource.Type, "pulumi:") { // a provider's id is random
		values.add("id", resource.ID, false)
	}
	values.add("inputs", resource.Inputs, false)
	values.add("outputs", resource.Outputs, false)
	for _, path := range keys(values, nil) {
		v := values[path]
		if !v.Secret && len(r.secretsIn(v.JSON)) > 0 {
			o.InClear = append(o.InClear, name+" "+path)
		}
		values[path] = value{r.stable(v.JSON), v.Secret}
	}
	if len(resource.InitErrors) > 0 {
		o.Unfinished = append(o.Unfinished, name)
	}
	if len(r.secretsIn(strings.Join(resource.InitErrors, "\n"))) > 0 {
		o.InClear = append(o.InClear, name+" initErrors")
	}
}

// add stores each leaf of an exported value. An empty list or object is a leaf, and null is the same as absent.
func (r record) add(path string, exported any, secret bool) {
	if pulumitest.IsSecret(exported) {
		exported, secret = pulumitest.Plain(exported), true
	}
	members := map[string]any{}
	switch v := exported.(type) {
	case map[string]any:
		members = v
	case []any:
		for i, item := range v {
			members[strconv.Itoa(i)] = item
		}
	}
	for key, member := range members {
		r.add(path+"."+key, member, secret)
	}
	if text, _ := json.Marshal(exported); len(members) == 0 && string(text) != "null" { // it was decoded from JSON
		r[path] = value{string(text), secret}
	}
}

// readOutput takes the messages and the summary from what the CLI printed. The lines of progress, which repeat the
// messages, begin with a resource.
func (o *outcome) readOutput(output string) {
	inSummary := false
	for line := range strings.Lines(output) {
		text := strings.Join(strings.Fields(line), " ")
		switch {
		case strings.HasPrefix(text, "warning:"):
			o.Warnings = append(o.Warnings, text)
		case strings.HasPrefix(text, "error:"):
			o.Errors = append(o.Errors, text)
		case text == "" || line[0] != ' ':
			inSummary = text == "Resources:"
		case inSummary:
			o.Changes = append(o.Changes, text)
		}
	}
}
