# Replies of Confluent Cloud's APIs, with the fields and types that the APIs send. All values are made up.
# Keys that begin with "_" hold parts that the replies share.

_stamps: &stamps {created_at: "2026-03-02T09:15:00.25Z", updated_at: "2026-03-02T09:15:04.5Z"}
_metadata: &metadata
  {<<: *stamps, self: "https://api.test/self", resource_name: "crn://confluent.cloud/organization=org-7"}

# Errors. The control plane has one format, and role bindings and Connect have another.
unauthorized: {errors: [{id: e1, status: "401", detail: unknown key, source: {}}]}
forbidden: {errors: [{id: e2, status: "403", code: forbidden_access, detail: not yours, source: {}}]}
not found: {errors: [{id: e3, status: "404", code: resource_not_found, detail: nothing here, source: {}}]}

# Environments.
environment/bare: &bareEnvironment
  api_version: org/v2
  kind: Environment
  id: env-k2m4
  display_name: warehouse
  metadata: {<<: *metadata, resource_name: "crn://confluent.cloud/organization=org-7/environment=env-k2m4"}
environment: {<<: *bareEnvironment, stream_governance_config: {package: ADVANCED}}
environments: &environments
  api_version: org/v2
  kind: EnvironmentList
  metadata: {}
  data: [{<<: *bareEnvironment, id: env-p8q1, display_name: storefront}, *bareEnvironment]
environments/none: {<<: *environments, data: []}
_inEnvironment: &inEnvironment
  {api_version: org/v2, kind: Environment, id: env-k2m4, related: "https://api.test/env", resource_name: "crn://env"}

# Kafka clusters.
cluster: &cluster
  api_version: cmk/v2
  kind: Cluster
  id: lkc-w5r3
  metadata:
    <<: *metadata
    resource_name: crn://confluent.cloud/organization=org-7/environment=env-k2m4/cloud-cluster=lkc-w5r3/kafka=lkc-w5r3
  spec: &clusterSpec
    display_name: stock
    availability: SINGLE_ZONE
    cloud: AZURE
    region: westeurope
    config: {kind: Basic, max_ecku: 3}
    deletion_protection: false
    environment: *inEnvironment
    network: {api_version: networking/v1, kind: Network, id: n-6t0v}
    http_endpoint: https://pkc-stock.test:443
    kafka_bootstrap_endpoint: SASL_SSL://pkc-stock.test:9092
  status: {phase: PROVISIONED}
cluster/provisioning: {<<: *cluster, status: {phase: PROVISIONING}}
clusters/first page: &clusters
  api_version: cmk/v2
  kind: ClusterList
  metadata: {first: "https://api.test/clusters", next: "https://api.test/clusters?page_token=more", total_size: 2}
  data: [{<<: *cluster, id: lkc-b7n9, spec: {<<: *clusterSpec, display_name: returns}}]
clusters/last page: {<<: *clusters, metadata: {first: "https://api.test/clusters", total_size: 2}, data: [*cluster]}

# Schema Registry clusters.
registry: &registry
  api_version: srcm/v3
  kind: Cluster
  id: lsrc-h1j6
  metadata: *metadata
  spec: &registrySpec
    display_name: contracts
    package: ADVANCED
    cloud: AZURE
    region: westeurope
    environment: *inEnvironment
    http_endpoint: https://registry.test
    catalog_http_endpoint: https://catalog.test
    private_http_endpoint: ""
    private_networking_config: {}
  status: {phase: PROVISIONED}
registry/private:
  <<: *registry
  spec: {<<: *registrySpec, private_networking_config: {regional_endpoints: {us-east-1: "https://inside.test"}}}
registries: &registries
  {api_version: srcm/v3, kind: ClusterList, metadata: {first: "https://api.test", total_size: 1}, data: [*registry]}
registries/none: {<<: *registries, metadata: {first: "https://api.test/srcm", total_size: 0}, data: []}

# Accounts and roles.
account: &account
  {api_version: iam/v2, kind: ServiceAccount, id: sa-d3f8, display_name: picker, description: Picks,
   metadata: *metadata}
accounts: {api_version: iam/v2, kind: ServiceAccountList, metadata: {}, data: [*account]}
role binding:
  kind: RoleBinding
  id: rb-Zx41c
  principal: User:sa-d3f8
  role_name: MetricsViewer
  crn_pattern: crn://confluent.cloud/organization=org-7
  metadata: {created_at: "2026-03-02T09:16:00Z", self: "https://api.test/self", resource_name: "crn://binding"}
