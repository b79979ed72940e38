package builtin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

const clusterType = "confluent_kafka_cluster"

// tiers are the blocks of which a cluster has exactly one.
var tiers = []string{"basic", "standard", "enterprise", "freight", "dedicated"}

var clusterKind = kind{
	typeName: clusterType, noun: "Kafka cluster", nameKey: "display_name",
	open: func(_ context.Context, op operation) (object, error) { return openCluster(op), nil },
	locate: func(_ context.Context, op operation) error {
		parts := strings.Split(op.d.Id(), "/")
		if len(parts) != 2 || !filled(parts...) {
			return badImportID(op.d.Id(), "<environment id>/<cluster id>")
		}
		op.d.SetId(parts[1])
		return op.d.Set("environment", one(fields{"id": parts[0]}))
	},
}

func parentEnvironment() *schema.Schema {
	return reference("The environment that this belongs to.", str("Id of the environment, such as `env-abc123`.", required, forceNew),
		required, single, forceNew)
}

// clusterAttributes are those that the resource and the data source declare alike.
func clusterAttributes() attributes {
	ceiling := func() *schema.Schema {
		return integer("Most elastic capacity units (eCKU) that the cluster scales to.", optional, computed)
	}
	return withTypeMeta(attributes{
		"basic":      block("The Basic tier, for development. It can be upgraded to `standard` in place.", attributes{"max_ecku": ceiling()}, optional),
		"standard":   block("The Standard tier, for production over public networks.", attributes{"max_ecku": ceiling()}, optional),
		"enterprise": block("The Enterprise tier, which adds private networking.", attributes{"max_ecku": ceiling()}, optional),
		"freight": block("The Freight tier, which trades latency for cheaper throughput.",
			attributes{"max_ecku": ceiling(), "zones": clusterZones()}, optional),
		"bootstrap_endpoint": str("Address that Kafka clients connect to.", computed),
		"rest_endpoint":      str("REST endpoint of the cluster, which topics and ACLs need.", computed),
		"rbac_crn":           str("Confluent Resource Name (CRN) of the cluster, for a role binding's `crn_pattern`.", computed),
		"endpoints": block("The cluster's addresses, for each way of reaching it.", attributes{
			"access_point_id":    str("Access point that these addresses belong to.", computed),
			"connection_type":    str("Kind of network that they are on.", computed),
			"bootstrap_endpoint": str("Address that Kafka clients connect to.", computed),
			"rest_endpoint":      str("REST endpoint of the cluster.", computed),
		}, computed),
	})
}

func clusterZones() *schema.Schema {
	return strList("Availability zones that the cluster runs in.", computed)
}

const dedicatedTier = "The Dedicated tier, with a fixed capacity of its own."

func clusterResource() *schema.Resource {
	a := clusterAttributes()
	a["display_name"] = str("Name of the cluster.", required, notEmpty)
	a["environment"] = parentEnvironment()
	a["availability"] = str("`SINGLE_ZONE` or `MULTI_ZONE`, also written `LOW` and `HIGH`.", required, forceNew,
		oneOf("SINGLE_ZONE", "MULTI_ZONE", "LOW", "HIGH"), sameIf(sameAvailability))
	a["cloud"] = str("Cloud to run in: `AWS`, `AZURE` or `GCP`.", required, forceNew, oneOf("AWS", "AZURE", "GCP"))
	a["region"] = str("Region of that cloud, such as `us-east-2`.", required, forceNew)
	a["deletion_protection"] = boolean("Has Confluent Cloud refuse to delete the cluster.", optional)
	a["network"] = reference("The private network to run in.",
		str("Id of the network.", required, forceNew, matching("^(n-|nr-)", "must start with n- or nr-")), optional, computed, single)
	a["byok_key"] = reference("Your own key to encrypt the cluster's storage with.",
		str("Id of the key in Confluent Cloud.", required, forceNew), optional, computed, single, conflictsWith("basic", "standard"))
	a["dedicated"] = block(dedicatedTier, attributes{
		"cku":            integer("Capacity in Confluent Kafka units. A cluster in several zones needs at least 2.", required, atLeast(1)),
		"encryption_key": str("Id of a cloud key that encrypts the storage. It cannot change; prefer `byok_key`.", optional, computed),
		"zones":          clusterZones(),
	}, optional, atMostOne)
	for _, tier := range tiers {
		a[tier].ExactlyOneOf = tiers
	}
	return clusterKind.resource(withUpgraders(&schema.Resource{
		Description: "A Kafka cluster. Set exactly one tier: `basic`, `standard`, `enterprise`, `freight` or `dedicated`. " +
			"Deleting or replacing a cluster deletes its topics.",
		Schema:        a,
		Timeouts:      &schema.ResourceTimeout{Create: new(72 * time.Hour), Update: new(72 * time.Hour)},
		CustomizeDiff: func(ctx context.Context, d *schema.ResourceDiff, _ any) error { return checkTierMove(ctx, prior{d}, d) },
	}, endpointWasRenamed))
}

func clusterLookup() *schema.Resource {
	a := byIDOrName("cluster", clusterAttributes())
	a["environment"] = searchedEnvironment()
	a["availability"] = str("Whether the cluster runs in one zone or in several.", computed)
	a["cloud"] = str("Cloud that the cluster runs in.", computed)
	a["region"] = str("Region that the cluster runs in.", computed)
	a["deletion_protection"] = boolean("Whether Confluent Cloud refuses to delete the cluster.", computed)
	a["network"] = reference("The private network that the cluster runs in.", str("Id of the network, or empty.", computed), computed)
	a["byok_key"] = reference("The customer's key that encrypts the storage.", str("Id of the key, or empty.", computed), computed)
	a["dedicated"] = block(dedicatedTier, attributes{
		"cku":            integer("Capacity in Confluent Kafka units.", computed),
		"encryption_key": str("Id of the cloud key that encrypts the storage.", computed),
		"zones":          clusterZones(),
	}, optional, atMostOne)
	return clusterKind.lookup("Looks up a Kafka cluster in an environment, by its id or its name.", a, func(ctx context.Context, op operation) error {
		c := openCluster(op)
		return lookUp(ctx, op, c, fmt.Sprintf("Kafka cluster in `%s`", c.environment), c.named, clusterID)
	})
}

func sameAvailability(a, b string) bool {
	zones := strings.NewReplacer("LOW", "SINGLE_ZONE", "HIGH", "MULTI_ZONE").Replace
	return zones(a) == zones(b)
}

// tierOf returns the tier whose block is given once, or "".
func tierOf(v values) string {
	if i := slices.IndexFunc(tiers, func(tier string) bool { return len(list(v, tier)) == 1 }); i >= 0 {
		return tiers[i]
	}
	return ""
}

// checkTierMove refuses the moves that the API is known to refuse. It decides itself about Enterprise and Freight.
func checkTierMove(ctx context.Context, before, after values) error {
	switch from, to := tierOf(before), tierOf(after); from + ">" + to {
	case "standard>basic", "basic>dedicated", "standard>dedicated", "dedicated>basic", "dedicated>standard":
		return invalid(fmt.Sprintf("a cluster cannot move from %s to %s", property(ctx, clusterType, from), property(ctx, clusterType, to)),
			"Only Basic to Standard works in place. Declare a second cluster, and move the data to it.")
	}
	return nil
}
