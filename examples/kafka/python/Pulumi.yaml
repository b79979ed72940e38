name: kafka-python
description: A Kafka cluster with a topic, its schema, and an application that may read it
runtime: python
config:
  partitions:
    type: integer
    description: The topic's partitions. Their number can grow but not shrink.
    default: 3
  environmentId:
    type: string
    description: An existing environment that has a Stream Governance package. Without it, the stack makes its own.
    default: ""
