package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/pulumi-bulkhead/bulkhead/sdk/go/confluentcloud"
)

func main() { pulumi.Run(orders) }

func orders(ctx *pulumi.Context) error {
	settings := config.New(ctx, "")
	cluster, key := pulumi.String(settings.Require("cluster")), pulumi.String(settings.Require("key"))
	secret := settings.RequireSecret("secret")

	account, err := confluentcloud.NewServiceAccount(ctx, "app", &confluentcloud.ServiceAccountArgs{
		DisplayName: pulumi.String("orders-app"),
	})
	if err != nil {
		return err
	}
	topic, err := confluentcloud.NewKafkaTopic(ctx, "orders", &confluentcloud.KafkaTopicArgs{
		KafkaCluster:    confluentcloud.KafkaTopicKafkaClusterArgs{Id: cluster},
		Credentials:     confluentcloud.KafkaTopicCredentialsArgs{Key: key, Secret: secret},
		RestEndpoint:    pulumi.String(settings.Require("topicEndpoint")),
		TopicName:       pulumi.String("orders"),
		PartitionsCount: pulumi.Int(3),
	})
	if err != nil {
		return err
	}
	found := confluentcloud.LookupServiceAccountOutput(ctx, confluentcloud.LookupServiceAccountOutputArgs{
		Id: account.ID().ToStringOutput(),
	})
	ctx.Export("partitions", topic.PartitionsCount)
	ctx.Export("accountName", found.DisplayName())

	acl := &confluentcloud.KafkaAclArgs{
		KafkaCluster: confluentcloud.KafkaAclKafkaClusterArgs{Id: cluster},
		Credentials:  confluentcloud.KafkaAclCredentialsArgs{Key: key, Secret: secret},
		ResourceType: pulumi.String("TOPIC"),
		ResourceName: topic.TopicName,
		PatternType:  pulumi.String("LITERAL"),
		Principal:    pulumi.Sprintf("User:%s", account.ID()),
		Host:         pulumi.String("*"),
		Operation:    pulumi.String("WRITE"),
		Permission:   pulumi.String("ALLOW"),
	}
	if endpoint := settings.Get("aclEndpoint"); endpoint != "" {
		acl.RestEndpoint = pulumi.String(endpoint)
	}
	_, err = confluentcloud.NewKafkaAcl(ctx, "write", acl)
	return err
}
