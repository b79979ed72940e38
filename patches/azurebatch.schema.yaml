# What the azurebatch package offers of azurerm. docs/adding-a-package.md describes the format.
version: 1
everywhere:
  integers:
    - max_tasks_per_node
    - data_disks.disk_size_gb
    - data_disks.lun
    - fixed_scale.target_dedicated_nodes
    - fixed_scale.target_low_priority_nodes
    - start_task.task_retry_maximum
    - "**.backend_port"
    - "**.priority"
    - "**.uid"
    - "**.gid"
  # Upstream takes a list for each of these, and sends only its first element.
  single:
    - node_placement
    - task_scheduling_policy
    - windows
    - start_task.container
    - start_task.container.registry
    - mount.azure_file_share
    - mount.cifs_mount
    - mount.nfs_mount
    - user_accounts.linux_user_configuration
    - user_accounts.windows_user_configuration
  omit: [certificate] # Azure has retired certificates in Batch accounts.

settings:
  only:
    - subscription_id
    - tenant_id
    - auxiliary_tenant_ids
    - client_id
    - client_id_file_path
    - client_secret
    - client_secret_file_path
    - client_certificate
    - client_certificate_path
    - client_certificate_password
    - oidc_token
    - oidc_token_file_path
    - oidc_request_token
    - oidc_request_url
    - ado_pipeline_service_connection_id
    - use_cli
    - use_msi
    - use_oidc
    - use_aks_workload_identity
    - msi_endpoint
    - environment
    - metadata_host
    - resource_provider_registrations
  descriptions:
    subscription_id: The subscription that holds the Batch account. Defaults to ARM_SUBSCRIPTION_ID.
    tenant_id: The tenant to sign in to. Defaults to ARM_TENANT_ID.
    auxiliary_tenant_ids: Further tenants to get tokens for, such as one that holds an image gallery.
    client_id: The application or managed identity to sign in as. Defaults to ARM_CLIENT_ID.
    client_id_file_path: A file that holds `client_id`. Defaults to ARM_CLIENT_ID_FILE_PATH.
    client_secret: The application's secret. Defaults to ARM_CLIENT_SECRET.
    client_secret_file_path: A file that holds `client_secret`. Defaults to ARM_CLIENT_SECRET_FILE_PATH.
    client_certificate: The application's PKCS#12 bundle, in base64. Defaults to ARM_CLIENT_CERTIFICATE.
    client_certificate_path: A file that holds the bundle. Defaults to ARM_CLIENT_CERTIFICATE_PATH.
    client_certificate_password: The bundle's password. Defaults to ARM_CLIENT_CERTIFICATE_PASSWORD.
    oidc_token: An ID token to exchange. Defaults to ARM_OIDC_TOKEN.
    oidc_token_file_path: A file that holds `oidc_token`. Defaults to ARM_OIDC_TOKEN_FILE_PATH.
    oidc_request_token: The bearer token for `oidc_request_url`. Defaults to ARM_OIDC_REQUEST_TOKEN.
    oidc_request_url: Where a CI system hands out ID tokens. Defaults to ARM_OIDC_REQUEST_URL.
    ado_pipeline_service_connection_id: The Azure Pipelines service connection that gives ID tokens.
    use_cli: Whether the Azure CLI's session may be used. Defaults to ARM_USE_CLI, or true.
    use_msi: Whether to sign in with the machine's managed identity. Defaults to ARM_USE_MSI.
    use_oidc: Whether to sign in with an ID token. Defaults to ARM_USE_OIDC.
    use_aks_workload_identity: Whether to sign in with the pod's workload identity. Defaults to ARM_USE_AKS_WORKLOAD_IDENTITY.
    msi_endpoint: Where the managed identity gets its tokens. Defaults to ARM_MSI_ENDPOINT.
    environment: "The cloud: public, usgovernment or china. Defaults to ARM_ENVIRONMENT, or public."
    metadata_host: The host that lists a custom cloud's endpoints. Defaults to ARM_METADATA_HOSTNAME.
    resource_provider_registrations: Which services to register in the subscription. Defaults to ARM_RESOURCE_PROVIDER_REGISTRATIONS, or none.

resources:
  azurerm_batch_pool:
    name: Pool
    description: A pool of compute nodes in an Azure Batch account.
    auto_name: {attribute: name, max_length: 64, unique: [name, account_name, resource_group_name]}
    required: [container_configuration.container_registries.registry_server]
    computed: [task_scheduling_policy]
    descriptions:
      name: The pool's name within its account. By default it is made from the resource's name.
      resource_group_name: The resource group of the Batch account.
      account_name: The Batch account.
      display_name: A name for people to read.
      vm_size: The size of each node, such as Standard_D2s_v3.
      node_agent_sku_id: The Batch agent that fits the image, such as "batch.node.ubuntu 22.04".
      storage_image_reference: The nodes' image, by its id or by publisher, offer, sku and version.
      fixed_scale: A given number of nodes. Set this or `auto_scale`.
      auto_scale: A formula for the number of nodes. Set this or `fixed_scale`.
      max_tasks_per_node: How many tasks a node runs at once. The default is 1.
      identity: The user-assigned identities that nodes can use, for registries among other things.
      start_task: What each node runs when it joins the pool.
      metadata: Names and values for your own use.
      stop_pending_resize_operation: Whether an update may stop a resize that is under way. Otherwise the update fails.
      container_configuration: Makes the nodes able to run tasks in containers.
      container_configuration.type: DockerCompatible, which is the default, or CriCompatible.
      container_configuration.container_image_names: Images that each node pulls when it starts. A change replaces the pool; their order does not count.
      container_configuration.container_registries: Private registries to pull from. A change replaces the pool; their order does not count.
      container_configuration.container_registries.registry_server: The registry's host, such as example.azurecr.io.
      container_configuration.container_registries.user_name: The user to sign in as. Give it with a password, or give an identity.
      container_configuration.container_registries.password: The user's password. A new one replaces the pool.
      container_configuration.container_registries.user_assigned_identity_id: The id of one of the pool's identities, in place of a user name and a password.

functions:
  azurerm_batch_pool:
    name: getPool
    description: Looks up a pool of an Azure Batch account. Azure returns no passwords or keys.
    single:
      - auto_scale
      - fixed_scale
      - container_configuration
      - network_configuration
      - storage_image_reference
      - start_task
      - start_task.user_identity
      - start_task.user_identity.auto_user
      - mount.azure_blob_file_system
    descriptions:
      name: The pool's name within its account.
      resource_group_name: The resource group of the Batch account.
      account_name: The Batch account.
