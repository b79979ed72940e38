// A Kafka cluster with a topic, its schema, and an application that may read it.
package main

import (
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/pulumi-bulkhead/bulkhead/sdk/go/confluentcloud"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		p, err := newPlatform(ctx)
		if err != nil {
			return err
		}
		ctx.Export("bootstrapEndpoint", p.cluster.BootstrapEndpoint)
		return declareOrders(ctx, p)
	})
}

// declareOrders declares the topic, who may read it, and its schema.
func declareOrders(ctx *pulumi.Context, p *platform) error {
	orders, err := confluentcloud.NewKafkaTopic(ctx, "orders", &confluentcloud.KafkaTopicArgs{
		KafkaCluster:    confluentcloud.KafkaTopicKafkaClusterArgs{Id: p.cluster.ID()},
		RestEndpoint:    p.cluster.RestEndpoint,
		Credentials:     confluentcloud.KafkaTopicCredentialsArgs{Key: p.kafkaKey.ID(), Secret: p.kafkaKey.Secret},
		TopicName:       pulumi.String("orders"),
		PartitionsCount: pulumi.Int(config.RequireInt(ctx, "partitions")),
		Config:          pulumi.StringMap{"retention.ms": pulumi.String("86400000")},
	})
	if err != nil {
		return err
	}

	app, err := confluentcloud.NewServiceAccount(ctx, "app", &confluentcloud.ServiceAccountArgs{
		DisplayName: pulumi.String(p.prefix + "-app"),
		Description: pulumi.String("Reads orders"),
	})
	if err != nil {
		return err
	}
	_, err = confluentcloud.NewKafkaAcl(ctx, "app-reads-orders", &confluentcloud.KafkaAclArgs{
		KafkaCluster: confluentcloud.KafkaAclKafkaClusterArgs{Id: p.cluster.ID()},
		RestEndpoint: p.cluster.RestEndpoint,
		Credentials:  confluentcloud.KafkaAclCredentialsArgs{Key: p.kafkaKey.ID(), Secret: p.kafkaKey.Secret},
		ResourceType: pulumi.String("TOPIC"),
		ResourceName: orders.TopicName,
		PatternType:  pulumi.String("LITERAL"),
		Principal:    pulumi.Sprintf("User:%s", app.ID()),
		Host:         pulumi.String("*"),
		Operation:    pulumi.String("READ"),
		Permission:   pulumi.String("ALLOW"),
	})
	if err != nil {
		return err
	}

	avro, err := os.ReadFile("order.avsc")
	if err != nil {
		return err
	}
	schema, err := confluentcloud.NewSchema(ctx, "orders-value", &confluentcloud.SchemaArgs{
		SchemaRegistryCluster: confluentcloud.SchemaSchemaRegistryClusterArgs{Id: p.registry.Id()},
		RestEndpoint:          p.registry.RestEndpoint(),
		Credentials:           confluentcloud.SchemaCredentialsArgs{Key: p.registryKey.ID(), Secret: p.registryKey.Secret},
		SubjectName:           pulumi.Sprintf("%s-value", orders.TopicName),
		Format:                pulumi.String("AVRO"),
		Schema:                pulumi.String(avro),
	})
	if err != nil {
		return err
	}

	ctx.Export("topic", orders.TopicName)
	ctx.Export("schemaVersion", schema.Version)
	return nil
}
