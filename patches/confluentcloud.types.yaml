# The settings, resources and data sources of Confluent's provider at the pinned version, with descriptions of our own.
# `make sdks` makes the embedded schema and the SDKs from this file and confluentcloud.schema.yaml.
# Keys are Terraform's names; descriptions are for Pulumi's users. docs/adding-a-package.md describes the format.

shared:
  api_version: &api_version computed string. API group and version of this object, as an API key's `owner` or
    `managedResource` needs it.
  catalog_rest_endpoint: &catalog_rest_endpoint optional string. REST endpoint of the Stream Catalog. Not needed if the
    provider has one.
  cloud: &cloud >-
    required string. Cloud to run in: `AWS`, `AZURE` or `GCP`.
  compute_pool: &compute_pool
    is: optional block. The compute pool to work in. Not needed if the provider names one.
    id: required string
  documentation_link: &documentation_link optional string. URL of a page that tells how to use it.
  entity_name: &entity_name required string. Full name of the entry in the catalog. That of a topic is `<registry
    id>:<cluster id>:<topic>`.
  entity_type: &entity_type required string. What the entry is, such as `kafka_topic` or `sr_schema`.
  environment: &environment
    is: required block. The environment that this belongs to.
    id: required string. Id of the environment, such as `env-abc123`.
  flink_credentials: &flink_credentials
    is: optional block. API key of the Flink region; a Cloud API key does not work here. Not needed if the provider has
      one.
    key: required secret string. Id of the API key.
    secret: required secret string. Secret of the API key.
  flink_environment: &flink_environment
    is: optional block. The environment that this belongs to. Not needed if the provider names one.
    id: required string. Id of the environment, such as `env-abc123`.
  flink_rest_endpoint: &flink_rest_endpoint optional string. REST endpoint of the Flink region. Not needed if the
    provider has one.
  id_or_name: &id_or_name optional computed string. Id of the one to find. Give this or `displayName`.
  kafka_cluster: &kafka_cluster
    is: optional block. The Kafka cluster that this belongs to. Not needed if the provider names one.
    id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
  kafka_credentials: &kafka_credentials
    is: optional block. API key of the Kafka cluster; a Cloud API key does not work here. Not needed if the provider has
      one.
    key: required secret string. Id of the API key.
    secret: required secret string. Secret of the API key.
  kafka_rest_endpoint: &kafka_rest_endpoint optional string. REST endpoint of the Kafka cluster. Not needed if the
    provider has one.
  kind: &kind computed string. Kind of this object, as an API key's `owner` or `managedResource` needs it.
  name_or_id: &name_or_id optional computed string. Exact name of the one to find. Give this or `id`.
  optional_display_name: &optional_display_name optional computed string. Name to show for it in Confluent Cloud.
  organization: &organization
    is: optional block. The organization that this belongs to. Not needed if the provider names one.
    id: required string
  principal: &principal
    is: optional block. The service account or user to act as. Not needed if the provider names one.
    id: required string
  region: &region required string. Region of that cloud, such as `us-east-2`.
  registry_credentials: &registry_credentials
    is: optional block. API key of the Schema Registry; a Cloud API key does not work here. Not needed if the provider
      has one.
    key: required secret string. Id of the API key.
    secret: required secret string. Secret of the API key.
  registry_rest_endpoint: &registry_rest_endpoint optional string. REST endpoint of the Schema Registry. Not needed if
    the provider has one.
  required_display_name: &required_display_name required string. Name to show for it in Confluent Cloud.
  result_only: &result_only optional computed string. Plays no part in the search. Leave it out, and read it as an
    output.
  schema_registry_cluster: &schema_registry_cluster
    is: optional block. The Schema Registry that this belongs to. Not needed if the provider names one.
    id: required string. Id of the Schema Registry.
  searched_environment: &searched_environment
    is: required block. The environment to look in.
    id: required string. Id of the environment, such as `env-abc123`.
  tableflow_credentials: &tableflow_credentials
    is: optional block. A Tableflow API key; a Cloud API key does not work here. Not needed if the provider has one.
    key: required secret string. Id of the API key.
    secret: required secret string. Secret of the API key.
  topic_cluster: &topic_cluster
    is: required block. The Kafka cluster that has the topic.
    id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
  zones: &zones computed list(string). Availability zones that the cluster runs in.

settings:
  catalog_rest_endpoint: optional string. REST endpoint of the Stream Catalog, for tags and business metadata. Defaults
    to the environment variable `CATALOG_REST_ENDPOINT`.
  cloud_api_key: optional secret string. Cloud API key, which manages environments, clusters, accounts, keys and
    connectors. Defaults to the environment variable `CONFLUENT_CLOUD_API_KEY`.
  cloud_api_secret: optional secret string. Secret of `cloudApiKey`. Defaults to the environment variable
    `CONFLUENT_CLOUD_API_SECRET`.
  endpoint: optional string. Base URL of the Confluent Cloud API, or of a sandbox.
  environment_id: optional string. Environment of Flink resources. Defaults to the environment variable
    `CONFLUENT_ENVIRONMENT_ID`.
  flink_api_key: optional secret string. API key of the Flink region. Defaults to the environment variable
    `FLINK_API_KEY`.
  flink_api_secret: optional secret string. Secret of `flinkApiKey`. Defaults to the environment variable
    `FLINK_API_SECRET`.
  flink_compute_pool_id: optional string. Compute pool that runs Flink statements. Defaults to the environment variable
    `FLINK_COMPUTE_POOL_ID`.
  flink_principal_id: optional string. Account that Flink statements run as. Defaults to the environment variable
    `FLINK_PRINCIPAL_ID`.
  flink_rest_endpoint: optional string. REST endpoint of the Flink region. Defaults to the environment variable
    `FLINK_REST_ENDPOINT`.
  kafka_api_key: optional secret string. API key of the Kafka cluster at `kafkaRestEndpoint`. Defaults to the
    environment variable `KAFKA_API_KEY`.
  kafka_api_secret: optional secret string. Secret of `kafkaApiKey`. Defaults to the environment variable
    `KAFKA_API_SECRET`.
  kafka_id: optional string. Id of the Kafka cluster that all topics, ACLs and cluster settings belong to. Defaults to
    the environment variable `KAFKA_ID`.
  kafka_rest_endpoint: optional string. REST endpoint of that Kafka cluster. Set it with `kafkaApiKey` and
    `kafkaApiSecret`; the three override a resource's own. Defaults to the environment variable `KAFKA_REST_ENDPOINT`.
  max_retries: optional number. How often a failed call is retried with pauses of a second or more. At least 4. Defaults
    to the environment variable `TF_PROVIDER_CONFLUENT_MAX_RETRIES`, or to 4.
  oauth:
    is: optional block. Signs in through an identity provider instead of with API keys. Needs Confluent's provider
      binary.
    oauth_external_access_token: optional secret string. A token that the identity provider has already issued.
    oauth_external_client_id: optional string. Client id to present at `oauthExternalTokenUrl`.
    oauth_external_client_secret: optional secret string. Secret of `oauthExternalClientId`.
    oauth_external_token_scope: optional string. Scope to ask the identity provider for.
    oauth_external_token_url: optional string. Token URL of the identity provider. Set this or
      `oauthExternalAccessToken`.
    oauth_identity_pool_id: required string. Identity pool that the external identity maps to.
    oauth_sts_token_expired_in_seconds: optional string. Lifetime to ask for when that token is exchanged for
      Confluent's, in seconds.
  organization_id: optional string. Organization of Flink resources. The seven Flink settings are set together. Defaults
    to the environment variable `CONFLUENT_ORGANIZATION_ID`.
  schema_registry_api_key: optional secret string. API key of that Schema Registry. Defaults to the environment variable
    `SCHEMA_REGISTRY_API_KEY`.
  schema_registry_api_secret: optional secret string. Secret of `schemaRegistryApiKey`. Defaults to the environment
    variable `SCHEMA_REGISTRY_API_SECRET`.
  schema_registry_id: optional string. Id of the Schema Registry that all schemas and subjects belong to. Set it with
    the registry's endpoint, key and secret; the four override a resource's own. Defaults to the environment variable
    `SCHEMA_REGISTRY_ID`.
  schema_registry_rest_endpoint: optional string. REST endpoint of that Schema Registry. Defaults to the environment
    variable `SCHEMA_REGISTRY_REST_ENDPOINT`.
  tableflow_api_key: optional secret string. API key for Tableflow resources. Defaults to the environment variable
    `TABLEFLOW_API_KEY`.
  tableflow_api_secret: optional secret string. Secret of `tableflowApiKey`. Defaults to the environment variable
    `TABLEFLOW_API_SECRET`.

