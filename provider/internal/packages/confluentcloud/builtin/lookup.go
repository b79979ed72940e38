package builtin

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	srcm "github.com/confluentinc/ccloud-sdk-go-v2/srcm/v3"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin/rest"
)

// This file has what the data sources share, and the two that have no resource.

const (
	organizationType = "confluent_organization"
	registryType     = "confluent_schema_registry_cluster"
)

func withTypeMeta(a attributes) attributes {
	a["api_version"] = str("API group and version of this object, as an API key's `owner` or `managed_resource` needs it.", computed)
	a["kind"] = str("Kind of this object, as an API key's `owner` or `managed_resource` needs it.", computed)
	return a
}

func byIDOrName(noun string, a attributes) attributes {
	either := exactlyOneOf("id", "display_name")
	a["id"] = str("Id of the "+noun+". Give this or `display_name`.", optional, computed, either)
	a["display_name"] = str("Exact name of the "+noun+". Give this or `id`.", optional, computed, either)
	return a
}

func searchedEnvironment() *schema.Schema {
	return reference("The environment to look in.", str("Id of the environment.", required), required, single)
}

// lookUp stores the object that a data source names by `id` or by `display_name`.
func lookUp[T any](ctx context.Context, op operation, r reader[T], noun string,
	named func(context.Context, string) ([]T, error), id func(T) string,
) error {
	if given := text(op.d, "id"); given != "" {
		op.d.SetId(given)
		return readInto(ctx, r)
	}
	name := text(op.d, "display_name")
	candidates, err := named(ctx, name)
	if err != nil {
		return err
	}
	if name != "" {
		noun += " named `" + name + "`"
	}
	match, err := theOnly(candidates, noun, id)
	if err != nil {
		return err
	}
	op.d.SetId(id(match))
	return r.store(match)
}

var organizationCRN = regexp.MustCompile(`^(.*/organization=([^/]+))/environment=`)

func organizationLookup() *schema.Resource {
	return kind{typeName: organizationType, noun: "organization"}.lookup("Looks up the organization that the Cloud API key belongs to.", attributes{
		"id":            str("Id of the organization.", computed),
		"resource_name": str("Confluent Resource Name (CRN) of the organization, for a role binding's `crn_pattern`.", computed),
	}, func(ctx context.Context, op operation) error {
		// Any key can list environments, and their names hold the organization's.
		environments, _, err := op.environmentPage(ctx, "")
		if err != nil {
			return err
		}
		first, err := theOnly(environments[:min(1, len(environments))], "environment to tell the organization from", environmentID)
		if err != nil {
			return err
		}
		match := organizationCRN.FindStringSubmatch(first.Metadata.ResourceName)
		if match == nil {
			return rest.Lacks("the organization in an environment's resource name")
		}
		op.d.SetId(match[2])
		return op.d.Set("resource_name", match[1])
	})
}

func registryLookup() *schema.Resource {
	legacy := str("Private REST endpoint of the registry.", computed)
	legacy.Deprecated = "Use `private_regional_rest_endpoints`, which has one endpoint for each region."
	return kind{typeName: registryType, noun: "Schema Registry", nameKey: "display_name"}.lookup(
		"Looks up the Schema Registry of an environment. It appears with the environment's first Kafka cluster.", withTypeMeta(attributes{
			"environment":                     searchedEnvironment(),
			"id":                              str("Id of the registry. Not needed if the environment has only one.", optional, computed),
			"display_name":                    str("Exact name of the registry. Not needed if the environment has only one.", optional, computed),
			"package":                         str("Stream Governance package: `ESSENTIALS` or `ADVANCED`.", computed),
			"cloud":                           str("Cloud that the registry runs in.", computed),
			"region":                          str("Region that the registry runs in.", computed),
			"resource_name":                   str("Confluent Resource Name (CRN) of the registry, for a role binding's `crn_pattern`.", computed),
			"rest_endpoint":                   str("Public REST endpoint of the registry.", computed),
			"catalog_endpoint":                str("REST endpoint of the Stream Catalog.", computed),
			"private_rest_endpoint":           legacy,
			"private_regional_rest_endpoints": strMap("Private REST endpoints of the registry, by region.", computed),
		}), func(ctx context.Context, op operation) error {
			r := registryCluster{op, text(op.d, "environment.0.id")}
			return lookUp(ctx, op, r, fmt.Sprintf("Schema Registry in `%s`", r.environment), r.named, registryID)
		})
}

type registryCluster struct {
	operation
	environment string
}

func registryID(r srcm.SrcmV3Cluster) string { return r.GetId() }

func wholeRegistry(r srcm.SrcmV3Cluster) bool { return r.GetId() != "" && r.Spec != nil }

func (a *api) registries(ctx context.Context, environment string) ([]srcm.SrcmV3Cluster, error) {
	return everyPage(a.srcm.ClustersSrcmV3Api.ListSrcmV3Clusters(ctx).Environment(environment), wholeRegistry,
		func(page srcm.SrcmV3ClusterList) ([]srcm.SrcmV3Cluster, string) {
			return page.Data, page.Metadata.GetNext()
		})
}

func (a *api) registry(ctx context.Context, environment, id string) (srcm.SrcmV3Cluster, error) {
	return rest.Of(a.srcm.ClustersSrcmV3Api.GetSrcmV3Cluster(ctx, id).Environment(environment).Execute()).Need("an id and a spec", wholeRegistry)
}

func (r registryCluster) named(ctx context.Context, name string) ([]srcm.SrcmV3Cluster, error) {
	all, err := r.registries(ctx, r.environment)
	if name == "" && len(all) == 1 {
		all[0], err = r.registry(ctx, r.environment, all[0].GetId()) // A list may leave out private endpoints.
	}
	return slices.DeleteFunc(all, func(c srcm.SrcmV3Cluster) bool { return name != "" && c.Spec.GetDisplayName() != name }), err
}

func (r registryCluster) fetch(ctx context.Context) (srcm.SrcmV3Cluster, error) {
	return r.registry(ctx, r.environment, r.d.Id())
}

func (r registryCluster) store(c srcm.SrcmV3Cluster) error {
	return store(r.d, fields{
		"api_version":                     c.GetApiVersion(),
		"kind":                            c.GetKind(),
		"resource_name":                   c.Metadata.GetResourceName(),
		"display_name":                    c.Spec.GetDisplayName(),
		"package":                         c.Spec.GetPackage(),
		"cloud":                           c.Spec.GetCloud(),
		"region":                          c.Spec.GetRegion(),
		"rest_endpoint":                   c.Spec.GetHttpEndpoint(),
		"catalog_endpoint":                c.Spec.GetCatalogHttpEndpoint(),
		"private_rest_endpoint":           c.Spec.GetPrivateHttpEndpoint(),
		"private_regional_rest_endpoints": c.Spec.PrivateNetworkingConfig.GetRegionalEndpoints(),
	})
}
