"""A Kafka cluster with a topic, its schema, and an application that may read it."""

from pathlib import Path

import bulkhead_confluentcloud as confluentcloud
import pulumi

config = pulumi.Config()
prefix = f"shop-{pulumi.get_stack()}"

environment_id: pulumi.Input[str] = (
    config.get("environmentId")
    or confluentcloud.Environment(
        "shop", display_name=prefix, stream_governance={"package": "ESSENTIALS"}
    ).id
)

cluster = confluentcloud.KafkaCluster(
    "shop",
    display_name=prefix,
    environment={"id": environment_id},
    availability="SINGLE_ZONE",
    cloud="AWS",
    region="us-east-2",
    standard={},
)

# The registry comes with the environment's first cluster. Taking the id from
# the cluster makes the lookup wait.
registry = confluentcloud.get_schema_registry_cluster_output(
    environment=cluster.environment.apply(
        lambda env: confluentcloud.GetSchemaRegistryClusterEnvironmentArgs(id=env.id)
    )
)

# Topics, ACLs and schemas are managed with keys of their own cluster, not with
# the Cloud API key.
manager = confluentcloud.ServiceAccount(
    "manager",
    display_name=f"{prefix}-manager",
    description="Manages the shop's topics, ACLs and schemas",
)

admin = confluentcloud.RoleBinding(
    "manager-admin",
    principal=pulumi.Output.concat("User:", manager.id),
    role_name="EnvironmentAdmin",
    # The cluster's environment.
    crn_pattern=cluster.rbac_crn.apply(lambda crn: crn.split("/cloud-cluster=")[0]),
)


def manager_key(
    name: str,
    target: confluentcloud.KafkaCluster
    | pulumi.Output[confluentcloud.GetSchemaRegistryClusterResult],
) -> confluentcloud.ApiKey:
    return confluentcloud.ApiKey(
        name,
        display_name=f"{prefix}-{name}",
        owner={
            "id": manager.id,
            "api_version": manager.api_version,
            "kind": manager.kind,
        },
        managed_resource={
            "id": target.id,
            "api_version": target.api_version,
            "kind": target.kind,
            "environment": {"id": environment_id},
        },
        # The role must outlive everything that the key manages.
        opts=pulumi.ResourceOptions(depends_on=[admin]),
    )


kafka_key = manager_key("kafka-key", cluster)
registry_key = manager_key("registry-key", registry)

orders = confluentcloud.KafkaTopic(
    "orders",
    kafka_cluster={"id": cluster.id},
    rest_endpoint=cluster.rest_endpoint,
    credentials={"key": kafka_key.id, "secret": kafka_key.secret},
    topic_name="orders",
    partitions_count=config.require_int("partitions"),
    config={"retention.ms": "86400000"},
)

app = confluentcloud.ServiceAccount(
    "app", display_name=f"{prefix}-app", description="Reads orders"
)

confluentcloud.KafkaAcl(
    "app-reads-orders",
    kafka_cluster={"id": cluster.id},
    rest_endpoint=cluster.rest_endpoint,
    credentials={"key": kafka_key.id, "secret": kafka_key.secret},
    resource_type="TOPIC",
    resource_name_=orders.topic_name,
    pattern_type="LITERAL",
    principal=pulumi.Output.concat("User:", app.id),
    host="*",
    operation="READ",
    permission="ALLOW",
)

schema = confluentcloud.Schema(
    "orders-value",
    schema_registry_cluster={"id": registry.id},
    rest_endpoint=registry.rest_endpoint,
    credentials={"key": registry_key.id, "secret": registry_key.secret},
    subject_name=pulumi.Output.concat(orders.topic_name, "-value"),
    format="AVRO",
    schema=Path("order.avsc").read_text(encoding="utf-8"),
)

pulumi.export("bootstrapEndpoint", cluster.bootstrap_endpoint)
pulumi.export("topic", orders.topic_name)
pulumi.export("schemaVersion", schema.version)