resources:
  confluent_access_point:
    is: One private connection through a `Gateway`, into Confluent Cloud or out of it. Set exactly one of the inputs
      that name a cloud.
    aws_egress_private_link_endpoint:
      is: optional block. Lets Confluent Cloud call a PrivateLink service of yours on AWS.
      enable_high_availability: optional bool
      vpc_endpoint_dns_name: computed string
      vpc_endpoint_id: computed string
      vpc_endpoint_service_name: required string
    aws_ingress_private_link_endpoint:
      is: optional block. Lets a VPC endpoint of yours on AWS reach Confluent Cloud.
      dns_domain: computed string
      vpc_endpoint_id: required string
      vpc_endpoint_service_name: computed string
    aws_private_network_interface:
      is: optional block. Carries traffic over network interfaces that you made in your own AWS account.
      account: required string
      network_interfaces: required list(string)
      routes: optional list(string)
    azure_egress_private_link_endpoint:
      is: optional block. Lets Confluent Cloud call a Private Link service of yours on Azure.
      private_endpoint_custom_dns_config_domains: computed list(string)
      private_endpoint_domain: computed string
      private_endpoint_ip_address: computed string
      private_endpoint_resource_id: computed string
      private_link_service_resource_id: required string
      private_link_subresource_name: optional string
    azure_ingress_private_link_endpoint:
      is: optional block. Lets a private endpoint of yours on Azure reach Confluent Cloud.
      dns_domain: computed string
      private_endpoint_resource_id: required string
      private_link_service_alias: computed string
      private_link_service_resource_id: computed string
    display_name: *optional_display_name
    environment: *environment
    gateway:
      is: required block. The gateway that the traffic passes. Its cloud and direction must be the access point's.
      id: required string
    gcp_egress_private_service_connect_endpoint:
      is: optional block. Lets Confluent Cloud call a Private Service Connect target on Google Cloud.
      private_service_connect_endpoint_connection_id: computed string
      private_service_connect_endpoint_ip_address: computed string
      private_service_connect_endpoint_name: computed string
      private_service_connect_endpoint_target: required string
    gcp_ingress_private_service_connect_endpoint:
      is: optional block. Lets a Private Service Connect endpoint of yours reach Confluent Cloud.
      dns_domain: computed string
      private_service_connect_connection_id: required string
      private_service_connect_service_attachment: computed string

  confluent_api_key:
    is: An API key and its secret. The resource's id is the key. Without `managedResource` it is a Cloud API key.
    description: optional string. What the key is for.
    disable_wait_for_ready: optional bool. Finishes without waiting until the new key works.
    display_name: optional string. Name of the key.
    managed_resource:
      is: optional block. What the key gives access to, such as a Kafka cluster or a Schema Registry.
      api_version: required string. API version of the resource, such as `cmk/v2` for Kafka or `srcm/v3` for Schema
        Registry.
      environment:
        is: optional blocks. The environment of the resource. A Kafka key needs it to wait until it works.
        id: required string. Id of the environment.
      id: required string. Id of the cluster or Flink region, or else `tableflow` or `global`.
      kind: required string. `Cluster`, `Region`, `Tableflow` or `Global`.
    owner:
      is: required block. The account whose rights the key has.
      api_version: >-
        required string. API version of the owner: `iam/v2`.
      id: required string. Id of the service account or user.
      kind: required string. `ServiceAccount` or `User`.
    secret: computed secret string. Secret of the key. The API tells it only once, so the state holds the only copy.

  confluent_business_metadata:
    is: Defines a group of named values in the Stream Catalog. A `BusinessMetadataBinding` fills them in for one topic
      or schema.
    attribute_definition:
      is: optional blocks. The values that a binding can fill in.
      default_value: optional computed string
      description: optional computed string
      is_optional: optional computed bool
      name: required string
      options: optional computed map(string)
      type: optional computed string
    credentials: *registry_credentials
    description: optional string. What the values record.
    name: >-
      required string. Name that bindings refer to: a letter, then letters, digits, spaces and `_`.
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    version: computed number

  confluent_business_metadata_binding:
    is: Fills in the values of a `BusinessMetadata` for one entry of the Stream Catalog.
    attributes: optional computed map(string). The values, by the names in the definition.
    business_metadata_name: required string. Which definition is filled in.
    credentials: *registry_credentials
    entity_name: *entity_name
    entity_type: *entity_type
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster

  confluent_byok_key:
    is: Registers a key in your own cloud account, so that a Kafka cluster can encrypt its storage with it. Set exactly
      one of `aws`, `azure` and `gcp`.
    aws:
      is: optional block. Where the key is in AWS KMS.
      key_arn: required string
      roles: computed list(string)
    azure:
      is: optional block. Where the key is in Azure Key Vault.
      application_id: computed string
      key_identifier: required string
      key_vault_id: required string
      tenant_id: required string
    gcp:
      is: optional block. Where the key is in Google Cloud KMS.
      key_id: required string
      security_group: computed string

  confluent_catalog_entity_attributes:
    is: Sets built-in attributes on something that the Stream Catalog already lists. Deleting this resource blanks them.
    attributes: optional map(string). What to set, such as `owner` or `description`.
    credentials: *registry_credentials
    entity_name: *entity_name
    entity_type: *entity_type
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster

  confluent_catalog_integration:
    is: Publishes a cluster's Tableflow tables in a catalog outside Confluent Cloud. Set exactly one of `awsGlue`,
      `snowflake` and `unity`.
    aws_glue:
      is: optional block. Publishes to AWS Glue, with the rights of a `ProviderIntegration`.
      custom_database: optional string
      provider_integration_id: required string
    credentials: *tableflow_credentials
    display_name: *required_display_name
    environment: *environment
    kafka_cluster:
      is: required block. The Kafka cluster whose tables are published.
      id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
    snowflake:
      is: optional block. Publishes to Snowflake Open Catalog.
      allowed_scope: required string
      client_id: required secret string
      client_secret: required secret string
      custom_namespace: optional string
      endpoint: required string
      warehouse: required string
    suspended: computed bool
    unity:
      is: optional block. Publishes to Databricks Unity Catalog.
      catalog_name: required string
      client_id: required secret string
      client_secret: required secret string
      custom_schema: optional string
      workspace_endpoint: required string

  confluent_certificate_authority:
    is: An issuer whose client certificates Confluent Cloud trusts for mutual TLS.
    certificate_chain: required secret string. The issuer's certificates, as PEM text.
    certificate_chain_filename: required string. File name to show for `certificateChain`. No file is read.
    crl_chain: optional secret string. Revocation lists as PEM text, for an issuer that serves none at a URL.
    crl_source: computed string
    crl_updated_at: computed string
    crl_url: optional computed string. Where Confluent Cloud fetches the list of revoked certificates.
    description: required string. A note on what it is for.
    display_name: *required_display_name
    expiration_dates: computed list(string)
    fingerprints: computed list(string)
    require_crl_on_client_certificate: optional bool. Makes the revocation check a condition of signing in. Off by
      default.
    serial_numbers: computed list(string)

  confluent_certificate_pool:
    is: Treats the client certificates that pass a filter as one principal, which can be given roles.
    certificate_authority:
      is: required block. The issuer of those certificates.
      id: required string
    description: required string. A note on what it is for.
    display_name: *required_display_name
    external_identifier: required string. Which part of a certificate, such as `CN`, tells clients apart in audit logs.
    filter: required string. CEL condition that a certificate must meet.

  confluent_cluster_link:
    is: Connects two Kafka clusters, so that a `KafkaMirrorTopic` on one can copy a topic of the other.
    cluster_link_id: computed string
    config: optional computed map(string). Settings such as `consumer.offset.sync.enable`. Once set, a key can be
      changed but not removed.
    connection_mode: optional string. `OUTBOUND`, the default, if this end opens the connection; `INBOUND` if it waits
      for the other.
    destination_kafka_cluster:
      is: optional block. The cluster that receives the copies, for a one-way link.
      bootstrap_endpoint: optional string
      credentials:
        is: optional block
        key: required secret string. Id of the API key.
        secret: required secret string. Secret of the API key.
      id: required string
      rest_endpoint: optional string
    link_mode: >-
      optional string. Which end this is: `DESTINATION`, the default, `SOURCE`, or `BIDIRECTIONAL` for copies both ways.
    link_name: required string. Name that mirror topics refer to. Both ends of a link need the same one.
    local_kafka_cluster:
      is: optional block. The cluster that holds this end of a `BIDIRECTIONAL` link.
      bootstrap_endpoint: optional string
      credentials:
        is: optional block
        key: required secret string. Id of the API key.
        secret: required secret string. Secret of the API key.
      id: required string
      rest_endpoint: optional string
    remote_kafka_cluster:
      is: optional block. The cluster at the far end of a `BIDIRECTIONAL` link.
      bootstrap_endpoint: optional string
      credentials:
        is: optional block
        key: required secret string. Id of the API key.
        secret: required secret string. Secret of the API key.
      id: required string
      rest_endpoint: optional string
    source_kafka_cluster:
      is: optional block. The cluster that is copied from, for a one-way link.
      bootstrap_endpoint: optional string
      credentials:
        is: optional block
        key: required secret string. Id of the API key.
        secret: required secret string. Secret of the API key.
      id: required string
      rest_endpoint: optional string

  confluent_connect_artifact:
    is: Uploads code of your own, such as message transforms, for managed connectors to load.
    artifact_file: optional string. Path of the local `.jar` or `.zip` file to upload.
    cloud: >-
      required string. Cloud of the connectors that will load it: `AWS`, `AZURE` or `GCP`.
    content_format: required string. `JAR` or `ZIP`, to match the file.
    description: optional string. A note on what it is for.
    display_name: *required_display_name
    environment: *environment
    status: computed string

  confluent_connector:
    is: A connector that Confluent Cloud runs, moving data between a Kafka cluster and another system.
    config_nonsensitive: required map(string). Settings that are not secret. They include `name`, which cannot change,
      and `connector.class`.
    config_sensitive: optional computed secret map(string). Settings that are secret, such as `kafka.api.secret`. The
      API never shows them, so changes made elsewhere go unnoticed.
    environment: *environment
    kafka_cluster:
      is: required block. The Kafka cluster that the connector reads or writes.
      id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
    offsets:
      is: optional blocks. Positions to start from, or to move to. Removing them all resets the connector's offsets.
      offset: required map(string). The position, such as `kafka_offset`.
      partition: required map(string). What the position is in, such as `kafka_topic` and `kafka_partition`.
    status: optional computed string. Set it to `RUNNING` or `PAUSED`. As an output it can also be `PROVISIONING`,
      `DEGRADED` or `FAILED`.

  confluent_custom_connector_plugin:
    is: Uploads a Kafka Connect plugin of your own for the whole organization. A `Connector` names it in
      `confluent.custom.plugin.id`.
    cloud: >-
      optional computed string. Cloud to run in: `AWS`, `AZURE` or `GCP`.
    connector_class: required string. Full name of the Java class that implements the connector.
    connector_type: required string. `SOURCE` if it writes to Kafka, `SINK` if it reads from it.
    description: optional string. A note on what it is for.
    display_name: *required_display_name
    documentation_link: *documentation_link
    filename: required string. Path of the local `.jar` or `.zip` file to upload.
    sensitive_config_properties: optional list(string). Which of the connector's settings Confluent Cloud should hide.

  confluent_custom_connector_plugin_version:
    is: Uploads one release of a `Plugin`.
    api_version: computed string
    cloud: *cloud
    connector_class:
      is: required blocks. The connectors in the file, each with its Java class and its direction.
      connector_class_name: required string
      connector_type: required string
    documentation_link: *documentation_link
    environment: *environment
    filename: required string. Path of the local `.jar` or `.zip` file to upload.
    kind: computed string
    plugin_id: required string. Id of the `Plugin` that this is a release of.
    sensitive_config_properties: optional list(string). Which of the connector's settings Confluent Cloud should hide.
    version: required string. Number of the release, with a leading `v`, as in `v1.2.0`.

  confluent_dns_forwarder:
    is: Has Confluent Cloud resolve some domains with your own DNS. Set exactly one of `forwardViaIp` and
      `forwardViaGcpDnsZones`.
    display_name: *optional_display_name
    domains: required list(string). The domains that your DNS answers for.
    environment: *environment
    forward_via_gcp_dns_zones:
      is: optional block. Answers from Cloud DNS. Each domain maps to `<zone>,<project>`.
      domain_mappings: optional computed map(string)
    forward_via_ip:
      is: optional block. Answers from the DNS servers at these addresses.
      dns_server_ips: optional computed list(string)
    gateway:
      is: required block. The gateway of the network whose queries are forwarded.
      id: required string

  confluent_dns_record:
    is: Points a domain at an outbound `AccessPoint`, so that connectors reach your service by its usual name.
    display_name: *optional_display_name
    domain: required string. The name that connectors will ask for.
    environment: *environment
    gateway:
      is: required block. The gateway of the network in which the name resolves.
      id: required string
    private_link_access_point:
      is: optional block. The access point that the name leads to.
      id: required string

  confluent_environment:
    is: A group of Kafka clusters that share one Schema Registry.
    display_name: required string. Name of the environment.
    resource_name: computed string. Confluent Resource Name (CRN) of the environment, for a role binding's `crnPattern`.
    stream_governance:
      is: optional block. Stream Governance, which gives the environment a Schema Registry.
      package: required string. `ESSENTIALS` or `ADVANCED`.

  confluent_flink_artifact:
    is: Uploads user-defined functions for Flink statements to call.
    api_version: computed string
    artifact_file: optional string. Path of the local `.jar` or `.zip` file to upload.
    class: optional deprecated string. Java class of the function. Leave it out, and name the class in `CREATE
      FUNCTION`.
    cloud: *cloud
    content_format: optional computed string. `JAR` or `ZIP`, to match the file.
    description: optional string. A note on what it is for.
    display_name: *required_display_name
    documentation_link: *documentation_link
    environment: *environment
    kind: computed string
    region: *region
    runtime_language: optional string. `JAVA`, the default, or `PYTHON`.
    versions:
      is: computed blocks
      version: computed string

  confluent_flink_compute_pool:
    is: Capacity in one region that Flink statements share.
    api_version: computed string
    cloud: *cloud
    default_pool: optional bool. Marks it as the pool for statements that name none. Off by default.
    display_name: *required_display_name
    environment: *environment
    kind: computed string
    max_cfu: optional computed number. Most Confluent Flink units (CFU) that the pool scales to.
    region: *region
    resource_name: computed string

  confluent_flink_compute_pool_config:
    is: The organization's settings for default Flink compute pools. Deleting this resource leaves them as they are.
    api_version: computed string
    default_compute_pool_enabled: optional computed bool. Whether statements may run in a default pool.
    default_max_cfu: optional computed number. Most Confluent Flink units (CFU) that a default pool scales to.
    kind: computed string

  confluent_flink_connection:
    is: Stores the address and the secrets of a model service or a database, for Flink statements to use by name. Set
      only the secrets that its `type` takes.
    api_key: optional string. Secret for the types `OPENAI`, `AZUREML`, `AZUREOPENAI`, `GOOGLEAI`, `ELASTIC` and
      `PINECONE`.
    api_version: computed string
    aws_access_key: optional string. Id of an AWS access key, for the types `BEDROCK` and `SAGEMAKER`.
    aws_secret_key: optional string. Secret of `awsAccessKey`.
    aws_session_token: optional string. Needed only if `awsAccessKey` is a temporary key.
    compute_pool: *compute_pool
    credentials: *flink_credentials
    display_name: required string. Name that statements refer to. It cannot change.
    endpoint: required string. URL of the service or database. It cannot change.
    environment: *flink_environment
    kind: computed string
    organization: *organization
    password: optional string. Password of `username`.
    principal: *principal
    rest_endpoint: *flink_rest_endpoint
    service_key: optional string. Key of a Google service account, for the type `VERTEXAI`.
    type: required string. What is at the other end, such as `OPENAI`, `BEDROCK`, `VERTEXAI` or `MONGODB`. It cannot
      change.
    username: optional string. Who signs in, for the types `MONGODB` and `COUCHBASE`.

  confluent_flink_materialized_table:
    is: A table that Flink keeps filled with the result of a query.
    columns:
      is: >-
        optional blocks. Columns to declare yourself: stored, computed, or taken from a record's metadata.
      columns_computed:
        is: optional blocks
        column_computed_comment: optional string
        column_computed_expression: optional string
        column_computed_kind: optional string
        column_computed_name: optional string
        column_computed_type: optional string
        column_computed_virtual: optional bool
      columns_metadata:
        is: optional blocks
        column_metadata_comment: optional string
        column_metadata_key: optional string
        column_metadata_kind: optional string
        column_metadata_name: optional string
        column_metadata_type: optional string
        column_metadata_virtual: optional bool
      columns_physical:
        is: optional blocks
        column_physical_comment: optional string
        column_physical_kind: optional string
        column_physical_name: optional string
        column_physical_type: optional string
    compute_pool: *compute_pool
    constraints:
      is: optional blocks. Constraints on the columns, such as a primary key.
      columns: optional list(string)
      enforced: optional bool
      name: optional string
      type: optional string
    credentials: *flink_credentials
    display_name: required string. Name of the table in SQL.
    distribution:
      is: optional block. How rows are spread over buckets.
      bucket_count: optional computed number
      keys: optional computed list(string)
      kind: required string
    environment: *flink_environment
    kafka_cluster:
      is: required block. The Kafka cluster that stores the rows.
      id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
    organization: *organization
    principal: *principal
    query: optional string. The `SELECT` whose result the table holds.
    rest_endpoint: *flink_rest_endpoint
    session_options: optional computed map(string). Settings to run the query with, as `SET` would give them.
    stopped: optional bool. Suspends the query while it is true.
    table_options: optional computed map(string). Settings of the table itself, as a `WITH` clause would give them.
    watermark:
      is: optional block. Which column tells event time, and how far it may lag.
      column: optional string
      expression: optional string

  confluent_flink_statement:
    is: Runs one Flink SQL statement.
    compute_pool: *compute_pool
    credentials: *flink_credentials
    environment: *flink_environment
    latest_offsets: computed map(string)
    latest_offsets_timestamp: computed string
    organization: *organization
    principal: *principal
    properties: optional computed map(string). Settings to run it with, such as `sql.current-catalog` and
      `sql.current-database`.
    properties_sensitive: optional computed secret map(string). More such settings, which are kept secret.
    rest_endpoint: *flink_rest_endpoint
    statement: required string. The SQL to run.
    statement_name: optional computed string. Name to list it under. One is made up if this is left out.
    stopped: optional computed bool. Set it to true to stop the statement, and back to false to resume it.

  confluent_gateway:
    is: The door for private traffic between an environment and one cloud region. Each `AccessPoint` goes through one.
      Set exactly one of the inputs that name a cloud.
    aws_egress_private_link_gateway:
      is: optional block. For traffic out of Confluent Cloud over AWS PrivateLink.
      principal_arn: computed string
      region: required string
    aws_ingress_private_link_gateway:
      is: optional block. For traffic into Confluent Cloud over AWS PrivateLink.
      region: required string
      vpc_endpoint_service_name: computed string
    aws_private_network_interface_gateway:
      is: optional block. For traffic over network interfaces in your own AWS account.
      account: computed string
      region: required string
      zones: required list(string)
    azure_egress_private_link_gateway:
      is: optional block. For traffic out of Confluent Cloud over Azure Private Link.
      region: required string
      subscription: computed string
    azure_ingress_private_link_gateway:
      is: optional block. For traffic into Confluent Cloud over Azure Private Link.
      private_link_service_alias: computed string
      private_link_service_resource_id: computed string
      region: required string
    display_name: *required_display_name
    environment: *environment
    gcp_ingress_private_service_connect_gateway:
      is: optional block. For traffic into Confluent Cloud over Private Service Connect.
      private_service_connect_service_attachment: computed string
      region: required string

  confluent_group_mapping:
    is: Treats the single sign-on users of certain groups as one principal, which can be given roles.
    description: optional computed string. A note on what it is for.
    display_name: *required_display_name
    filter: required string. CEL condition on a user's groups, such as `"ops" in groups`.

  confluent_identity_pool:
    is: Treats the OAuth tokens that pass a filter as one principal, which can be given roles.
    description: required string. A note on what it is for.
    display_name: *required_display_name
    filter: required string. CEL condition that a token's claims must meet.
    identity_claim: required string. Which claim, such as `claims.sub`, tells callers apart in audit logs.
    identity_provider:
      is: required block. The issuer of those tokens.
      id: required string

  confluent_identity_provider:
    is: An OAuth or OpenID Connect issuer whose tokens Confluent Cloud trusts. An `IdentityPool` says what they may do.
    description: required string. A note on what it is for.
    display_name: *required_display_name
    identity_claim: optional computed string. Which claim, such as `claims.sub`, tells callers apart in audit logs.
    issuer: required string. What its tokens have in their `iss` claim.
    jwks_uri: required string. Where Confluent Cloud fetches the keys that check its tokens.

  confluent_invitation:
    is: Asks a person by email to join the organization.
    accepted_at: computed string
    allow_deletion: optional bool. Lets this resource be deleted after the person has joined. The user stays.
    auth_type: >-
      optional computed string. How the person will sign in: `AUTH_TYPE_LOCAL` or `AUTH_TYPE_SSO`. It cannot change.
    creator:
      is: computed blocks
      id: computed string
    email: required string. Where the invitation is sent.
    expires_at: computed string
    status: computed string
    user:
      is: computed blocks
      id: computed string

  confluent_ip_filter:
    is: Refuses calls to Confluent Cloud's APIs unless they come from certain addresses.
    filter_name: required string. Name of the filter, up to 64 characters.
    ip_groups: required list(string). Ids of the IP groups whose addresses are let in.
    operation_groups: optional computed list(string). Which calls are filtered, such as `MANAGEMENT`, `SCHEMA` or
      `FLINK`.
    resource_group: required string. `management` to filter only the management APIs, or `multiple` to choose with
      `operationGroups`.
    resource_scope: optional computed string. Confluent Resource Name (CRN) of the organization or environment to
      protect. It cannot change.

  confluent_ip_group:
    is: A named list of address ranges, for an `IpFilter` to let in.
    cidr_blocks: required list(string). The ranges, such as `203.0.113.0/24`.
    group_name: required string. Name of the group, up to 64 characters.

  confluent_kafka_acl:
    is: >-
      One access control entry of a Kafka cluster: it allows or denies a principal one operation on the matching
      resources.
    credentials: *kafka_credentials
    host: required string. Client address that the entry applies to; `*` for any.
    kafka_cluster: *kafka_cluster
    operation: required string. One of `ALL`, `READ`, `WRITE`, `CREATE`, `DELETE`, `ALTER`, `DESCRIBE`,
      `CLUSTER_ACTION`, `DESCRIBE_CONFIGS`, `ALTER_CONFIGS` and `IDEMPOTENT_WRITE`.
    pattern_type: >-
      required string. How `resourceName` is matched: `LITERAL` or `PREFIXED`.
    permission: required string. `ALLOW` or `DENY`. A denial wins.
    principal: required string. Whom the entry applies to, such as `User:sa-abc123`.
    resource_name: required string. Name or prefix of the resources, `*` for all of them, or `kafka-cluster` for the
      cluster.
    resource_type: >-
      required string. What the entry covers: `TOPIC`, `GROUP`, `CLUSTER`, `TRANSACTIONAL_ID` or `DELEGATION_TOKEN`.
    rest_endpoint: *kafka_rest_endpoint

  confluent_kafka_client_quota:
    is: Limits how fast certain principals may write to a Kafka cluster and read from it.
    description: optional computed string. A note on what it is for.
    display_name: *required_display_name
    environment: *environment
    kafka_cluster:
      is: required block. The Kafka cluster that enforces the limits.
      id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
    principals: required list(string). Ids of the service accounts or identity pools to limit, or `<default>` for all
      that have no quota of their own.
    throughput:
      is: required block. The limits in bytes per second, for each direction.
      egress_byte_rate: required string
      ingress_byte_rate: required string

  confluent_kafka_cluster:
    is: >-
      A Kafka cluster. Set exactly one tier: `basic`, `standard`, `enterprises`, `freights` or `dedicated`. Deleting or
      replacing a cluster deletes its topics.
    api_version: *api_version
    availability: required string. `SINGLE_ZONE` or `MULTI_ZONE`, also written `LOW` and `HIGH`.
    basic:
      is: optional blocks. The Basic tier, for development. It can be upgraded to `standard` in place.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.
    bootstrap_endpoint: computed string. Address that Kafka clients connect to.
    byok_key:
      is: optional block. Your own key to encrypt the cluster's storage with.
      id: required string. Id of the key in Confluent Cloud.
    cloud: *cloud
    dedicated:
      is: optional block. The Dedicated tier, with a fixed capacity of its own.
      cku: required number. Capacity in Confluent Kafka units. A cluster in several zones needs at least 2.
      encryption_key: optional computed string. Id of a cloud key that encrypts the storage. It cannot change; prefer
        `byokKey`.
      zones: *zones
    deletion_protection: optional bool. Has Confluent Cloud refuse to delete the cluster.
    display_name: required string. Name of the cluster.
    endpoints:
      is: computed blocks. The cluster's addresses, for each way of reaching it.
      access_point_id: computed string
      bootstrap_endpoint: computed string
      connection_type: computed string
      rest_endpoint: computed string
    enterprise:
      is: optional blocks. The Enterprise tier, which adds private networking.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.
    environment: *environment
    freight:
      is: optional blocks. The Freight tier, which trades latency for cheaper throughput.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.
      zones: *zones
    kind: *kind
    network:
      is: optional block. The private network to run in.
      id: required string. Id of the network.
    rbac_crn: computed string. Confluent Resource Name (CRN) of the cluster, for a role binding's `crnPattern`.
    region: *region
    rest_endpoint: computed string. REST endpoint of the cluster, which topics and ACLs need.
    standard:
      is: optional blocks. The Standard tier, for production over public networks.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.

  confluent_kafka_cluster_config:
    is: The cluster-wide settings of a dedicated Kafka cluster. Deleting this resource leaves them as they are.
    config: required map(string). The settings, from `auto.create.topics.enable`, `log.cleaner.max.compaction.lag.ms`,
      `log.retention.ms`, `num.partitions`, `ssl.cipher.suites`, `ssl.enabled.protocols`. Once set, a key can be changed
      but not removed.
    credentials: *kafka_credentials
    kafka_cluster: *kafka_cluster
    rest_endpoint: *kafka_rest_endpoint

  confluent_kafka_mirror_topic:
    is: A read-only topic that a `ClusterLink` keeps as a copy of a topic on another cluster.
    cluster_link:
      is: required block. The link that carries the messages.
      link_name: required string
    kafka_cluster:
      is: required block. The cluster that holds the copy. The provider's Kafka settings do not stand in for its
        endpoint and key.
      credentials:
        is: optional block
        key: required secret string. Id of the API key.
        secret: required secret string. Secret of the API key.
      id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
      rest_endpoint: optional string
    mirror_topic_name: >-
      optional computed string. Name of the copy: the original's, after the link's prefix if it has one.
    source_kafka_topic:
      is: required block. The topic to copy.
      topic_name: required string
    status: optional computed string. `ACTIVE` or `PAUSED`. `PROMOTED` and `FAILED_OVER` end the copying for good, and
      make the topic writable.

  confluent_kafka_topic:
    is: A topic in a Kafka cluster. Deleting it deletes its messages.
    config: optional computed map(string). Topic settings that differ from the cluster's defaults, such as
      `retention.ms`. Removing a key resets that setting; leaving out the whole map changes nothing.
    credentials: *kafka_credentials
    kafka_cluster: *kafka_cluster
    partitions_count: optional number. Number of partitions, 6 by default. It can grow in place; fewer partitions need a
      new topic.
    rest_endpoint: *kafka_rest_endpoint
    topic_name: >-
      required string. Name of the topic: letters, digits, `.`, `_` and `-`. Changing it replaces the topic, and its
      messages are lost.

  confluent_ksql_cluster:
    is: Runs ksqlDB queries on the topics of one Kafka cluster.
    api_version: computed string
    credential_identity:
      is: required block. The service account or user whose rights the queries have.
      id: required string
    csu: required number. Capacity in Confluent streaming units.
    display_name: *required_display_name
    environment: *environment
    kafka_cluster:
      is: required block. The Kafka cluster that the queries read and write.
      id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
    kind: computed string
    resource_name: computed string
    rest_endpoint: computed string
    storage: computed number
    topic_prefix: computed string
    use_detailed_processing_log: optional bool. On by default. Turn it off to keep the contents of failed rows out of
      the log.

  confluent_network:
    is: A private network in Confluent's cloud account, for Dedicated clusters to run in.
    aws:
      is: optional blocks. What Confluent Cloud set up on AWS. Leave it out, and read it as an output.
      account: computed string
      private_link_endpoint_service: computed string
      vpc: computed string
    azure:
      is: optional blocks. What Confluent Cloud set up on Azure. Leave it out, and read it as an output.
      private_link_service_aliases: computed map(string)
    cidr: optional computed string. A /16 address range for the network, which must not overlap those that it will be
      joined to.
    cloud: *cloud
    connection_types: >-
      required list(string). How your networks will reach it: `PEERING`, `TRANSITGATEWAY` or `PRIVATELINK`.
    display_name: *optional_display_name
    dns_config:
      is: optional block. Whether the clusters' names resolve through public DNS first, or in private zones alone.
      resolution: required string
    dns_domain: computed string
    endpoint_suffix: computed string
    environment: *environment
    gateway:
      is: computed blocks
      id: computed string
    gcp:
      is: optional blocks. What Confluent Cloud set up on Google Cloud. Leave it out, and read it as an output.
      private_service_connect_service_attachments: computed map(string)
      project: computed string
      vpc_network: computed string
    region: *region
    reserved_cidr: optional computed string. A /24 address range that Confluent keeps for its own use.
    resource_name: computed string
    zonal_subdomains: computed map(string)
    zone_info:
      is: optional blocks. A smaller address range for each zone, in place of `cidr`.
      cidr: optional computed string
      zone_id: optional computed string
    zones: optional computed list(string). Availability zones to use, on AWS or Google Cloud. Confluent Cloud picks them
      if this is left out.

  confluent_network_link_endpoint:
    is: The calling end of a link between two private networks of Confluent Cloud, over which clusters can be linked.
    description: optional computed string. A note on what it is for.
    display_name: *optional_display_name
    environment: *environment
    network:
      is: required block. The network that calls.
      id: required string. Id of the network.
    network_link_service:
      is: required block. The `NetworkLinkService` of the network that is called.
      id: required string
    resource_name: computed string

  confluent_network_link_service:
    is: Opens a private network to links from other networks of Confluent Cloud. Each caller needs a
      `NetworkLinkEndpoint`.
    accept:
      is: optional block. Which environments and networks may call.
      environments: optional computed list(string)
      networks: optional computed list(string)
    description: optional computed string. A note on what it is for.
    display_name: *optional_display_name
    environment: *environment
    network:
      is: required block. The network that is opened.
      id: required string. Id of the network.
    resource_name: computed string

  confluent_peering:
    is: Joins a `Network` to a VPC or VNet of yours. Set exactly one of `aws`, `azure` and `gcp`.
    aws:
      is: optional block. Your VPC on AWS, and the ranges to route to it.
      account: required string
      customer_region: required string
      routes: required list(string)
      vpc: required string
    azure:
      is: optional block. Your VNet on Azure.
      customer_region: required string
      tenant: required string
      vnet: required string
    display_name: *optional_display_name
    environment: *environment
    gcp:
      is: optional block. Your VPC on Google Cloud.
      import_custom_routes: optional bool
      project: required string
      vpc_network: required string
    network:
      is: required block. The network on Confluent's side. Its `connectionTypes` must have `PEERING`.
      id: required string. Id of the network.

  confluent_plugin:
    is: A Kafka Connect plugin of your own within one environment. Each `CustomConnectorPluginVersion` uploads a release
      of it.
    api_version: computed string
    cloud: *cloud
    description: optional string. A note on what it is for.
    display_name: *required_display_name
    environment: *environment
    kind: computed string
    runtime_language: optional computed string. What the plugin is written in, such as `JAVA`. It cannot change.

  confluent_private_link_access:
    is: Allows one cloud account of yours to open private endpoints to a `Network`. Set exactly one of `aws`, `azure`
      and `gcp`.
    aws:
      is: optional block. The AWS account to allow.
      account: required string
    azure:
      is: optional block. The Azure subscription to allow.
      subscription: required string
    display_name: *optional_display_name
    environment: *environment
    gcp:
      is: optional block. The Google Cloud project to allow.
      project: required string
    network:
      is: required block. The network to reach. Its `connectionTypes` must have `PRIVATELINK`.
      id: required string. Id of the network.

  confluent_private_link_attachment:
    is: Offers an environment's serverless services in one region, such as Enterprise clusters, to private endpoints.
      Each endpoint needs a `PrivateLinkAttachmentConnection`.
    aws:
      is: computed blocks
      vpc_endpoint_service_name: computed string
    azure:
      is: computed blocks
      private_link_service_alias: computed string
      private_link_service_resource_id: computed string
    cloud: *cloud
    display_name: *required_display_name
    dns_domain: computed string
    environment: *environment
    gcp:
      is: computed blocks
      private_service_connect_service_attachment: computed string
    region: *region
    resource_name: computed string

  confluent_private_link_attachment_connection:
    is: Admits one private endpoint of yours to a `PrivateLinkAttachment`. Set exactly one of `aws`, `azure` and `gcp`.
    aws:
      is: optional block. Your VPC endpoint on AWS.
      vpc_endpoint_id: required string
    azure:
      is: optional block. Your private endpoint on Azure.
      private_endpoint_resource_id: required string
    display_name: *required_display_name
    environment: *environment
    gcp:
      is: optional block. Your Private Service Connect endpoint on Google Cloud.
      private_service_connect_connection_id: required string
    private_link_attachment:
      is: required block. The attachment that the endpoint leads to.
      id: required string
    resource_name: computed string

  confluent_provider_integration:
    is: Lets connectors and Tableflow act in your AWS account through an IAM role, with no stored keys.
    aws:
      is: optional block. The role to assume. Its outputs tell what the role's trust policy must name.
      customer_role_arn: required string
      external_id: computed string
      iam_role_arn: computed string
    display_name: *required_display_name
    environment: *environment
    usages: computed list(string)

  confluent_provider_integration_authorization:
    is: Completes a `ProviderIntegrationSetup` by naming your side of it. Deleting this resource leaves the integration
      working.
    azure:
      is: optional block. Your tenant, if the integration is for Azure.
      confluent_multi_tenant_app_id: computed string
      customer_azure_tenant_id: required string
    environment: *environment
    gcp:
      is: optional block. Your service account, if the integration is for Google Cloud.
      customer_google_service_account: required string
      google_service_account: computed string
    provider_integration_id: required string. Id of the `ProviderIntegrationSetup` to complete.

  confluent_provider_integration_setup:
    is: The first half of letting Confluent Cloud act in your cloud account with no stored keys. A
      `ProviderIntegrationAuthorization` is the second.
    cloud: required string. Cloud of your account, such as `AZURE` or `GCP`.
    display_name: *required_display_name
    environment: *environment
    status: computed string
    usages: computed list(string)

  confluent_role_binding:
    is: Gives a principal a role on the resources that a pattern matches.
    crn_pattern: required string. Confluent Resource Name (CRN) of what the role applies to, such as a cluster's
      `rbacCrn`. It may end in `*`.
    disable_wait_for_ready: optional bool. Makes no allowance for the time that the role takes to come into effect.
    principal: required string. Who gets the role, such as `User:sa-abc123`.
    role_name: required string. Name of the role, such as `CloudClusterAdmin` or `DeveloperRead`.

  confluent_rtce_topic:
    is: Offers a topic to the Real-Time Context Engine, through which AI agents query its data.
    api_version: computed string
    cloud: required string. Cloud that the Kafka cluster runs in.
    description: required string. What the topic holds, for the agents to read.
    environment: *environment
    kafka_cluster: *topic_cluster
    kind: computed string
    region: required string. Region that the Kafka cluster runs in.
    resource_name: computed string
    topic_name: required string. Name of a topic that already exists.

  confluent_schema:
    is: A schema registered under a Schema Registry subject. Deleting it deletes its current version, and leaves earlier
      ones.
    credentials: *registry_credentials
    format: required string. `AVRO`, `JSON` or `PROTOBUF`.
    hard_delete: optional bool. Deletes the version for good, instead of leaving it readable by its id.
    metadata:
      is: optional block. Metadata of the data contract.
      properties: optional computed map(string). Free-form properties, such as the owner.
      sensitive: optional computed list(string). Names of the properties that are sensitive.
      tags:
        is: optional blocks. Tags on parts of the schema.
        key: optional computed string. Path of the tagged part.
        value: optional computed list(string). Its tags.
    recreate_on_update: optional bool. Ties the resource to one version, which then cannot change. By default it follows
      the subject's latest.
    rest_endpoint: *registry_rest_endpoint
    ruleset:
      is: optional block. Rules of the data contract, which clients run on messages.
      domain_rules:
        is: optional blocks. Rules that check or transform a message's values.
        disabled: optional bool. Keeps the rule from running.
        doc: optional string. What the rule is for.
        expr: optional string. Expression of the rule.
        kind: required string. `CONDITION` or `TRANSFORM`.
        mode: required string. When the rule runs, such as `WRITE`, `READ`, `WRITEREAD` or `UPGRADE`.
        name: required string. Name of the rule.
        on_failure: optional string. Action after the rule fails, `ERROR,ERROR` by default.
        on_success: optional string. Action after the rule passes, `NONE,NONE` by default.
        params: optional computed map(string). Parameters for what runs the rule.
        tags: optional computed list(string). Tags of the fields that the rule applies to.
        type: required string. What runs the rule, such as `CEL` or `ENCRYPT`.
      encoding_rules:
        is: optional blocks. Rules that act on a message after it is serialized.
        disabled: optional bool. Keeps the rule from running.
        doc: optional string. What the rule is for.
        expr: optional string. Expression of the rule.
        kind: required string. `CONDITION` or `TRANSFORM`.
        mode: required string. When the rule runs, such as `WRITE`, `READ`, `WRITEREAD` or `UPGRADE`.
        name: required string. Name of the rule.
        on_failure: optional string. Action after the rule fails, `ERROR,ERROR` by default.
        on_success: optional string. Action after the rule passes, `NONE,NONE` by default.
        params: optional computed map(string). Parameters for what runs the rule.
        tags: optional computed list(string). Tags of the fields that the rule applies to.
        type: required string. What runs the rule, such as `CEL` or `ENCRYPT`.
      migration_rules:
        is: optional blocks. Rules that convert messages between versions.
        disabled: optional bool. Keeps the rule from running.
        doc: optional string. What the rule is for.
        expr: optional string. Expression of the rule.
        kind: required string. `CONDITION` or `TRANSFORM`.
        mode: required string. When the rule runs, such as `WRITE`, `READ`, `WRITEREAD` or `UPGRADE`.
        name: required string. Name of the rule.
        on_failure: optional string. Action after the rule fails, `ERROR,ERROR` by default.
        on_success: optional string. Action after the rule passes, `NONE,NONE` by default.
        params: optional computed map(string). Parameters for what runs the rule.
        tags: optional computed list(string). Tags of the fields that the rule applies to.
        type: required string. What runs the rule, such as `CEL` or `ENCRYPT`.
    schema: optional computed string. Text of the schema. A change registers a new version; a change of layout alone
      does nothing.
    schema_identifier: computed number. Id of the schema in the registry, as messages carry it.
    schema_reference:
      is: optional blocks. Other schemas that this one uses.
      name: >-
        required string. What this schema calls the other: a type name, a URL or a file name.
      subject_name: required string. Subject of the other schema.
      version: required number. Version of the other schema.
    schema_registry_cluster: *schema_registry_cluster
    skip_validation_during_plan: optional bool. Leaves the compatibility check to the deployment, for a schema that
      depends on other changes in it.
    subject_name: required string. Subject to register under, such as `orders-value` for the values of the topic
      `orders`.
    version: computed number. Number of this version within the subject.

  confluent_schema_exporter:
    is: Keeps copying subjects from one Schema Registry to another.
    config: optional computed map(string). Further settings for the client that writes to the destination.
    context: optional computed string. Name of the context to copy into, if `contextType` is `CUSTOM`.
    context_type: >-
      optional computed string. Where the copies go: `AUTO` for a context that is named for you, `CUSTOM` for `context`,
      or `NONE` to keep the subjects' own.
    credentials: *registry_credentials
    destination_schema_registry_cluster:
      is: required block. The registry that receives the copies, and a key for it.
      credentials:
        is: optional block
        key: required secret string. Id of the API key.
        secret: required secret string. Secret of the API key.
      id: optional computed string
      rest_endpoint: required string
    name: required string. Name of the exporter.
    reset_on_update: optional bool. Starts the copying afresh after each update. Off by default.
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    status: optional computed string. Set it to `RUNNING` or `PAUSED`.
    subject_rename_format: optional computed string. Pattern for the copies' names, such as `eu.${subject}`.
    subjects: optional computed list(string). Which subjects to copy.

  confluent_schema_registry_cluster_config:
    is: The settings that a Schema Registry applies to subjects that have no `SubjectConfig`.
    compatibility_group: optional computed string. A metadata property. Only versions that agree on its value are
      checked against each other.
    compatibility_level: >-
      optional computed string. What a new version must be compatible with: `BACKWARD`, `FORWARD` or `FULL`, each also
      with `_TRANSITIVE`, or `NONE`.
    credentials: *registry_credentials
    normalize: optional computed bool. Whether schemas are normalized before they are registered or looked up.
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster

  confluent_schema_registry_cluster_mode:
    is: Says whether a Schema Registry takes new schemas. Deleting this resource leaves the mode as it is.
    credentials: *registry_credentials
    force: optional bool. Enters `IMPORT` even though schemas are already there.
    mode: optional computed string. `READWRITE`, `READONLY`, `READONLY_OVERRIDE`, or `IMPORT` to take schemas with ids
      of your choice.
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster

  confluent_schema_registry_dek:
    is: The data key (DEK) with which clients encrypt the fields of one subject. A `SchemaRegistryKek` protects it.
    algorithm: optional string. `AES256_GCM`, the default, `AES128_GCM` or `AES256_SIV`. It cannot change.
    credentials: *registry_credentials
    encrypted_key_material: optional computed string. The key, already encrypted with the KEK. Leave it out if the KEK
      is shared, and the registry makes one.
    hard_delete: optional bool. Deletes the key for good, instead of leaving it to be restored.
    kek_name: required string. Name of the `SchemaRegistryKek` that protects this key.
    key_material: computed string
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    subject_name: required string. Subject whose fields the key encrypts.
    version: optional number. Which of the subject's keys this is, 1 by default. It cannot change.

  confluent_schema_registry_kek:
    is: Tells Schema Registry of a key in your key service (a KEK), which protects the keys that encrypt fields.
    credentials: *registry_credentials
    doc: optional computed string. What the key is for.
    hard_delete: optional bool. Deletes the registry's record for good, instead of leaving it to be restored.
    kms_key_id: required string. What the key service calls the key, such as an ARN.
    kms_type: required string. Which key service has it, such as `aws-kms`, `azure-kms` or `gcp-kms`.
    name: required string. Name that encryption rules and data keys refer to.
    properties: optional computed map(string). Further settings for reaching the key service.
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    shared: optional bool. Lets Confluent Cloud use the key too, and so decrypt the fields. Off by default.

  confluent_service_account:
    is: An identity for an application. It owns API keys, and gets its rights from role bindings and ACLs.
    api_version: *api_version
    description: optional computed string. What the service account is for.
    display_name: required string. Name of the service account, unique in the organization.
    kind: *kind

  confluent_subject_config:
    is: The settings of one Schema Registry subject. Deleting them returns the subject to the registry's defaults.
    alias: optional computed string. Another subject that this name stands for.
    compatibility_group: optional computed string. A metadata property. Only versions that agree on its value are
      checked against each other.
    compatibility_level: >-
      optional computed string. What a new version must be compatible with: `BACKWARD`, `FORWARD` or `FULL`, each also
      with `_TRANSITIVE`, or `NONE`.
    credentials: *registry_credentials
    normalize: optional computed bool. Whether schemas are normalized before they are registered or looked up.
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    subject_name: required string. Name of the subject, which need not have a schema yet.

  confluent_subject_mode:
    is: Says whether one Schema Registry subject takes new schemas.
    credentials: *registry_credentials
    force: optional bool. Enters `IMPORT` even though schemas are already there.
    mode: optional computed string. `READWRITE`, `READONLY`, `READONLY_OVERRIDE`, or `IMPORT` to take schemas with ids
      of your choice.
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    subject_name: required string. Subject that the mode applies to.

  confluent_tableflow_topic:
    is: >-
      Keeps an Iceberg or Delta table filled from a topic. Set exactly one storage: `managedStorages`, `byobAws` or
      `azureDataLakeStorageGen2`.
    azure_data_lake_storage_gen_2:
      is: optional block. Stores the table in a container of yours on Azure.
      container_name: required string
      provider_integration_id: required string
      storage_account_name: required string
      storage_region: computed string
    byob_aws:
      is: optional block. Stores the table in an S3 bucket of yours.
      bucket_name: required string
      bucket_region: computed string
      provider_integration_id: required string
    credentials: *tableflow_credentials
    data_retention_ms: optional computed string. How long rows stay in the table, in milliseconds. At least 30 days.
    display_name: required string. Name of the topic to read, which must exist.
    enable_compaction: computed bool
    enable_partitioning: computed bool
    environment: *environment
    error_handling:
      is: >-
        optional block. What becomes of a message that fits no row: `SUSPEND` stops the table, `SKIP` drops it, and
        `LOG` sends it to another topic.
      log_target: optional computed string
      mode: optional computed string
    kafka_cluster: *topic_cluster
    managed_storage:
      is: optional blocks. Set it to one empty object to have Confluent store the table.
    metadata_column_naming_scheme: >-
      optional computed string. `DEFAULT` or `PORTABLE`: how the columns that Tableflow adds are named.
    record_failure_strategy: optional computed deprecated string. The older form of `errorHandling`; use that instead.
    retention_ms: optional string. How long earlier snapshots of the table are kept, in milliseconds. A week by default.
    suspended: computed bool
    table_formats: optional computed list(string). `ICEBERG`, `DELTA` or both.
    table_path: computed string
    write_mode: computed string

  confluent_tag:
    is: Defines a label in the Stream Catalog, such as `PII`. A `TagBinding` puts it on something.
    credentials: *registry_credentials
    description: optional string. What the label means.
    entity_types: computed list(string)
    name: >-
      required string. The label: a letter, then letters, digits, spaces and `_`.
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    version: computed number

  confluent_tag_binding:
    is: Puts a `Tag` on one entry of the Stream Catalog.
    credentials: *registry_credentials
    disable_wait_for_ready: optional bool. Finishes without waiting until the catalog shows the tag.
    entity_name: *entity_name
    entity_type: *entity_type
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    tag_name: required string. Which tag to put on it.

  confluent_tf_importer:
    is: Writes Terraform code and state, not Pulumi's, for objects that already exist in Confluent Cloud.
    output_path: optional string. Local folder to write to, `./imported_confluent_infrastructure` by default.
    resources: optional list(string). Which kinds of object to write, by their Terraform type names.

  confluent_transit_gateway_attachment:
    is: Joins a `Network` to an AWS transit gateway of yours.
    aws:
      is: optional block. Your transit gateway, the resource share that offers it, and the ranges to route to it. It
        must be set.
      ram_resource_share_arn: required string
      routes: required list(string)
      transit_gateway_attachment_id: computed string
      transit_gateway_id: required string
    display_name: *optional_display_name
    environment: *environment
    network:
      is: required block. The network on Confluent's side. Its `connectionTypes` must have `TRANSITGATEWAY`.
      id: required string. Id of the network.