role binding/gone: {error_code: 40301, message: absent or not yours}

# API keys, by what they open. Only the reply to a create has the secret.
_link: &link {related: "https://api.test/related", resource_name: "crn://related"}
_key: &key {api_version: iam/v2, kind: ApiKey, id: PICKERKEY0000001, metadata: *metadata}
_keySpec: &keySpec
  display_name: scanner
  description: For the scanners
  owner: {<<: *link, api_version: iam/v2, kind: ServiceAccount, id: sa-d3f8}
  secret: ""
_keySpecs:
  - &cloud {<<: *keySpec, resource: {<<: *link, api_version: iam/v2, kind: Cloud, id: cloud}}
  - &kafka {<<: *keySpec, resource: {<<: *link, api_version: cmk/v2, kind: Cluster, id: lkc-w5r3}}
  - &flink
    {<<: *keySpec, resource: {<<: *link, api_version: fcpm/v2, kind: Region, id: azure.westeurope,
     environment: env-k2m4}}
  - &tableflow {<<: *keySpec, resource: {<<: *link, api_version: tableflow/v1, kind: Tableflow, id: tableflow}}
  - &global {<<: *keySpec, resource: {<<: *link, api_version: global/v1, kind: Global, id: global}}
cloud key: {<<: *key, spec: *cloud}
cloud key/new: {<<: *key, spec: {<<: *cloud, secret: told-once}}
kafka key: {<<: *key, spec: *kafka}
kafka key/new: {<<: *key, spec: {<<: *kafka, secret: told-once}}
flink key: {<<: *key, spec: *flink}
flink key/new: {<<: *key, spec: {<<: *flink, secret: told-once}}
tableflow key: {<<: *key, spec: *tableflow}
tableflow key/new: {<<: *key, spec: {<<: *tableflow, secret: told-once}}
global key: {<<: *key, spec: *global}
global key/new: {<<: *key, spec: {<<: *global, secret: told-once}}
global key/gone: {errors: [{id: e4, status: "404", code: api_key_not_found, title: Absent, detail: no such key}]}
tableflow regions:
  {api_version: tableflow/v1, kind: RegionList, metadata: {},
   data: [{kind: Region, id: r-1, cloud: AWS, region: eu-west-1}]}

# Kafka's REST API.
_page: &page {self: "https://pkc-stock.test/list", next: null}
_item: &item {self: "https://pkc-stock.test/item", resource_name: "crn:///kafka=lkc-w5r3"}
topic: &topic
  kind: KafkaTopic
  metadata: *item
  cluster_id: lkc-w5r3
  topic_name: pallets
  is_internal: false
  replication_factor: 3
  partitions_count: 9
  partitions: &related {related: "https://pkc-stock.test/related"}
  configs: *related
  partition_reassignments: *related
topic/new: {<<: *topic, replication_factor: 0, partitions_count: 0} # The counts are not filled in yet.
topics/none: {kind: KafkaTopicList, metadata: *page, data: []}
_setting: &setting
  metadata: *item
  cluster_id: lkc-w5r3
  is_default: false
  is_read_only: false
  is_sensitive: false
  synonyms: [{name: log.retention.ms, value: "604800000", source: DEFAULT_CONFIG}]
_topicSetting: &topicSetting {<<: *setting, kind: KafkaTopicConfig, topic_name: pallets, source: DYNAMIC_TOPIC_CONFIG}
topic settings:
  kind: KafkaTopicConfigList
  metadata: *page
  data:
    - {<<: *topicSetting, name: retention.ms, value: "3600000"}
    - {<<: *topicSetting, name: segment.ms, value: "604800000", source: DEFAULT_CONFIG, is_default: true, synonyms: []}
    - {<<: *topicSetting, name: min.insync.replicas, value: "2", source: STATIC_BROKER_CONFIG}
    - {<<: *topicSetting, name: max.message.bytes, value: "524288"}
    - {<<: *topicSetting, name: confluent.schema.validation.context.name, value: stock}
cluster settings:
  kind: KafkaClusterConfigList
  metadata: *page
  data:
    - <<: *setting
      kind: KafkaClusterConfig
      config_type: BROKER
      source: DYNAMIC_DEFAULT_BROKER_CONFIG
      name: auto.create.topics.enable
      value: "true"
