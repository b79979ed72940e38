# What confluentcloud offers, and where its Pulumi schema differs from Confluent's wire schema. The result is the
# schema of pulumi-confluentcloud, so that its SDKs and its stacks work unchanged. See docs/adding-a-package.md.
version: 1

everywhere:
  integers: ["**"] # Upstream has no fractions.
  secret: ["**.credentials"]

settings:
  omit: [user_agent_suffix] # Newer than the pinned upstream.

resources:
  confluent_access_point:
  confluent_api_key:
    auto_name: {attribute: display_name}
    single: [managed_resource.environment]
  confluent_business_metadata:
    auto_name: {attribute: name, identifier: true} # Upstream refuses "-" in the name.
    computed: [attribute_definition]
  confluent_business_metadata_binding:
  confluent_byok_key:
    computed: [aws, azure, gcp]
  confluent_catalog_entity_attributes:
  confluent_catalog_integration:
  confluent_certificate_authority:
  confluent_certificate_pool:
  confluent_cluster_link:
    rename: {link_name: link}
    auto_name: {attribute: link_name}
  confluent_connect_artifact:
  confluent_connector:
  confluent_custom_connector_plugin:
  confluent_custom_connector_plugin_version:
  confluent_dns_forwarder:
  confluent_dns_record:
    computed: [private_link_access_point]
  confluent_environment:
    auto_name: {attribute: display_name}
    computed: [stream_governance]
  confluent_flink_artifact:
    required: [versions.version]
  confluent_flink_compute_pool:
  confluent_flink_compute_pool_config:
  confluent_flink_connection:
    computed: [compute_pool, environment, organization, principal]
  confluent_flink_materialized_table:
    computed: [compute_pool, distribution, environment, organization, principal]
  confluent_flink_statement:
    computed: [compute_pool, environment, organization, principal]
  confluent_gateway:
    computed:
      - aws_egress_private_link_gateway
      - aws_ingress_private_link_gateway
      - aws_private_network_interface_gateway
      - azure_egress_private_link_gateway
      - azure_ingress_private_link_gateway
      - gcp_ingress_private_service_connect_gateway
  confluent_group_mapping:
  confluent_identity_pool:
  confluent_identity_provider:
  confluent_invitation:
  confluent_ip_filter:
  confluent_ip_group:
  confluent_kafka_acl:
  confluent_kafka_client_quota:
  confluent_kafka_cluster:
    auto_name: {attribute: display_name}
    single: [basic, standard]
    computed: [byok_key, network]
  confluent_kafka_cluster_config:
  confluent_kafka_mirror_topic:
  confluent_kafka_topic:
    former_names: {httpEndpoint: rest_endpoint}
  confluent_ksql_cluster:
  confluent_network:
    computed: [aws, azure, dns_config, gcp, zone_info]
  confluent_network_link_endpoint:
  confluent_network_link_service:
    computed: [accept]
  confluent_peering:
  confluent_plugin:
  confluent_private_link_access:
  confluent_private_link_attachment:
  confluent_private_link_attachment_connection:
  confluent_provider_integration:
  confluent_provider_integration_authorization:
  confluent_provider_integration_setup:
  confluent_role_binding:
  confluent_rtce_topic:
  confluent_schema:
    computed: [metadata]
  confluent_schema_exporter:
    auto_name: {attribute: name}
  confluent_schema_registry_cluster_config:
  confluent_schema_registry_cluster_mode:
  confluent_schema_registry_dek:
  confluent_schema_registry_kek:
    auto_name: {attribute: name}
  confluent_service_account:
    auto_name: {attribute: display_name}
  confluent_subject_config:
  confluent_subject_mode:
  confluent_tableflow_topic:
    computed: [error_handling]
  confluent_tag:
    auto_name: {attribute: name, identifier: true} # Upstream refuses "-" in the name.
  confluent_tag_binding:
  confluent_tf_importer:
  confluent_transit_gateway_attachment:

functions:
  confluent_access_point:
  confluent_business_metadata:
  confluent_business_metadata_binding:
  confluent_byok_key:
  confluent_catalog_integration:
  confluent_certificate_authority:
  confluent_certificate_pool:
    by_id: true
  confluent_cluster_link:
  confluent_connect_artifact:
  confluent_dns_record:
  confluent_endpoint:
    single: [endpoints.environment]
  confluent_environment:
    by_id: true
    computed: [stream_governance]
  confluent_environments:
  confluent_flink_artifact:
    by_id: true
  confluent_flink_compute_pool:
    by_id: true
  confluent_flink_compute_pool_config:
    required: [id]
  confluent_flink_connection:
    computed: [compute_pool, environment, organization, principal]
  confluent_flink_materialized_table:
    computed: [compute_pool, environment, organization, principal]
  confluent_flink_region:
  confluent_gateway:
  confluent_gateways:
  confluent_group_mapping:
    by_id: true
  confluent_identity_pool:
    by_id: true
  confluent_identity_provider:
    by_id: true
  confluent_invitation:
  confluent_ip_addresses:
  confluent_ip_filter:
  confluent_ip_group:
  confluent_kafka_client_quota:
  confluent_kafka_cluster:
    by_id: true
  confluent_kafka_clusters:
    optional: [clusters.basic, clusters.dedicated, clusters.enterprise, clusters.freight, clusters.standard]
    single: [clusters.dedicated, clusters.environment]
  confluent_kafka_topic:
  confluent_ksql_cluster:
    by_id: true
  confluent_network:
    by_id: true
    computed: [aws, azure, dns_config, gcp]
  confluent_network_link_endpoint:
  confluent_network_link_service:
    by_id: true
    single: [accept]
  confluent_organization:
  confluent_peering:
    by_id: true
  confluent_private_link_access:
    by_id: true
  confluent_private_link_attachment:
  confluent_private_link_attachment_connection:
  confluent_provider_integration:
    by_id: true
  confluent_provider_integration_authorization:
  confluent_provider_integration_setup:
    by_id: true
  confluent_role_binding:
  confluent_rtce_topic:
  confluent_schema:
    computed: [metadata, metadata.tags]
  confluent_schema_registry_cluster:
    by_id: true
  confluent_schema_registry_cluster_config:
  confluent_schema_registry_cluster_mode:
  confluent_schema_registry_clusters:
    deprecated: [clusters.private_rest_endpoint]
    single: [clusters.environment]
    computed: [environment]
  confluent_schema_registry_dek:
  confluent_schema_registry_kek:
  confluent_schemas:
  confluent_service_account:
    by_id: true
  confluent_subject_config:
  confluent_subject_mode:
  confluent_tableflow_topic:
  confluent_tag:
  confluent_tag_binding:
  confluent_transit_gateway_attachment:
    by_id: true
  confluent_user:
    by_id: true
  confluent_users:
