import * as confluentcloud from "@pulumi/confluentcloud";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const kafkaCluster = { id: config.require("cluster") };
const credentials = { key: config.require("key"), secret: config.requireSecret("secret") };

const account = new confluentcloud.ServiceAccount("app", { displayName: "orders-app" });
const topic = new confluentcloud.KafkaTopic("orders", {
    kafkaCluster,
    credentials,
    restEndpoint: config.require("topicEndpoint"),
    topicName: "orders",
    partitionsCount: 3,
});
const found = confluentcloud.getServiceAccountOutput({ id: account.id });
new confluentcloud.KafkaAcl("write", {
    kafkaCluster,
    credentials,
    restEndpoint: config.get("aclEndpoint"),
    resourceType: "TOPIC",
    resourceName: topic.topicName,
    patternType: "LITERAL",
    principal: pulumi.interpolate`User:${account.id}`,
    host: "*",
    operation: "WRITE",
    permission: "ALLOW",
});

export const partitions = topic.partitionsCount;
export const accountName = found.displayName;