_acl: &acl
  kind: KafkaAcl
  metadata: {self: "https://pkc-stock.test/acl"}
  cluster_id: lkc-w5r3
  resource_type: GROUP
  resource_name: scanners-
  pattern_type: PREFIXED
  principal: User:sa-d3f8
  host: "*"
  operation: DESCRIBE
  permission: DENY
acls: {kind: KafkaAclList, metadata: *page, data: [*acl]}
acls/none: {kind: KafkaAclList, metadata: *page, data: []}
acls/deleted: {data: [*acl]}

# Schema Registry. A schema with no schemaType is Avro.
schema/compatible: {is_compatible: true}
schema/new: {id: 100042}
schema: &schema
  subject: pallets-value
  version: 3
  id: 100042
  schema: '["Crate","Sack"]'
  references: [{name: Crate, subject: crate, version: 1}, {name: Sack, subject: sack, version: 2}]
schemas: [*schema]
schemas/none: []
_rule: &rule
  kind: TRANSFORM
  mode: WRITEREAD
  type: ENCRYPT
  tags: [PRICE]
  params: {encrypt.kek.name: stock}
  onSuccess: NONE,NONE
  onFailure: ERROR,NONE
  disabled: false
schemas/with rules:
  - <<: *schema
    metadata: {tags: {Crate.price: [PRICE]}, properties: {owner: logistics}, sensitive: [owner]}
    ruleSet:
      domainRules: [{<<: *rule, name: hidePrice}]
      migrationRules: [{<<: *rule, name: hideOldPrice}]
      encodingRules: [{<<: *rule, name: hideAll}]
subject config: {compatibilityLevel: FORWARD, compatibilityGroup: major, normalize: true, alias: ""}
subject config/alias: {compatibilityLevel: FORWARD, compatibilityGroup: "", normalize: false, alias: pallets-value}

# Connect. It masks secrets, and adds settings of its own to the user's.
connector/valid:
  name: DatagenSource
  groups: [General]
  error_count: 0
  configs:
    - metadata: {}
      value: {name: name, value: feeder, recommended_values: [], errors: [], visible: true}
      definition:
        {name: name, display_name: Name, type: STRING, required: true, default_value: "", importance: HIGH,
         documentation: "", group: General, width: NONE, dependents: [], order: 1, alias: ""}
managed connector/status: &status
  name: feeder
  type: source
  connector: {state: RUNNING, worker_id: feeder, trace: ""}
  tasks: [{id: 0, state: RUNNING, worker_id: feeder, msg: ""}]
managed connectors:
  feeder: &connector
    id: {id: lcc-g9s2, id_type: ID}
    status: *status
    extensions: {}
    info: &info
      name: feeder
      type: source
      tasks: [{connector: feeder, task: 0}]
      config: &config
        name: feeder
        connector.class: DatagenSource
        kafka.topic: pallets
        output.data.format: AVRO
        quickstart: INVENTORY
        tasks.max: "2"
        kafka.api.key: "********"
        kafka.api.secret: "********"
        cloud.environment: prod
        cloud.provider: azure
        kafka.endpoint: SASL_SSL://pkc-stock.test:9092
        kafka.region: westeurope
        kafka.max.partition.validation.disable: "false"
custom connector/status: &customStatus
  {<<: *status, tasks: [], errors_from_trace: [], validation_errors: [], override_message: ""}
custom connectors:
  feeder:
    <<: *connector
    id: {id: clcc-y4u7, id_type: ID}
    status: *customStatus
    info:
      <<: *info
      config:
        <<: *config
        confluent.connector.type: CUSTOM
        confluent.custom.plugin.id: ccp-e5a0
        connector.class: test.warehouse.Feeder
        kafka.auth.mode: KAFKA_API_KEY
        min.interval: "50"
        max.interval: "75"
connector/offsets applied:
  request:
    id: lcc-g9s2
    name: feeder
    type: PATCH
    requested_at: "2026-03-02T10:00:00Z"
    offsets: [{partition: {kafka_topic: pallets, kafka_partition: "4"}, offset: {kafka_offset: "17"}}]
  status: {phase: APPLIED, message: done}
  previous_offsets: []
  applied_at: "2026-03-02T10:00:30Z"
connector/deleted: {error: null}
connector/gone: {error_code: 404, message: no such connector}
