// Apache Kyuubi on Kubernetes, with one model for the configuration of Kyuubi, Hadoop, Spark, Flink and Trino.
package kyuubi
