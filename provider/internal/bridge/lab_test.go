package bridge_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
)

const labCorrections = `
version: 1
everywhere: {integers: ["**"], secret: ["**.credentials"]}
resources:
  lab_widget:
    auto_name: {attribute: display_name}
    former_names: {area: zone}
    single: [tier]
    computed: [network]
  lab_tag:
    auto_name: {attribute: display_name, identifier: true, max_length: 20}
  lab_vault:
  lab_gadget:
functions:
  lab_widget: {by_id: true, single: [owner]}
`

const labRules = `
resources:
  lab_widget:
    rules:
      - {name: shrink, on: [update], refuse: "self.size < prior.size", code: BH1100, headline: it would shrink, why: a, help: b}
`

// labPackage is a package whose objects are files in the folder that its `dir` setting names.
func labPackage() packages.Package {
	return packages.Package{
		Name: "lab", Upstream: "confluent",
		Builtin: func(bool) (tfprotov6.ProviderServer, error) { return inproc.New(labProvider()) },
		Patches: fstest.MapFS{"lab.yaml": {Data: []byte(labRules)}, "lab.schema.yaml": {Data: []byte(labCorrections)}},
	}
}

type fields = map[string]*schema.Schema

func block(maxItems int, nested fields) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: maxItems, Elem: &schema.Resource{Schema: nested}}
}

func labProvider() *schema.Provider {
	name := func() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true} }
	network := block(1, fields{"id": {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotEmpty}})
	network.Computed = true
	widget := labResource(fields{
		"display_name": {Type: schema.TypeString, Required: true},
		"zone":         {Type: schema.TypeString, Optional: true, ForceNew: true, ValidateFunc: validation.StringInSlice([]string{"a", "b"}, false)},
		"size":         {Type: schema.TypeInt, Optional: true, Default: 3},
		"enabled":      {Type: schema.TypeBool, Optional: true, Default: true},
		"old_note":     {Type: schema.TypeString, Optional: true, Deprecated: "going away", ConflictsWith: []string{"labels"}},
		"labels":       {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		"token":        {Type: schema.TypeString, Computed: true, Sensitive: true},
		"credentials":  block(1, fields{"key": {Type: schema.TypeString, Required: true}}),
		"port_rule":    block(0, fields{"port": {Type: schema.TypeInt, Required: true, ValidateFunc: validation.IntAtLeast(1)}}),
		"tier":         block(0, fields{"limit": {Type: schema.TypeInt, Optional: true}}),
		"network":      network,
	})
	widget.UpdateContext = labStep("update", saveObject)
	widget.SchemaVersion = 1
	widget.StateUpgraders = []schema.StateUpgrader{{
		Type: widget.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			state["id"] = fmt.Sprint("w-", state["id"])
			return state, nil
		},
	}}
	widget.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		if d.GetRawConfig().GetAttr("port_rule").IsNull() {
			return errors.New("a null list of blocks, which Terraform never sends")
		}
		if ds := meta.(lab).fault(ctx, "plan", d.Get("display_name")); ds.HasError() {
			return errors.New(ds[0].Summary)
		}
		return nil
	}
	return &schema.Provider{
		Schema: fields{
			"dir":         {Type: schema.TypeString, Required: true},
			"max_retries": {Type: schema.TypeInt, Optional: true},
			"api_secret":  {Type: schema.TypeString, Optional: true, Sensitive: true},
			"credentials": block(1, fields{"key": {Type: schema.TypeString, Required: true}}),
		},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, sdkdiag.Diagnostics) {
			return lab(d.Get("dir").(string)), nil
		},
		ResourcesMap: map[string]*schema.Resource{
			"lab_widget": widget,
			"lab_tag":    labResource(fields{"display_name": name()}),
			// The bridge asserts that an id is not secret, and only after the create.
			"lab_vault": labResource(fields{
				"display_name": name(),
				"id":           {Type: schema.TypeString, Computed: true, Sensitive: true},
				"token":        {Type: schema.TypeString, Computed: true, Sensitive: true},
			}),
			"lab_unlisted": labResource(fields{"display_name": name()}),
		},
		DataSourcesMap: map[string]*schema.Resource{"lab_widget": {
			Schema: fields{
				"id":           {Type: schema.TypeString, Required: true},
				"old_note":     {Type: schema.TypeString, Optional: true, Deprecated: "going away"},
				"display_name": {Type: schema.TypeString, Computed: true},
				"owner": {Type: schema.TypeList, Computed: true, Elem: &schema.Resource{
					Schema: fields{"name": {Type: schema.TypeString, Computed: true}},
				}},
				"token": {Type: schema.TypeString, Computed: true, Sensitive: true},
			},
			ReadContext: labStep("read", func(d *schema.ResourceData, l lab) error {
				d.SetId(d.Get("id").(string))
				return loadObject(d, l)
			}),
		}},
	}
}

