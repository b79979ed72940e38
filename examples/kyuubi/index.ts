import * as kyuubi from "@pulumi-bulkhead/kyuubi";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();

const model: kyuubi.GetValuesArgs = {
    kyuubiConf: {
        files: {
            // Kyuubi fills in {{USER}} itself, so it must get there as it is.
            "kyuubi-defaults.conf": "kyuubi.engine.share.level=USER\nspark.kubernetes.namespace=spark-{{USER}}\n",
        },
        filesFrom: [{ secret: { name: "kyuubi-tls", items: [{ key: "keystore", path: "certs/keystore.jks" }] } }],
    },
    hadoopConf: {
        filesFrom: [{ configMap: { name: "hadoop-site", optional: true } }],
        restartOnChange: false,
    },
    sparkConf: { folders: ["conf/spark"] },
    flinkConf: { files: { "config.yaml": "execution.target: kubernetes-application\n" } },
    values: { replicaCount: 1, env: [{ name: "TZ", value: "UTC" }] },
};

const release = new kyuubi.Release("kyuubi", {
    name: "kyuubi",
    namespace: config.require("namespace"),
    chart: config.require("chart"),
    wait: config.requireBoolean("wait"),
    ...model,
});

export const revision: pulumi.Output<number> = release.revision;

// The same model as plain Helm values, for Argo CD or Flux.
export const values: pulumi.Output<string> = kyuubi.getValuesOutput(model).yaml;
