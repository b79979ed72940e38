package composer

import (
	"context"
	"crypto/rand"
	"maps"
	"regexp"
	"strings"
	"sync"
	"time"

	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/cloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/pip"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/layer"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const (
	extraType = "composer_extra_packages"
	// An id is the environment's full name, this, and the owner: a random word that marks its lines in pip.conf.
	idSeparator  = "/extraPackages/"
	ownerLetters = "abcdefghijklmnopqrstuvwxyz0123456789"
)

var fullName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^projects/[a-z0-9][a-z0-9.:-]*/locations/[a-z0-9-]+/environments/[a-z][a-z0-9-]*$`)
})

func newID(environment string) string {
	return environment + idSeparator + strings.ToLower(rand.Text()[:10])
}

// resolve returns the full name of an environment that may be given by its last part.
func (s *session) resolve(environment string) (string, error) {
	name := environment
	if !strings.Contains(name, "/") {
		name = "projects/" + s.project + "/locations/" + s.region + "/environments/" + name
	}
	if !fullName().MatchString(name) {
		return "", badEnvironment(environment)
	}
	return name, nil
}

func (p *provider) extraPackages() *schema.Resource {
	text := &schema.Schema{Type: schema.TypeString}
	install := 2 * time.Hour
	return &schema.Resource{
		Description: "Python packages in a Cloud Composer environment. It owns only the packages and indexes that it declares, " +
			"and a failed install leaves the environment as it was.",
		Schema: map[string]*schema.Schema{
			"environment": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				Description: "The environment's id, projects/*/locations/*/environments/*, or its name in the provider's project and region.",
			},
			"extra_packages": {
				Type: schema.TypeMap, Elem: text, Optional: true,
				Description: `Package names, each with a specifier such as "==1.2.3" or "[gcp]>=2,<3". An empty one takes any version.`,
			},
			"extra_index_urls": {
				Type: schema.TypeList, Elem: text, Optional: true, Sensitive: true,
				Description: "Further package indexes, which are added to pip.conf in the environment's bucket before the install.",
			},
			"bucket": {Type: schema.TypeString, Computed: true, Description: "The environment's bucket."},
		},
		Timeouts:      &schema.ResourceTimeout{Create: &install, Update: &install, Delete: &install, Read: new(10 * time.Minute)},
		CreateContext: p.operation((*extra).write),
		UpdateContext: p.operation((*extra).write),
		ReadContext:   p.operation((*extra).read),
		DeleteContext: p.operation((*extra).remove),
		Importer:      &schema.ResourceImporter{StateContext: p.importExtra},
	}
}

// extra is one ExtraPackages resource during one operation.
type extra struct {
	*session
	data        *schema.ResourceData
	api         *cloud.Client
	id          string // Not in data until a create has something to track.
	environment string
	owner       string
}

func (p *provider) open(data *schema.ResourceData, id string) (*extra, error) {
	e := &extra{session: p.session.Load(), data: data, id: id}
	var err error
	if id == "" {
		if e.environment, err = e.resolve(data.Get("environment").(string)); err != nil {
			return nil, err
		}
		e.id = newID(e.environment)
	}
	e.environment, e.owner, _ = strings.Cut(e.id, idSeparator)
	if !fullName().MatchString(e.environment) || e.owner == "" || strings.Trim(e.owner, ownerLetters) != "" {
		return nil, badImport(id)
	}
	e.api, err = e.client()
	return e, err
}

func (p *provider) operation(do func(*extra, context.Context) error) func(context.Context, *schema.ResourceData, any) sdkdiag.Diagnostics {
	return func(ctx context.Context, data *schema.ResourceData, _ any) sdkdiag.Diagnostics {
		e, err := p.open(data, data.Id())
		if err == nil {
			err = do(e, ctx)
		}
		if err == nil {
			return nil
		}
		return inproc.Diagnostics(failure(err))
	}
}

func validateExtra(ctx context.Context, x *layer.Exchange) {
	checkPackages(ctx, x, extraType, "extra_packages")
	for i, index := range layer.Elements(layer.Get(x.Config, "extra_index_urls")) {
		if err := pip.CheckIndex(tfvalue.String(index)); err != nil && index.IsKnown() {
			x.Report(badIndex(ctx, i, err))
		}
	}
	x.Send(ctx)
}

// planExtra keeps the stored spelling of an environment and of packages that are only spelled anew.
func (p *provider) planExtra(ctx context.Context, x *layer.Exchange) {
	keep := func(name string) {
		x.Config, x.Wanted = tfvalue.Copy(x.Config, x.Prior, name), tfvalue.Copy(x.Wanted, x.Prior, name)
	}
	s, id := p.session.Load(), layer.Text(x.Prior, "id")
	given, packages := layer.Get(x.Config, "environment"), layer.Get(x.Config, "extra_packages")
	environment, err := s.resolve(tfvalue.String(given))
	if err != nil && given.IsKnown() && !given.Equal(layer.Get(x.Prior, "environment")) {
		x.Report(failure(err))
		return
	}
	if strings.HasPrefix(id, environment+idSeparator) {
		keep("environment")
		s.claims.set(environment, id, packagesOf(packages).Names())
		if packages.IsFullyKnown() && maps.Equal(packagesOf(packages).Canonical(), packagesOf(layer.Get(x.Prior, "extra_packages")).Canonical()) {
			keep("extra_packages")
		}
	}
	x.Send(ctx)
}

// importExtra takes an environment's full name, then optionally a colon and package names between commas. With no
// names it takes all the packages.
func (p *provider) importExtra(ctx context.Context, data *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
	given := data.Id()
	last := strings.LastIndex(given, "/") + 1 // A project's name can hold a colon.
	tail, names, named := strings.Cut(given[last:], ":")
	id := given[:last] + tail
	if !strings.Contains(id, idSeparator) {
		id = newID(id)
	}
	if environment, _, _ := strings.Cut(id, idSeparator); !fullName().MatchString(environment) {
		return nil, badImport(given)
	}
	e, err := p.open(data, id)
	if err == nil {
		err = e.adopt(ctx, strings.FieldsFunc(names, func(r rune) bool { return r == ',' }), !named)
	}
	if err != nil {
		return nil, failure(err)
	}
	return []*schema.ResourceData{data}, nil
}
