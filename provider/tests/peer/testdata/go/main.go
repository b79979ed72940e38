// Lookups in their plain and output forms, with plain credentials. The SDK is ours, whose tokens are the published
// one's, and each call asks for the published version.
package main

import (
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumi-bulkhead/bulkhead/sdk/go/confluentcloud"
)

func main() { pulumi.Run(lookups) }

func lookups(ctx *pulumi.Context) error {
	version, endpoint, secret := pulumi.Version("2.82.0"), os.Getenv("SANDBOX_URL"), os.Getenv("KAFKA_SECRET")

	cluster, err := confluentcloud.LookupKafkaCluster(ctx, &confluentcloud.LookupKafkaClusterArgs{
		Id:          pulumi.StringRef("lkc-old"),
		Environment: confluentcloud.GetKafkaClusterEnvironment{Id: "env-main"},
	}, version)
	if err != nil {
		return err
	}
	ctx.Export("cluster", pulumi.String(cluster.DisplayName))
	account := confluentcloud.LookupServiceAccountOutputArgs{DisplayName: pulumi.String("old")}
	ctx.Export("accountOutput", confluentcloud.LookupServiceAccountOutput(ctx, account, version).Id())

	ctx.Export("topicOutput", confluentcloud.LookupKafkaTopicOutput(ctx, confluentcloud.LookupKafkaTopicOutputArgs{
		KafkaCluster: confluentcloud.GetKafkaTopicKafkaClusterArgs{Id: pulumi.String("lkc-main")},
		Credentials: confluentcloud.GetKafkaTopicCredentialsArgs{
			Key: pulumi.String("KAFKAKEY"), Secret: pulumi.String(secret),
		},
		RestEndpoint: pulumi.String(endpoint),
		TopicName:    pulumi.String("old"),
	}, version).PartitionsCount())
	topic, err := confluentcloud.LookupKafkaTopic(ctx, &confluentcloud.LookupKafkaTopicArgs{
		KafkaCluster: &confluentcloud.GetKafkaTopicKafkaCluster{Id: "lkc-main"},
		Credentials:  &confluentcloud.GetKafkaTopicCredentials{Key: "KAFKAKEY", Secret: secret},
		RestEndpoint: endpoint,
		TopicName:    "old",
	}, version)
	if err != nil {
		return err
	}
	ctx.Export("topic", pulumi.Int(topic.PartitionsCount))
	return nil
}
