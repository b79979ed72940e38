package main

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/pulumi-bulkhead/bulkhead/sdk/go/confluentcloud"
)

// platform is a cluster and its registry. Topics, ACLs and schemas are managed with their keys, not with the Cloud
// API key.
type platform struct {
	prefix                string
	cluster               *confluentcloud.KafkaCluster
	registry              confluentcloud.GetSchemaRegistryClusterResultOutput
	kafkaKey, registryKey *confluentcloud.ApiKey
}

func newPlatform(ctx *pulumi.Context) (*platform, error) {
	prefix := "shop-" + ctx.Stack()
	environmentID, err := chooseEnvironment(ctx, prefix)
	if err != nil {
		return nil, err
	}
	cluster, err := confluentcloud.NewKafkaCluster(ctx, "shop", &confluentcloud.KafkaClusterArgs{
		DisplayName:  pulumi.String(prefix),
		Environment:  confluentcloud.KafkaClusterEnvironmentArgs{Id: environmentID},
		Availability: pulumi.String("SINGLE_ZONE"),
		Cloud:        pulumi.String("AWS"),
		Region:       pulumi.String("us-east-2"),
		Standard:     confluentcloud.KafkaClusterStandardArgs{},
	})
	if err != nil {
		return nil, err
	}
	// The registry comes with the environment's first cluster. Taking the id from the cluster makes the lookup wait.
	registry := confluentcloud.GetSchemaRegistryClusterOutput(ctx, confluentcloud.GetSchemaRegistryClusterOutputArgs{
		Environment: confluentcloud.GetSchemaRegistryClusterEnvironmentArgs{Id: cluster.Environment.Id()},
	})

	manager, err := confluentcloud.NewServiceAccount(ctx, "manager", &confluentcloud.ServiceAccountArgs{
		DisplayName: pulumi.String(prefix + "-manager"),
		Description: pulumi.String("Manages the shop's topics, ACLs and schemas"),
	})
	if err != nil {
		return nil, err
	}
	admin, err := confluentcloud.NewRoleBinding(ctx, "manager-admin", &confluentcloud.RoleBindingArgs{
		Principal:  pulumi.Sprintf("User:%s", manager.ID()),
		RoleName:   pulumi.String("EnvironmentAdmin"),
		CrnPattern: cluster.RbacCrn.ApplyT(environmentCRN).(pulumi.StringOutput),
	})
	if err != nil {
		return nil, err
	}
	newKey := func(name string, id, apiVersion, kind pulumi.StringInput) (*confluentcloud.ApiKey, error) {
		return confluentcloud.NewApiKey(ctx, name, &confluentcloud.ApiKeyArgs{
			DisplayName: pulumi.String(prefix + "-" + name),
			Owner:       confluentcloud.ApiKeyOwnerArgs{Id: manager.ID(), ApiVersion: manager.ApiVersion, Kind: manager.Kind},
			ManagedResource: confluentcloud.ApiKeyManagedResourceArgs{
				Id: id, ApiVersion: apiVersion, Kind: kind,
				Environment: confluentcloud.ApiKeyManagedResourceEnvironmentArgs{Id: environmentID},
			},
		}, pulumi.DependsOn([]pulumi.Resource{admin})) // the role must outlive everything that the key manages
	}

	kafkaKey, err := newKey("kafka-key", cluster.ID(), cluster.ApiVersion, cluster.Kind)
	if err != nil {
		return nil, err
	}
	registryKey, err := newKey("registry-key", registry.Id(), registry.ApiVersion(), registry.Kind())
	if err != nil {
		return nil, err
	}
	return &platform{prefix, cluster, registry, kafkaKey, registryKey}, nil
}

// chooseEnvironment returns the id of the environment that the configuration names, or else of a new one.
func chooseEnvironment(ctx *pulumi.Context, name string) (pulumi.StringInput, error) {
	if id := config.Get(ctx, "environmentId"); id != "" {
		return pulumi.String(id), nil
	}
	environment, err := confluentcloud.NewEnvironment(ctx, "shop", &confluentcloud.EnvironmentArgs{
		DisplayName:      pulumi.String(name),
		StreamGovernance: confluentcloud.EnvironmentStreamGovernanceArgs{Package: pulumi.String("ESSENTIALS")},
	})
	if err != nil {
		return nil, err
	}
	return environment.ID(), nil
}

func environmentCRN(clusterCRN string) string {
	crn, _, _ := strings.Cut(clusterCRN, "/cloud-cluster=")
	return crn
}
