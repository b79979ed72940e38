import { readFileSync } from "node:fs";
import * as confluentcloud from "@pulumi-bulkhead/confluentcloud";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const prefix = `shop-${pulumi.getStack()}`;

const environmentId = config.get("environmentId") || new confluentcloud.Environment("shop", {
    displayName: prefix,
    streamGovernance: { package: "ESSENTIALS" },
}).id;

const cluster = new confluentcloud.KafkaCluster("shop", {
    displayName: prefix,
    environment: { id: environmentId },
    availability: "SINGLE_ZONE",
    cloud: "AWS",
    region: "us-east-2",
    standard: {},
});

// The registry comes with the environment's first cluster. Taking the id from the cluster makes the lookup wait.
const registry = confluentcloud.getSchemaRegistryClusterOutput({
    environment: { id: cluster.environment.id },
});

// Topics, ACLs and schemas are managed with keys of their own cluster, not with the Cloud API key.
const manager = new confluentcloud.ServiceAccount("manager", {
    displayName: `${prefix}-manager`,
    description: "Manages the shop's topics, ACLs and schemas",
});

const admin = new confluentcloud.RoleBinding("manager-admin", {
    principal: pulumi.interpolate`User:${manager.id}`,
    roleName: "EnvironmentAdmin",
    crnPattern: cluster.rbacCrn.apply(crn => crn.split("/cloud-cluster=")[0]), // the cluster's environment
});

function managerCredentials(name: string, target: Pick<confluentcloud.KafkaCluster, "id" | "apiVersion" | "kind">) {
    const key = new confluentcloud.ApiKey(name, {
        displayName: `${prefix}-${name}`,
        owner: { id: manager.id, apiVersion: manager.apiVersion, kind: manager.kind },
        managedResource: {
            id: target.id,
            apiVersion: target.apiVersion,
            kind: target.kind,
            environment: { id: environmentId },
        },
    }, { dependsOn: admin }); // the role must outlive everything that the key manages
    return { key: key.id, secret: key.secret };
}

const kafka = {
    kafkaCluster: { id: cluster.id },
    restEndpoint: cluster.restEndpoint,
    credentials: managerCredentials("kafka-key", cluster),
};

const orders = new confluentcloud.KafkaTopic("orders", {
    ...kafka,
    topicName: "orders",
    partitionsCount: config.requireNumber("partitions"),
    config: { "retention.ms": "86400000" },
});

const app = new confluentcloud.ServiceAccount("app", {
    displayName: `${prefix}-app`,
    description: "Reads orders",
});

new confluentcloud.KafkaAcl("app-reads-orders", {
    ...kafka,
    resourceType: "TOPIC",
    resourceName: orders.topicName,
    patternType: "LITERAL",
    principal: pulumi.interpolate`User:${app.id}`,
    host: "*",
    operation: "READ",
    permission: "ALLOW",
});

const schema = new confluentcloud.Schema("orders-value", {
    schemaRegistryCluster: { id: registry.id },
    restEndpoint: registry.restEndpoint,
    credentials: managerCredentials("registry-key", registry),
    subjectName: pulumi.interpolate`${orders.topicName}-value`,
    format: "AVRO",
    schema: readFileSync("order.avsc", "utf8"),
});

export const bootstrapEndpoint = cluster.bootstrapEndpoint;
export const topic = orders.topicName;
export const schemaVersion = schema.version;