func labResource(attributes fields) *schema.Resource {
	return &schema.Resource{
		Schema:   attributes,
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		Timeouts: &schema.ResourceTimeout{Delete: schema.DefaultTimeout(7 * time.Hour)},
		CreateContext: labStep("create", func(d *schema.ResourceData, l lab) error {
			d.SetId("w-" + d.Get("display_name").(string))
			if attributes["token"] != nil {
				_ = d.Set("token", "token-shown-once")
			}
			if attributes["network"] != nil && d.Get("network.#") == 0 {
				_ = d.Set("network", []any{map[string]any{"id": ""}})
			}
			return saveObject(d, l)
		}),
		ReadContext:   labStep("read", loadObject),
		DeleteContext: labStep("delete", func(d *schema.ResourceData, l lab) error { return os.Remove(l.path(d.Id())) }),
	}
}

// labStep runs an operation. A fault comes after the work of a create, and in place of any other work, unless it
// is for "before-create" or "after-<operation>".
func labStep(operation string, work func(*schema.ResourceData, lab) error) func(context.Context, *schema.ResourceData, any) sdkdiag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) sdkdiag.Diagnostics {
		l := meta.(lab)
		if err := os.WriteFile(l.path("timeout."+operation), []byte(d.Timeout(operation).String()), 0o600); err != nil {
			return sdkdiag.FromErr(err)
		}
		if operation == "create" {
			if ds := l.fault(ctx, "before-create", d.Get("display_name")); ds.HasError() {
				return ds
			}
			return append(sdkdiag.FromErr(work(d, l)), l.fault(ctx, operation, d.Get("display_name"))...)
		}
		ds := l.fault(ctx, operation, d.Get("display_name"))
		if ds.HasError() {
			return ds
		}
		return append(append(ds, sdkdiag.FromErr(work(d, l))...), l.fault(ctx, "after-"+operation, d.Get("display_name"))...)
	}
}

func saveObject(d *schema.ResourceData, l lab) error {
	object := map[string]any{}
	for name := range d.GetRawState().Type().AttributeTypes() {
		if name != "id" && name != "timeouts" {
			object[name] = d.Get(name)
		}
	}
	text, err := json.Marshal(object)
	return errors.Join(err, os.WriteFile(l.path(d.Id()), text, 0o600))
}

func loadObject(d *schema.ResourceData, l lab) error {
	text, err := os.ReadFile(l.path(d.Id()))
	if errors.Is(err, fs.ErrNotExist) {
		d.SetId("")
		return nil
	}
	var object map[string]any
	if err := errors.Join(err, json.Unmarshal(text, &object)); err != nil {
		return err
	}
	for name, value := range object {
		if d.Get(name) != nil {
			err = errors.Join(err, d.Set(name, value))
		}
	}
	return err
}

// lab is the folder of objects. A file fault.<operation>.<display name> in it makes that operation go wrong.
type lab string

func (l lab) path(name string) string { return filepath.Join(string(l), name) }

func (l lab) fault(ctx context.Context, operation string, name any) sdkdiag.Diagnostics {
	kind, err := os.ReadFile(l.path(fmt.Sprintf("fault.%s.%s", operation, name)))
	switch {
	case err != nil:
		return nil
	case string(kind) == "panic":
		panic("injected into " + operation)
	case string(kind) == "hang":
		if err := os.WriteFile(l.path("hanging"), nil, 0o600); err != nil {
			return sdkdiag.FromErr(err)
		}
		<-ctx.Done()
		return sdkdiag.FromErr(ctx.Err())
	}
	return sdkdiag.Errorf("%s", kind)
}
