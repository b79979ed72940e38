name: kyuubi-server
description: Apache Kyuubi with its own, Hadoop's, Spark's and Flink's configuration
runtime: nodejs
config:
  chart:
    type: string
    description: The path of charts/kyuubi in a copy of Apache Kyuubi's source
  namespace:
    type: string
    description: An existing namespace, which holds the Secret kyuubi-tls with the key keystore
    default: default
  wait:
    type: boolean
    description: Whether to wait until Kyuubi's pods are ready
    default: true
