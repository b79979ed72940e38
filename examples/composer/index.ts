import * as composer from "@pulumi-bulkhead/composer";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();

const environment = new composer.Environment("etl", {
    name: "etl",
    config: {
        softwareConfig: { imageVersion: "composer-3-airflow-2", envVariables: { STAGE: pulumi.getStack() } },
    },
});

// If these clash, only this resource fails, and the next `pulumi up` repeats only the install.
new composer.ExtraPackages("analytics", {
    environment: environment.id,
    extraPackages: { "dbt-core": config.get("dbtVersion") ?? "~=1.8", pandas: "[gcp]>=2,<3" },
});

new composer.ExtraPackages("in-house", {
    environment: environment.id,
    extraPackages: { "example-operators": "==4.1.0" },
    extraIndexUrls: [config.requireSecret("indexUrl")],
});

export const airflowUri = environment.config.airflowUri;
