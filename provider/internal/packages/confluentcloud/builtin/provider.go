// Package builtin is the built-in engine: a Terraform provider for the core Kafka workflow of Confluent Cloud.
//
// Its schema, ids and state are those of Confluent's own provider, so that a stack can move between the two. Each
// resource is an object (see lifecycle.go) in a file of its own; package rest carries their calls.
package builtin

import (
	"context"
	"net/http"
	"strings"

	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin/rest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/version"
)

// Options configure the engine.
type Options struct {
	// LoopbackOnly refuses calls to any other host. It is set where the engine stands in for Confluent's binary
	// without having been asked for.
	LoopbackOnly bool
	// Transport, if not nil, wraps the innermost HTTP transport. It runs on the goroutine of the operation.
	Transport func(next http.RoundTripper) http.RoundTripper
}

// Provider returns a new, unconfigured provider, to be served with inproc.New.
func Provider(o Options) *schema.Provider {
	return provider(rest.Options{LoopbackOnly: o.LoopbackOnly, Transport: o.Transport}, defaultLimits)
}

func provider(transport rest.Options, l limits) *schema.Provider {
	return &schema.Provider{
		Schema: settings(),
		ResourcesMap: map[string]*schema.Resource{
			aclType:            aclResource(),
			apiKeyType:         apiKeyResource(),
			clusterType:        clusterResource(),
			clusterConfigType:  clusterConfigResource(),
			connectorType:      connectorResource(),
			environmentType:    environmentResource(),
			roleBindingType:    roleBindingResource(),
			schemaType:         schemaResource(),
			serviceAccountType: serviceAccountResource(),
			subjectConfigType:  subjectConfigResource(),
			topicType:          topicResource(),
		},
		DataSourcesMap: map[string]*schema.Resource{
			clusterType:        clusterLookup(),
			environmentType:    environmentLookup(),
			organizationType:   organizationLookup(),
			registryType:       registryLookup(),
			serviceAccountType: serviceAccountLookup(),
			topicType:          topicLookup(),
		},
		ConfigureContextFunc: func(ctx context.Context, d *schema.ResourceData) (any, sdkdiag.Diagnostics) {
			o := transport
			o.MaxRetries = number(d, "max_retries")
			o.UserAgent = strings.Join(strings.Fields("bulkhead/"+version.Version+" "+text(d, "user_agent_suffix")), " ")
			a, err := configure(ctx, d, rest.New(o), l)
			if err != nil {
				return nil, report("configure the provider", err)
			}
			return a, nil
		},
	}
}

func settings() attributes {
	env := func(variable, description string, options ...option) *schema.Schema {
		s := str(description+" Defaults to the environment variable `"+variable+"`.", append(options, optional)...)
		s.DefaultFunc = schema.EnvDefaultFunc(variable, "")
		return s
	}
	retries := integer("How often a failed call is retried with pauses of a second or more. At least 4. Defaults to "+
		"the environment variable `TF_PROVIDER_CONFLUENT_MAX_RETRIES`, or to 4.", optional, atLeast(4))
	retries.DefaultFunc = schema.EnvDefaultFunc("TF_PROVIDER_CONFLUENT_MAX_RETRIES", 4)

	return attributes{
		"endpoint":          str("Base URL of the Confluent Cloud API, or of a sandbox.", optional, defaultTo(defaultEndpoint)),
		"max_retries":       retries,
		"user_agent_suffix": str("Text added to the User-Agent header of every call.", optional),

		"cloud_api_key":    env("CONFLUENT_CLOUD_API_KEY", "Cloud API key, which manages environments, clusters, accounts, keys and connectors.", sensitive),
		"cloud_api_secret": env("CONFLUENT_CLOUD_API_SECRET", "Secret of `cloud_api_key`.", sensitive),

		"kafka_id":            env("KAFKA_ID", "Id of the Kafka cluster that all topics, ACLs and cluster settings belong to."),
		"kafka_rest_endpoint": env("KAFKA_REST_ENDPOINT", "REST endpoint of that Kafka cluster. Set it with `kafka_api_key` and `kafka_api_secret`; the three override a resource's own."),
		"kafka_api_key":       env("KAFKA_API_KEY", "API key of the Kafka cluster at `kafka_rest_endpoint`.", sensitive),
		"kafka_api_secret":    env("KAFKA_API_SECRET", "Secret of `kafka_api_key`.", sensitive),

		"schema_registry_id":            env("SCHEMA_REGISTRY_ID", "Id of the Schema Registry that all schemas and subjects belong to. Set it with the registry's endpoint, key and secret; the four override a resource's own."),
		"schema_registry_rest_endpoint": env("SCHEMA_REGISTRY_REST_ENDPOINT", "REST endpoint of that Schema Registry."),
		"schema_registry_api_key":       env("SCHEMA_REGISTRY_API_KEY", "API key of that Schema Registry.", sensitive),
		"schema_registry_api_secret":    env("SCHEMA_REGISTRY_API_SECRET", "Secret of `schema_registry_api_key`.", sensitive),
		"catalog_rest_endpoint":         env("CATALOG_REST_ENDPOINT", "REST endpoint of the Stream Catalog, for tags and business metadata."),

		"organization_id":       env("CONFLUENT_ORGANIZATION_ID", "Organization of Flink resources. The seven Flink settings are set together."),
		"environment_id":        env("CONFLUENT_ENVIRONMENT_ID", "Environment of Flink resources."),
		"flink_rest_endpoint":   env("FLINK_REST_ENDPOINT", "REST endpoint of the Flink region."),
		"flink_compute_pool_id": env("FLINK_COMPUTE_POOL_ID", "Compute pool that runs Flink statements."),
		"flink_principal_id":    env("FLINK_PRINCIPAL_ID", "Account that Flink statements run as."),
		"flink_api_key":         env("FLINK_API_KEY", "API key of the Flink region.", sensitive),
		"flink_api_secret":      env("FLINK_API_SECRET", "Secret of `flink_api_key`.", sensitive),

		"tableflow_api_key":    env("TABLEFLOW_API_KEY", "API key for Tableflow resources.", sensitive),
		"tableflow_api_secret": env("TABLEFLOW_API_SECRET", "Secret of `tableflow_api_key`.", sensitive),

		"oauth": block("Signs in through an identity provider instead of with API keys. Needs Confluent's provider binary.", attributes{
			"oauth_identity_pool_id":             str("Identity pool that the external identity maps to.", required),
			"oauth_external_token_url":           str("Token URL of the identity provider. Set this or `oauth_external_access_token`.", optional),
			"oauth_external_client_id":           str("Client id to present at `oauth_external_token_url`.", optional),
			"oauth_external_client_secret":       str("Secret of `oauth_external_client_id`.", optional, sensitive),
			"oauth_external_token_scope":         str("Scope to ask the identity provider for.", optional),
			"oauth_external_access_token":        str("A token that the identity provider has already issued.", optional, sensitive),
			"oauth_sts_token_expired_in_seconds": str("Lifetime to ask for when that token is exchanged for Confluent's, in seconds.", optional),
		}, optional, single),
	}
}
