"""Lookups in their plain and output forms, with plain credentials, on the SDK that Pulumi publishes."""

import os

import pulumi
import pulumi_confluentcloud as confluentcloud

topic = {
    "kafka_cluster": {"id": "lkc-main"},
    "rest_endpoint": os.environ["SANDBOX_URL"],
    "credentials": {"key": "KAFKAKEY", "secret": os.environ["KAFKA_SECRET"]},
    "topic_name": "old",
}
cluster = {"id": "lkc-old", "environment": {"id": "env-main"}}

for name, args, outputs in [
    ("get_kafka_topic", topic, ["id", "partitions_count", "config"]),
    ("get_kafka_cluster", cluster, ["display_name", "rest_endpoint", "basics", "standards", "environment"]),
    ("get_service_account", {"display_name": "old"}, ["id", "description"]),
]:
    for form in [name, name + "_output"]:
        result = getattr(confluentcloud, form)(**args)
        pulumi.export(form, {output: getattr(result, output) for output in outputs})
