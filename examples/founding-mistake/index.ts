import * as confluentcloud from "@pulumi-bulkhead/confluentcloud";
import * as pulumi from "@pulumi/pulumi";

interface KafkaArgs {
    /** The name of an existing service account. */
    serviceAccount: pulumi.Input<string>;
    cku: pulumi.Input<number>;
    /** The id of an existing environment. Without it, the cluster gets a new one. */
    environmentId?: pulumi.Input<string>;
}

/** A dedicated cluster whose consumer groups a service account may use. */
class Kafka extends pulumi.ComponentResource {
    readonly bootstrapEndpoint: pulumi.Output<string>;

    constructor(name: string, args: KafkaArgs, opts?: pulumi.ComponentResourceOptions) {
        super("shop:index:Kafka", name, args, opts);

        // An explicit provider inherits none of the stack's settings. Its Cloud API key comes from the environment.
        const provider = new confluentcloud.Provider(name, { endpoint: confluentcloud.config.endpoint }, { parent: this });
        const child = { parent: this, provider };

        const environmentId = args.environmentId || new confluentcloud.Environment(name, {}, child).id;
        const cluster = new confluentcloud.KafkaCluster(name, {
            environment: { id: environmentId },
            availability: "SINGLE_ZONE",
            cloud: "AWS",
            region: "us-east-2",
            dedicated: { cku: args.cku },
        }, child);

        const account = confluentcloud.getServiceAccountOutput({ displayName: args.serviceAccount }, child);
        const key = new confluentcloud.ApiKey(name, {
            owner: { id: account.id, apiVersion: account.apiVersion, kind: account.kind },
            managedResource: {
                id: cluster.id,
                apiVersion: cluster.apiVersion,
                kind: cluster.kind,
                environment: { id: environmentId },
            },
        }, child);

        new confluentcloud.KafkaAcl(name, {
            kafkaCluster: { id: cluster.id },
            // The mistake is that the next two lines are missing. Uncomment them to correct it.
            // restEndpoint: cluster.restEndpoint,
            // credentials: { key: key.id, secret: key.secret },
            resourceType: "GROUP",
            resourceName: `${name}-`,
            patternType: "PREFIXED",
            principal: pulumi.interpolate`User:${account.id}`,
            host: "*",
            operation: "READ",
            permission: "ALLOW",
        }, child);

        this.bootstrapEndpoint = cluster.bootstrapEndpoint;
        this.registerOutputs({ bootstrapEndpoint: this.bootstrapEndpoint });
    }
}

const config = new pulumi.Config();
const kafka = new Kafka("orders", {
    serviceAccount: config.require("serviceAccount"),
    cku: config.requireNumber("cku"),
    environmentId: config.get("environmentId"),
});

export const bootstrapEndpoint = kafka.bootstrapEndpoint;