functions:
  confluent_access_point:
    is: Looks up an access point by its id.
    aws_egress_private_link_endpoint:
      is: computed blocks
      enable_high_availability: computed bool
      vpc_endpoint_dns_name: computed string
      vpc_endpoint_id: computed string
      vpc_endpoint_service_name: computed string
    aws_ingress_private_link_endpoint:
      is: computed blocks
      dns_domain: computed string
      vpc_endpoint_id: computed string
      vpc_endpoint_service_name: computed string
    aws_private_network_interface:
      is: computed blocks
      account: computed string
      network_interfaces: computed list(string)
      routes: computed list(string)
    azure_egress_private_link_endpoint:
      is: computed blocks
      private_endpoint_custom_dns_config_domains: computed list(string)
      private_endpoint_domain: computed string
      private_endpoint_ip_address: computed string
      private_endpoint_resource_id: computed string
      private_link_service_resource_id: computed string
      private_link_subresource_name: computed string
    azure_ingress_private_link_endpoint:
      is: computed blocks
      dns_domain: computed string
      private_endpoint_resource_id: computed string
      private_link_service_alias: computed string
      private_link_service_resource_id: computed string
    display_name: computed string
    environment: *searched_environment
    gateway:
      is: computed blocks
      id: computed string
    gcp_egress_private_service_connect_endpoint:
      is: optional blocks. Plays no part in the search. Leave it out, and read it as an output.
      private_service_connect_endpoint_connection_id: computed string
      private_service_connect_endpoint_ip_address: computed string
      private_service_connect_endpoint_name: computed string
      private_service_connect_endpoint_target: computed string
    gcp_ingress_private_service_connect_endpoint:
      is: computed blocks
      dns_domain: computed string
      private_service_connect_connection_id: computed string
      private_service_connect_service_attachment: computed string
    id: required string. Id of the one to find.

  confluent_business_metadata:
    is: Looks up a definition of business metadata by its name.
    attribute_definition:
      is: computed blocks
      default_value: computed string
      description: computed string
      is_optional: computed bool
      name: computed string
      options: computed map(string)
      type: computed string
    credentials: *registry_credentials
    description: computed string
    name: required string. Name of the definition.
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    version: computed number

  confluent_business_metadata_binding:
    is: Reads the business metadata that one entry of the Stream Catalog has been given.
    attributes: computed map(string)
    business_metadata_name: required string. Which definition's values to read.
    credentials: *registry_credentials
    entity_name: *entity_name
    entity_type: *entity_type
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster

  confluent_byok_key:
    is: Looks up an encryption key of your own by the id that Confluent Cloud gave it.
    aws:
      is: computed blocks
      key_arn: computed string
      roles: computed list(string)
    azure:
      is: computed blocks
      application_id: computed string
      key_identifier: computed string
      key_vault_id: computed string
      tenant_id: computed string
    gcp:
      is: computed blocks
      key_id: computed string
      security_group: computed string
    id: required string. Id of the one to find.

  confluent_catalog_integration:
    is: Looks up a Tableflow catalog integration by its id.
    aws_glue:
      is: computed blocks
      custom_database: computed string
      provider_integration_id: computed string
    credentials: *tableflow_credentials
    display_name: computed string
    environment: *searched_environment
    id: required string. Id of the one to find.
    kafka_cluster:
      is: required block. The Kafka cluster whose tables are published.
      id: required string. Id of the Kafka cluster, such as `lkc-abc123`.
    snowflake:
      is: computed blocks
      allowed_scope: computed string
      custom_namespace: computed string
      endpoint: computed string
      warehouse: computed string
    suspended: computed bool
    unity:
      is: computed blocks
      catalog_name: computed string
      custom_schema: computed string
      workspace_endpoint: computed string

  confluent_certificate_authority:
    is: Looks up a trusted issuer of client certificates by its id.
    certificate_chain_filename: computed string
    crl_source: *result_only
    crl_updated_at: *result_only
    crl_url: *result_only
    description: computed string
    display_name: computed string
    expiration_dates: computed list(string)
    fingerprints: computed list(string)
    id: required string. Id of the one to find.
    require_crl_on_client_certificate: computed bool
    serial_numbers: computed list(string)

  confluent_certificate_pool:
    is: Looks up a certificate pool by its id or its name.
    certificate_authority:
      is: required block. The issuer whose pools to look in.
      id: required string
    description: computed string
    display_name: *name_or_id
    external_identifier: computed string
    filter: computed string
    id: *id_or_name

  confluent_cluster_link:
    is: Looks up a cluster link by its name.
    cluster_link_id: computed string
    config: computed map(string)
    credentials: *kafka_credentials
    id: computed string
    kafka_cluster: *kafka_cluster
    link_name: required string. Name of the link.
    link_state: computed string
    rest_endpoint: *kafka_rest_endpoint

  confluent_connect_artifact:
    is: Looks up code that was uploaded for managed connectors, by its id.
    cloud: >-
      required string. Cloud that it was uploaded for: `AWS`, `AZURE` or `GCP`.
    content_format: computed string
    description: computed string
    display_name: computed string
    environment: *searched_environment
    id: required string. Id of the one to find.

  confluent_dns_record:
    is: Looks up a DNS record by its id.
    display_name: computed string
    domain: computed string
    environment: *searched_environment
    gateway:
      is: computed blocks
      id: computed string
    id: required string. Id of the one to find.
    private_link_access_point:
      is: computed blocks
      id: computed string

  confluent_endpoint:
    is: Lists the addresses at which a service of an environment can be reached.
    endpoints:
      is: computed blocks
      access_point:
        is: computed blocks
        id: computed string
      api_version: computed string
      cloud: computed string
      connection_type: computed string
      endpoint: computed string
      endpoint_type: computed string
      environment:
        is: computed blocks
        id: computed string
      gateway:
        is: computed blocks
        id: computed string
      id: computed string
      is_private: computed bool
      kind: computed string
      region: computed string
      resource:
        is: computed blocks
        id: computed string
        kind: computed string
      service: computed string
    filter:
      is: required block. The environment and the service, and optionally a cloud, a region, one resource, or only
        private or public addresses.
      cloud: optional string
      environment:
        is: required block
        id: required string. Id of the environment, such as `env-abc123`.
      is_private: optional bool
      region: optional string
      resource: optional string
      service: required string

  confluent_environment:
    is: Looks up an environment by its id or its name.
    display_name: optional computed string. Exact name of the environment. Give this or `id`.
    id: optional computed string. Id of the environment. Give this or `displayName`.
    resource_name: computed string. Confluent Resource Name (CRN) of the environment, for a role binding's `crnPattern`.
    stream_governance:
      is: optional block. Stream Governance, which gives the environment a Schema Registry.
      package: required string. `ESSENTIALS` or `ADVANCED`.

  confluent_environments:
    is: Lists the ids of the organization's environments.
    ids: computed list(string)

  confluent_flink_artifact:
    is: Looks up uploaded Flink functions by the artifact's id or its name.
    api_version: computed string
    class: optional computed deprecated string. Leave it out. It plays no part in the search.
    cloud: >-
      required string. Cloud that it was uploaded for: `AWS`, `AZURE` or `GCP`.
    content_format: computed string
    description: computed string
    display_name: *name_or_id
    documentation_link: computed string
    environment: *searched_environment
    id: *id_or_name
    kind: computed string
    region: required string. Region that it was uploaded for.
    runtime_language: computed string
    versions:
      is: computed blocks
      version: computed string

  confluent_flink_compute_pool:
    is: Looks up a Flink compute pool by its id or its name.
    api_version: computed string
    cloud: computed string
    default_pool: computed bool
    display_name: *name_or_id
    environment: *searched_environment
    id: *id_or_name
    kind: computed string
    max_cfu: computed number
    region: computed string
    resource_name: computed string

  confluent_flink_compute_pool_config:
    is: Reads the organization's settings for default Flink compute pools.
    api_version: computed string
    default_compute_pool_enabled: computed bool
    default_max_cfu: computed number
    id: optional computed string. Id of the organization.
    kind: computed string

  confluent_flink_connection:
    is: Looks up a Flink connection by its name.
    compute_pool: *compute_pool
    credentials: *flink_credentials
    data: computed string
    display_name: required string. Name of the connection.
    endpoint: computed string
    environment: *flink_environment
    organization: *organization
    principal: *principal
    rest_endpoint: *flink_rest_endpoint
    status: computed string
    status_detail: computed string
    type: optional string. What is at the other end. Leave it out, and read it as an output.

  confluent_flink_materialized_table:
    is: Looks up a materialized table by its name.
    columns:
      is: computed blocks
      columns_computed:
        is: computed blocks
        column_computed_comment: computed string
        column_computed_expression: computed string
        column_computed_kind: computed string
        column_computed_name: computed string
        column_computed_type: computed string
        column_computed_virtual: computed bool
      columns_metadata:
        is: computed blocks
        column_metadata_comment: computed string
        column_metadata_key: computed string
        column_metadata_kind: computed string
        column_metadata_name: computed string
        column_metadata_type: computed string
        column_metadata_virtual: computed bool
      columns_physical:
        is: computed blocks
        column_physical_comment: computed string
        column_physical_kind: computed string
        column_physical_name: computed string
        column_physical_type: computed string
    compute_pool: *compute_pool
    constraints:
      is: computed blocks
      columns: computed list(string)
      enforced: computed bool
      name: computed string
      type: computed string
    credentials: *flink_credentials
    display_name: required string. Name of the table in SQL.
    distribution:
      is: computed blocks
      bucket_count: computed number
      keys: computed list(string)
      kind: computed string
    environment: *flink_environment
    kafka_cluster:
      is: computed blocks
      id: computed string
    organization: *organization
    principal: *principal
    query: computed string
    rest_endpoint: *flink_rest_endpoint
    session_options: computed map(string)
    stopped: computed bool
    table_options: computed map(string)
    watermark:
      is: computed blocks
      column: computed string
      expression: computed string

  confluent_flink_region:
    is: Looks up Flink in one cloud region, to learn its REST endpoint and the id that an API key needs.
    api_version: computed string
    cloud: required string. `AWS`, `AZURE` or `GCP`.
    id: computed string
    kind: computed string
    private_rest_endpoint: computed string
    region: *region
    rest_endpoint: computed string

  confluent_gateway:
    is: Looks up a gateway by its id.
    aws_egress_private_link_gateway:
      is: computed blocks
      principal_arn: computed string
      region: computed string
    aws_ingress_private_link_gateway:
      is: computed blocks
      region: computed string
      vpc_endpoint_service_name: computed string
    aws_peering_gateway:
      is: computed blocks
      region: computed string
    aws_private_network_interface_gateway:
      is: computed blocks
      account: computed string
      region: computed string
      zones: computed list(string)
    azure_egress_private_link_gateway:
      is: computed blocks
      region: computed string
      subscription: computed string
    azure_ingress_private_link_gateway:
      is: computed blocks
      private_link_service_alias: computed string
      private_link_service_resource_id: computed string
      region: computed string
    azure_peering_gateway:
      is: computed blocks
      region: computed string
    display_name: computed string
    environment: *searched_environment
    gcp_egress_private_service_connect_gateway:
      is: computed blocks
      project: computed string
      region: computed string
    gcp_ingress_private_service_connect_gateway:
      is: computed blocks
      private_service_connect_service_attachment: computed string
      region: computed string
    gcp_peering_gateway:
      is: computed blocks
      iam_principal: computed string
      region: computed string
    id: required string. Id of the one to find.

  confluent_gateways:
    is: Lists the gateways of an environment.
    environment: *searched_environment
    filter:
      is: optional block. Keeps only those with certain ids, names, types, regions or phases.
      display_name: optional list(string)
      gateway_type: optional list(string)
      id: optional list(string)
      phase: optional list(string)
      region: optional list(string)
    gateways:
      is: computed blocks
      aws_egress_private_link_gateway:
        is: computed blocks
        principal_arn: computed string
        region: computed string
      aws_ingress_private_link_gateway:
        is: computed blocks
        region: computed string
        vpc_endpoint_service_name: computed string
      aws_peering_gateway:
        is: computed blocks
        region: computed string
      aws_private_network_interface_gateway:
        is: computed blocks
        account: computed string
        region: computed string
        zones: computed list(string)
      azure_egress_private_link_gateway:
        is: computed blocks
        region: computed string
        subscription: computed string
      azure_ingress_private_link_gateway:
        is: computed blocks
        private_link_service_alias: computed string
        private_link_service_resource_id: computed string
        region: computed string
      azure_peering_gateway:
        is: computed blocks
        region: computed string
      display_name: computed string
      gcp_egress_private_service_connect_gateway:
        is: computed blocks
        project: computed string
        region: computed string
      gcp_ingress_private_service_connect_gateway:
        is: computed blocks
        private_service_connect_service_attachment: computed string
        region: computed string
      gcp_peering_gateway:
        is: computed blocks
        iam_principal: computed string
        region: computed string
      id: computed string

  confluent_group_mapping:
    is: Looks up a single sign-on group mapping by its id or its name.
    description: computed string
    display_name: *name_or_id
    filter: computed string
    id: *id_or_name

  confluent_identity_pool:
    is: Looks up an identity pool by its id or its name.
    description: computed string
    display_name: *name_or_id
    filter: computed string
    id: *id_or_name
    identity_claim: computed string
    identity_provider:
      is: required block. The issuer whose pools to look in.
      id: required string

  confluent_identity_provider:
    is: Looks up a trusted OAuth issuer by its id or its name.
    description: computed string
    display_name: *name_or_id
    id: *id_or_name
    identity_claim: computed string
    issuer: computed string
    jwks_uri: computed string

  confluent_invitation:
    is: Looks up an invitation by its id, to see whether it was accepted.
    accepted_at: computed string
    auth_type: computed string
    creator:
      is: computed blocks
      id: computed string
    email: computed string
    expires_at: computed string
    id: required string. Id of the one to find.
    status: computed string
    user:
      is: computed blocks
      id: computed string

  confluent_ip_addresses:
    is: Lists the public address ranges that Confluent Cloud uses, as a firewall needs them.
    filter:
      is: optional block. Keeps only those of certain clouds, regions, services or directions.
      address_types: optional list(string)
      clouds: optional list(string)
      regions: optional list(string)
      services: optional list(string)
    ip_addresses:
      is: computed blocks
      address_type: computed string
      api_version: computed string
      cloud: computed string
      ip_prefix: computed string
      kind: computed string
      region: computed string
      services: computed list(string)

  confluent_ip_filter:
    is: Looks up an IP filter by its id.
    filter_name: computed string
    id: required string. Id of the one to find.
    ip_groups: computed list(string)
    operation_groups: computed list(string)
    resource_group: computed string
    resource_scope: computed string

  confluent_ip_group:
    is: Looks up an IP group by its id.
    cidr_blocks: computed list(string)
    group_name: computed string
    id: required string. Id of the one to find.

  confluent_kafka_client_quota:
    is: Looks up a client quota by its id.
    description: computed string
    display_name: computed string
    environment:
      is: computed blocks
      id: computed string
    id: required string. Id of the one to find.
    kafka_cluster:
      is: computed blocks
      id: computed string
    principals: computed list(string)
    throughput:
      is: computed blocks
      egress_byte_rate: computed string
      ingress_byte_rate: computed string

  confluent_kafka_cluster:
    is: Looks up a Kafka cluster in an environment, by its id or its name.
    api_version: *api_version
    availability: computed string. Whether the cluster runs in one zone or in several.
    basic:
      is: optional blocks. The Basic tier, for development. It can be upgraded to `standards` in place.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.
    bootstrap_endpoint: computed string. Address that Kafka clients connect to.
    byok_key:
      is: computed blocks. The customer's key that encrypts the storage.
      id: computed string
    cloud: computed string. Cloud that the cluster runs in.
    dedicated:
      is: optional block. The Dedicated tier, with a fixed capacity of its own.
      cku: computed number. Capacity in Confluent Kafka units.
      encryption_key: computed string. Id of the cloud key that encrypts the storage.
      zones: *zones
    deletion_protection: computed bool. Whether Confluent Cloud refuses to delete the cluster.
    display_name: optional computed string. Exact name of the cluster. Give this or `id`.
    endpoints:
      is: computed blocks. The cluster's addresses, for each way of reaching it.
      access_point_id: computed string
      bootstrap_endpoint: computed string
      connection_type: computed string
      rest_endpoint: computed string
    enterprise:
      is: optional blocks. The Enterprise tier, which adds private networking.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.
    environment:
      is: required block. The environment to look in.
      id: required string. Id of the environment.
    freight:
      is: optional blocks. The Freight tier, which trades latency for cheaper throughput.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.
      zones: *zones
    id: optional computed string. Id of the cluster. Give this or `displayName`.
    kind: *kind
    network:
      is: computed blocks. The private network that the cluster runs in.
      id: computed string
    rbac_crn: computed string. Confluent Resource Name (CRN) of the cluster, for a role binding's `crnPattern`.
    region: computed string. Region that the cluster runs in.
    rest_endpoint: computed string. REST endpoint of the cluster, which topics and ACLs need.
    standard:
      is: optional blocks. The Standard tier, for production over public networks.
      max_ecku: optional computed number. Most elastic capacity units (eCKU) that the cluster scales to.

  confluent_kafka_clusters:
    is: Lists the Kafka clusters of an environment.
    clusters:
      is: computed blocks
      api_version: computed string
      availability: computed string
      basic:
        is: computed blocks
        max_ecku: computed number
      bootstrap_endpoint: computed string
      byok_key:
        is: computed blocks
        id: computed string
      cloud: computed string
      dedicated:
        is: computed blocks
        cku: computed number
        encryption_key: computed string
        zones: computed list(string)
      deletion_protection: computed bool
      display_name: computed string
      endpoints:
        is: computed blocks
        access_point_id: computed string
        bootstrap_endpoint: computed string
        connection_type: computed string
        rest_endpoint: computed string
      enterprise:
        is: computed blocks
        max_ecku: computed number
      environment:
        is: computed blocks
        id: computed string
      freight:
        is: computed blocks
        max_ecku: computed number
        zones: computed list(string)
      id: computed string
      kind: computed string
      network:
        is: computed blocks
        id: computed string
      rbac_crn: computed string
      region: computed string
      rest_endpoint: computed string
      standard:
        is: computed blocks
        max_ecku: computed number
    environment: *searched_environment

  confluent_kafka_topic:
    is: Looks up a topic by its name.
    config: computed map(string). Topic settings that differ from the cluster's defaults.
    credentials: *kafka_credentials
    kafka_cluster:
      is: optional block. The Kafka cluster that this belongs to. Not needed if the provider names one.
      id: required string. Id of the Kafka cluster.
    partitions_count: computed number. Number of partitions.
    rest_endpoint: required string. REST endpoint of the Kafka cluster. The provider's, if it has one, is used instead.
    topic_name: required string. Name of the topic.

  confluent_ksql_cluster:
    is: Looks up a ksqlDB cluster by its id or its name.
    api_version: computed string
    credential_identity:
      is: computed blocks
      id: computed string
    csu: computed number
    display_name: *name_or_id
    environment: *searched_environment
    id: *id_or_name
    kafka_cluster:
      is: computed blocks
      id: computed string
    kind: computed string
    resource_name: computed string
    rest_endpoint: computed string
    storage: computed number
    topic_prefix: computed string
    use_detailed_processing_log: computed bool

  confluent_network:
    is: Looks up a private network by its id or its name.
    aws:
      is: optional blocks. Plays no part in the search. Leave it out, and read it as an output.
      account: computed string
      private_link_endpoint_service: computed string
      vpc: computed string
    azure:
      is: optional blocks. Plays no part in the search. Leave it out, and read it as an output.
      private_link_service_aliases: computed map(string)
    cidr: computed string
    cloud: computed string
    connection_types: computed list(string)
    display_name: *name_or_id
    dns_config:
      is: optional blocks. Plays no part in the search. Leave it out, and read it as an output.
      resolution: computed string
    dns_domain: computed string
    endpoint_suffix: computed string
    environment: *searched_environment
    gateway:
      is: computed blocks
      id: computed string
    gcp:
      is: optional blocks. Plays no part in the search. Leave it out, and read it as an output.
      private_service_connect_service_attachments: computed map(string)
      project: computed string
      vpc_network: computed string
    id: *id_or_name
    region: computed string
    reserved_cidr: computed string
    resource_name: computed string
    zonal_subdomains: computed map(string)
    zone_info:
      is: computed blocks
      cidr: computed string
      zone_id: computed string
    zones: computed list(string)

  confluent_network_link_endpoint:
    is: Looks up the calling end of a network link by its id.
    description: computed string
    display_name: computed string
    environment: *searched_environment
    id: required string. Id of the one to find.
    network:
      is: computed blocks
      id: computed string
    network_link_service:
      is: computed blocks
      id: computed string
    resource_name: computed string

  confluent_network_link_service:
    is: Looks up the called end of a network link by its id or its name.
    accept:
      is: computed blocks
      environments: computed list(string)
      networks: computed list(string)
    description: computed string
    display_name: *name_or_id
    environment: *searched_environment
    id: *id_or_name
    network:
      is: computed blocks
      id: computed string
    resource_name: computed string

  confluent_organization:
    is: Looks up the organization that the Cloud API key belongs to.
    id: computed string. Id of the organization.
    resource_name: computed string. Confluent Resource Name (CRN) of the organization, for a role binding's
      `crnPattern`.

  confluent_peering:
    is: Looks up a peering by its id or its name.
    aws:
      is: computed blocks
      account: computed string
      customer_region: computed string
      routes: computed list(string)
      vpc: computed string
    azure:
      is: computed blocks
      customer_region: computed string
      tenant: computed string
      vnet: computed string
    display_name: *name_or_id
    environment: *searched_environment
    gcp:
      is: computed blocks
      import_custom_routes: computed bool
      project: computed string
      vpc_network: computed string
    id: *id_or_name
    network:
      is: computed blocks
      id: computed string

  confluent_private_link_access:
    is: Looks up a cloud account's access to a private network, by its id or its name.
    aws:
      is: computed blocks
      account: computed string
    azure:
      is: computed blocks
      subscription: computed string
    display_name: *name_or_id
    environment: *searched_environment
    gcp:
      is: computed blocks
      project: computed string
    id: *id_or_name
    network:
      is: computed blocks
      id: computed string

  confluent_private_link_attachment:
    is: Looks up a private link attachment by its id.
    aws:
      is: computed blocks
      vpc_endpoint_service_name: computed string
    azure:
      is: computed blocks
      private_link_service_alias: computed string
      private_link_service_resource_id: computed string
    cloud: computed string
    display_name: computed string
    dns_domain: computed string
    environment: *searched_environment
    gcp:
      is: computed blocks
      private_service_connect_service_attachment: computed string
    id: required string. Id of the one to find.
    region: computed string
    resource_name: computed string

  confluent_private_link_attachment_connection:
    is: Looks up an endpoint's connection to a private link attachment, by its id.
    aws:
      is: computed blocks
      vpc_endpoint_id: computed string
    azure:
      is: computed blocks
      private_endpoint_resource_id: computed string
    display_name: computed string
    environment: *searched_environment
    gcp:
      is: computed blocks
      private_service_connect_connection_id: computed string
    id: required string. Id of the one to find.
    private_link_attachment:
      is: computed blocks
      id: computed string
    resource_name: computed string

  confluent_provider_integration:
    is: Looks up an integration with an AWS account by its id or its name.
    aws:
      is: computed blocks
      customer_role_arn: computed string
      external_id: computed string
      iam_role_arn: computed string
    display_name: *name_or_id
    environment: *searched_environment
    id: *id_or_name
    usages: computed list(string)

  confluent_provider_integration_authorization:
    is: Reads the identities on both sides of an integration with Azure or Google Cloud.
    azure:
      is: computed blocks
      confluent_multi_tenant_app_id: computed string
      customer_azure_tenant_id: computed string
    environment: *searched_environment
    gcp:
      is: computed blocks
      customer_google_service_account: computed string
      google_service_account: computed string
    id: required string. Id of the integration.
    provider_integration_id: computed string

  confluent_provider_integration_setup:
    is: Looks up an integration with Azure or Google Cloud by its id or its name.
    cloud: computed string
    display_name: *name_or_id
    environment: *searched_environment
    id: *id_or_name
    status: computed string
    usages: computed list(string)

  confluent_role_binding:
    is: Looks up a role binding by its id.
    crn_pattern: computed string
    id: required string. Id of the one to find.
    principal: computed string
    role_name: computed string

  confluent_rtce_topic:
    is: Looks up a topic that is offered to the Real-Time Context Engine.
    api_version: computed string
    cloud: computed string
    description: computed string
    environment: *searched_environment
    kafka_cluster: *topic_cluster
    kind: computed string
    region: computed string
    resource_name: computed string
    topic_name: required string. Name of the topic.

  confluent_schema:
    is: Looks up one schema of a subject by the schema's id.
    credentials: *registry_credentials
    format: computed string
    hard_delete: computed bool
    metadata:
      is: optional block. Plays no part in the search. Leave it out, and read it as an output.
      properties: optional computed map(string)
      sensitive: optional computed list(string)
      tags:
        is: optional blocks
        key: optional computed string
        value: optional computed list(string)
    recreate_on_update: computed bool
    rest_endpoint: *registry_rest_endpoint
    ruleset:
      is: optional block. Plays no part in the search. Leave it out, and read it as an output.
      domain_rules:
        is: optional blocks
        disabled: optional bool
        doc: optional string
        expr: optional string
        kind: required string
        mode: required string
        name: required string
        on_failure: optional string
        on_success: optional string
        params: optional computed map(string)
        tags: optional computed list(string)
        type: required string
      encoding_rules:
        is: optional blocks
        disabled: optional bool
        doc: optional string
        expr: optional string
        kind: required string
        mode: required string
        name: required string
        on_failure: optional string
        on_success: optional string
        params: optional computed map(string)
        tags: optional computed list(string)
        type: required string
      migration_rules:
        is: optional blocks
        disabled: optional bool
        doc: optional string
        expr: optional string
        kind: required string
        mode: required string
        name: required string
        on_failure: optional string
        on_success: optional string
        params: optional computed map(string)
        tags: optional computed list(string)
        type: required string
    schema: computed string
    schema_identifier: required number. Id of the schema in the registry, as messages carry it. This is not its version.
    schema_reference:
      is: computed blocks
      name: computed string
      subject_name: computed string
      version: computed number
    schema_registry_cluster: *schema_registry_cluster
    skip_validation_during_plan: computed bool
    subject_name: required string. Subject that it is registered under.
    version: computed number

  confluent_schema_registry_cluster:
    is: Looks up the Schema Registry of an environment. It appears with the environment's first Kafka cluster.
    api_version: *api_version
    catalog_endpoint: computed string. REST endpoint of the Stream Catalog.
    cloud: computed string. Cloud that the registry runs in.
    display_name: optional computed string. Exact name of the registry. Not needed if the environment has only one.
    environment:
      is: required block. The environment to look in.
      id: required string. Id of the environment.
    id: optional computed string. Id of the registry. Not needed if the environment has only one.
    kind: *kind
    package: >-
      computed string. Stream Governance package: `ESSENTIALS` or `ADVANCED`.
    private_regional_rest_endpoints: computed map(string). Private REST endpoints of the registry, by region.
    private_rest_endpoint: computed deprecated string. Private REST endpoint of the registry.
    region: computed string. Region that the registry runs in.
    resource_name: computed string. Confluent Resource Name (CRN) of the registry, for a role binding's `crnPattern`.
    rest_endpoint: computed string. Public REST endpoint of the registry.

  confluent_schema_registry_cluster_config:
    is: Reads the settings that a Schema Registry applies to subjects that have none of their own.
    compatibility_group: computed string
    compatibility_level: computed string
    credentials: *registry_credentials
    normalize: computed bool
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster

  confluent_schema_registry_cluster_mode:
    is: Reads whether a Schema Registry takes new schemas.
    credentials: *registry_credentials
    mode: computed string
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster

  confluent_schema_registry_clusters:
    is: Lists the Schema Registries of the organization.
    clusters:
      is: computed blocks
      api_version: computed string
      catalog_endpoint: computed string
      cloud: computed string
      display_name: computed string
      environment:
        is: computed blocks
        id: computed string
      id: computed string
      kind: computed string
      package: computed string
      private_regional_rest_endpoints: computed map(string)
      private_rest_endpoint: computed deprecated string
      region: computed string
      resource_name: computed string
      rest_endpoint: computed string
    environment:
      is: optional block. Looks in this environment only.
      id: required string. Id of the environment, such as `env-abc123`.

  confluent_schema_registry_dek:
    is: Looks up the data key (DEK) that encrypts the fields of a subject.
    algorithm: optional string. `AES256_GCM`, the default, `AES128_GCM` or `AES256_SIV`.
    credentials: *registry_credentials
    encrypted_key_material: computed string
    hard_delete: computed bool
    kek_name: required string. Name of the `SchemaRegistryKek` that protects the key.
    key_material: computed string
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    subject_name: required string. Subject whose fields the key encrypts.
    version: optional number. Which of the subject's keys to read, 1 by default.

  confluent_schema_registry_kek:
    is: Looks up a key that protects data keys (a KEK) by its name.
    credentials: *registry_credentials
    doc: computed string
    hard_delete: computed bool
    kms_key_id: computed string
    kms_type: computed string
    name: required string. Name of the key in the registry.
    properties: computed map(string)
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    shared: computed bool

  confluent_schemas:
    is: Lists the schemas in a Schema Registry.
    credentials: *registry_credentials
    filter:
      is: optional block. Keeps only subjects with a prefix or only the latest versions, or adds the deleted ones.
      deleted: optional bool
      latest_only: optional bool
      subject_prefix: optional string
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    schemas:
      is: computed blocks
      format: computed string
      schema: computed string
      schema_identifier: computed number
      schema_reference:
        is: computed blocks
        name: computed string
        subject_name: computed string
        version: computed number
      subject_name: computed string
      version: computed number

  confluent_service_account:
    is: Looks up a service account by its id or its name.
    api_version: *api_version
    description: computed string. What the service account is for.
    display_name: optional computed string. Exact name of the service account. Give this or `id`.
    id: optional computed string. Id of the service account. Give this or `displayName`.
    kind: *kind

  confluent_subject_config:
    is: Reads the settings of one Schema Registry subject.
    alias: computed string
    compatibility_group: computed string
    compatibility_level: computed string
    credentials: *registry_credentials
    normalize: computed bool
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    subject_name: required string. Name of the subject.

  confluent_subject_mode:
    is: Reads whether one Schema Registry subject takes new schemas.
    credentials: *registry_credentials
    mode: computed string
    rest_endpoint: *registry_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    subject_name: required string. Name of the subject.

  confluent_tableflow_topic:
    is: Looks up the table that Tableflow fills from a topic.
    azure_data_lake_storage_gen_2:
      is: computed blocks
      container_name: computed string
      provider_integration_id: computed string
      storage_account_name: computed string
      storage_region: computed string
      table_path: computed string
    byob_aws:
      is: computed blocks
      bucket_name: computed string
      bucket_region: computed string
      provider_integration_id: computed string
    credentials: *tableflow_credentials
    data_retention_ms: computed string
    display_name: required string. Name of the topic.
    enable_compaction: computed bool
    enable_partitioning: computed bool
    environment: *searched_environment
    error_handling:
      is: computed blocks
      log_target: computed string
      mode: computed string
    kafka_cluster: *topic_cluster
    managed_storage:
      is: computed blocks
    metadata_column_naming_scheme: computed string
    record_failure_strategy: computed string
    retention_ms: computed string
    suspended: computed bool
    table_formats: computed list(string)
    table_path: computed string
    write_mode: computed string

  confluent_tag:
    is: Looks up a Stream Catalog tag by its name.
    credentials: *registry_credentials
    description: computed string
    entity_types: computed list(string)
    name: required string. Name of the tag.
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    version: computed number

  confluent_tag_binding:
    is: Looks up a tag on one entry of the Stream Catalog, and fails if it is not there.
    credentials: *registry_credentials
    entity_name: *entity_name
    entity_type: *entity_type
    rest_endpoint: *catalog_rest_endpoint
    schema_registry_cluster: *schema_registry_cluster
    tag_name: required string. Name of the tag.

  confluent_transit_gateway_attachment:
    is: Looks up a transit gateway attachment by its id or its name.
    aws:
      is: computed blocks
      ram_resource_share_arn: computed string
      routes: computed list(string)
      transit_gateway_attachment_id: computed string
      transit_gateway_id: computed string
    display_name: *name_or_id
    environment: *searched_environment
    id: *id_or_name
    network:
      is: computed blocks
      id: computed string

  confluent_user:
    is: Looks up a person in the organization. Give exactly one of `id`, `email` and `fullName`.
    api_version: computed string
    email: optional computed string. The person's email address.
    full_name: optional computed string. The person's name, exactly as Confluent Cloud has it.
    id: optional computed string. Id of the user, such as `u-abc123`.
    kind: computed string

  confluent_users:
    is: Lists the ids of the people in the organization.
    ids: computed list(string)
