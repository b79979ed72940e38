# Rules laid over Confluent's provider. docs/patch-files.md describes the format.

provider:
  variables:
    cloud_api_key: CONFLUENT_CLOUD_API_KEY
    cloud_api_secret: CONFLUENT_CLOUD_API_SECRET
    kafka_api_key: KAFKA_API_KEY
    kafka_api_secret: KAFKA_API_SECRET
    kafka_rest_endpoint: KAFKA_REST_ENDPOINT
    kafka_id: KAFKA_ID
    schema_registry_api_key: SCHEMA_REGISTRY_API_KEY
    schema_registry_api_secret: SCHEMA_REGISTRY_API_SECRET
    schema_registry_rest_endpoint: SCHEMA_REGISTRY_REST_ENDPOINT
    schema_registry_id: SCHEMA_REGISTRY_ID
    catalog_rest_endpoint: CATALOG_REST_ENDPOINT
    flink_api_key: FLINK_API_KEY
    flink_api_secret: FLINK_API_SECRET
    flink_rest_endpoint: FLINK_REST_ENDPOINT
    flink_compute_pool_id: FLINK_COMPUTE_POOL_ID
    flink_principal_id: FLINK_PRINCIPAL_ID
    organization_id: CONFLUENT_ORGANIZATION_ID
    environment_id: CONFLUENT_ENVIRONMENT_ID
    tableflow_api_key: TABLEFLOW_API_KEY
    tableflow_api_secret: TABLEFLOW_API_SECRET
    max_retries: TF_PROVIDER_CONFLUENT_MAX_RETRIES
  other_variables: [API_KEY_SECRET]
  urls: [endpoint, kafka_rest_endpoint, schema_registry_rest_endpoint, catalog_rest_endpoint, flink_rest_endpoint]
  groups:
    cloud:
      title: Cloud API key
      members: [cloud_api_key, cloud_api_secret]
      warning: true
    kafka:
      title: Kafka
      members: [kafka_api_key, kafka_api_secret, kafka_rest_endpoint]
      with:
        oauth: [kafka_id, kafka_rest_endpoint]
    registry:
      title: Schema Registry
      members:
        - schema_registry_api_key
        - schema_registry_api_secret
        - schema_registry_id
        - schema_registry_rest_endpoint|catalog_rest_endpoint
      with:
        oauth: [schema_registry_id, schema_registry_rest_endpoint|catalog_rest_endpoint]
    flink:
      title: Flink
      members:
        - flink_api_key
        - flink_api_secret
        - flink_rest_endpoint
        - organization_id
        - environment_id
        - flink_compute_pool_id
        - flink_principal_id
      with:
        oauth: [flink_rest_endpoint, organization_id, environment_id, flink_compute_pool_id, flink_principal_id]
    tableflow:
      title: Tableflow
      members: [tableflow_api_key, tableflow_api_secret]

urls: [rest_endpoint]

anchors:
  - &unauthorized error.matches(r'\b401\b')

needs:
  cloud_key:
    what: a Cloud API key
    group: cloud
    waived_by: oauth
    secret: true
    warning: true # The calls go out unsigned, which a proxy given as the endpoint may accept.
    values:
      - settings: [cloud_api_key]
      - settings: [cloud_api_secret]
    rejected:
      when: *unauthorized
      help: use a key that is not tied to one cluster, and check that it has not been deleted
  kafka_url:
    what: the cluster's REST endpoint
    attribute: rest_endpoint
    group: kafka
    route: true
    values:
      - {attribute: rest_endpoint, settings: [kafka_rest_endpoint], import: [IMPORT_KAFKA_REST_ENDPOINT]}
  kafka_id:
    what: the cluster's id
    attribute: kafka_cluster
    stored: id.split('/')[0]
    values:
      - {attribute: kafka_cluster.id, settings: [kafka_id]}
  kafka_key:
    what: a Kafka API key of the cluster
    attribute: credentials
    group: kafka
    waived_by: oauth
    secret: true
    route: true
    values:
      - {attribute: credentials.key, settings: [kafka_api_key], import: [IMPORT_KAFKA_API_KEY]}
      - {attribute: credentials.secret, settings: [kafka_api_secret], import: [IMPORT_KAFKA_API_SECRET]}
    rejected:
      when: *unauthorized
      help: use a key made for this cluster; a Cloud API key or a key of another cluster does not work here
  registry_url:
    what: the registry's REST endpoint
    attribute: rest_endpoint
    group: registry
    route: true
    values:
      - attribute: rest_endpoint
        settings: [schema_registry_rest_endpoint]
        import: [IMPORT_SCHEMA_REGISTRY_REST_ENDPOINT]
  registry_id:
    what: the registry's id
    attribute: schema_registry_cluster
    group: registry
    stored: id.split('/')[0]
    values:
      - {attribute: schema_registry_cluster.id, settings: [schema_registry_id]}
  registry_key:
    what: a Schema Registry API key
    attribute: credentials
    group: registry
    waived_by: oauth
    secret: true
    route: true
    values:
      - {attribute: credentials.key, settings: [schema_registry_api_key], import: [IMPORT_SCHEMA_REGISTRY_API_KEY]}
      - attribute: credentials.secret
        settings: [schema_registry_api_secret]
        import: [IMPORT_SCHEMA_REGISTRY_API_SECRET]
    rejected:
      when: *unauthorized
      help: use a key made for this registry; a Cloud or Kafka API key does not work here

defaults:
  needs: [cloud_key]
  isolated: true # Confluent's provider takes no lock within its process.

resources:
  confluent_kafka_topic:
    needs: &kafka [kafka_url, kafka_id, kafka_key]
    id: need.kafka_id + '/' + self.topic_name
  confluent_kafka_acl:
    needs: *kafka
    id: >-
      need.kafka_id + '/' + self.resource_type + '#' + self.resource_name + '#' + self.pattern_type + '#' +
      self.principal + '#' + self.host + '#' + self.operation + '#' + self.permission
  confluent_kafka_cluster_config:
    needs: *kafka
  confluent_schema:
    needs: &registry [registry_url, registry_id, registry_key]
    unchanged:
      schema: sameJSON(self.schema, prior.schema)
  confluent_subject_config:
    needs: *registry
    id: need.registry_id + '/' + self.subject_name

data_sources:
  confluent_kafka_topic:
    needs: *kafka
