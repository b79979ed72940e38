// Package composer offers Cloud Composer environments over the google provider, and adds a resource for their Python
// packages, so that a clash between packages never costs an environment.
package composer

import (
	"context"
	_ "embed"
	"os"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/cloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/layer"
)

//go:embed schema.json
var pulumiSchema []byte

// Package describes the package.
func Package() packages.Package {
	return packages.Package{
		Name:        "composer",
		Title:       "Cloud Composer",
		Description: "Cloud Composer environments, with Python packages that can fail and be mended without a rebuild.",
		Upstream:    "google",
		Layer:       newLayer,
		Schema:      pulumiSchema,
	}
}

// provider is what the resources of one provider instance share.
type provider struct {
	// session is set by ConfigureProvider, which comes before any plan, read or write.
	session atomic.Pointer[session]
}

// session lasts for one run.
type session struct {
	project, region string
	// client signs in at its first use, so a program without ExtraPackages never does.
	client func() (*cloud.Client, error)
	claims claims
}

func newLayer(next tfprotov6.ProviderServer) (tfprotov6.ProviderServer, error) {
	p := new(provider)
	next, err := layer.Add(next, map[string]*schema.Resource{extraType: p.extraPackages()})
	if err != nil {
		return nil, err
	}
	next = layer.Settings(next, nil, p.configure)
	next = layer.Resource(next, extraType, layer.Hooks{Validate: validateExtra, Plan: p.planExtra})
	return layer.Resource(next, environmentType, layer.Hooks{
		Validate: validateEnvironment, Plan: p.planEnvironment, Apply: p.applyEnvironment, Read: readEnvironment,
	}), nil
}

func (p *provider) configure(ctx context.Context, x *layer.Exchange) {
	s := settings{x.View(x.Config), os.Getenv}
	p.session.Store(&session{
		project: s.project(),
		region:  s.region(),
		client:  sync.OnceValues(func() (*cloud.Client, error) { return cloud.New(s.forCloud()) }),
	})
	// Upstream would label each environment as made by Terraform, and plan an update for that after every import.
	x.Config = layer.Default(x.Config, "add_terraform_attribution_label", false)
	x.Send(ctx)
}
