import pulumi
import pulumi_confluentcloud as confluentcloud

config = pulumi.Config()
cluster: str = config.require("cluster")
key: str = config.require("key")
secret: pulumi.Output[str] = config.require_secret("secret")

account = confluentcloud.ServiceAccount("app", display_name="orders-app")
topic = confluentcloud.KafkaTopic(
    "orders",
    kafka_cluster={"id": cluster},
    credentials={"key": key, "secret": secret},
    rest_endpoint=config.require("topicEndpoint"),
    topic_name="orders",
    partitions_count=3,
)
found = confluentcloud.get_service_account_output(id=account.id)
confluentcloud.KafkaAcl(
    "write",
    kafka_cluster={"id": cluster},
    credentials={"key": key, "secret": secret},
    rest_endpoint=config.get("aclEndpoint"),
    resource_type="TOPIC",
    resource_name_=topic.topic_name,
    pattern_type="LITERAL",
    principal=pulumi.Output.concat("User:", account.id),
    host="*",
    operation="WRITE",
    permission="ALLOW",
)

pulumi.export("partitions", topic.partitions_count)
pulumi.export("accountName", found.display_name)
