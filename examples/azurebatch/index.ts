import * as azurebatch from "@pulumi-bulkhead/azurebatch";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const resourceGroupName = config.require("resourceGroup");
const accountName = config.require("batchAccount");
const identityId = config.require("identityId");

const pool = new azurebatch.Pool("render", {
    resourceGroupName,
    accountName,
    vmSize: "Standard_D2s_v3",
    nodeAgentSkuId: "batch.node.ubuntu 22.04",
    storageImageReference: { publisher: "microsoft-dsvm", offer: "ubuntu-hpc", sku: "2204", version: "latest" },
    fixedScale: { targetDedicatedNodes: config.getNumber("nodes") ?? 1 },
    identity: { type: "UserAssigned", identityIds: [identityId] },
    containerConfiguration: {
        containerImageNames: ["example.azurecr.io/render:1.4", "registry.example.com/encode:2.0"],
        containerRegistries: [
            { registryServer: "example.azurecr.io", userAssignedIdentityId: identityId },
            { registryServer: "registry.example.com", userName: "robot", password: config.requireSecret("registryPassword") },
        ],
    },
});

export const poolName = pool.name;

// Waiting for the id holds the lookup back until the pool exists.
const found = azurebatch.getPoolOutput({ resourceGroupName, accountName, name: pool.id.apply(() => pool.name) });
export const containerType = found.containerConfiguration.type;
