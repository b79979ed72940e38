# What the composer package offers. docs/adding-a-package.md describes the format.
version: 1
settings:
  only:
    - project
    - region
    - zone
    - credentials
    - access_token
    - scopes
    - impersonate_service_account
    - impersonate_service_account_delegates
    - billing_project
    - user_project_override
    - request_reason
    - request_timeout
    - poll_interval
    - default_labels
    - universe_domain
    - composer_custom_endpoint
    - storage_custom_endpoint
    - iam_credentials_custom_endpoint
  descriptions:
    project: The project of resources that name none. Defaults to GOOGLE_PROJECT.
    region: The region of resources that name none. Defaults to GOOGLE_REGION.
    zone: A zone, which gives the region where that is not set. Defaults to GOOGLE_ZONE.
    credentials: A credentials file, as its text or its path. Defaults to GOOGLE_CREDENTIALS, or the application default credentials.
    access_token: An OAuth token, in place of `credentials`. It is not renewed. Defaults to GOOGLE_OAUTH_ACCESS_TOKEN.
    scopes: The OAuth scopes to ask for.
    impersonate_service_account: A service account to act as. Defaults to GOOGLE_IMPERSONATE_SERVICE_ACCOUNT.
    impersonate_service_account_delegates: The chain of accounts through which it is reached.
    billing_project: The project whose quota the calls use, under `user_project_override`. Defaults to GOOGLE_BILLING_PROJECT.
    user_project_override: Whether calls are billed to `billing_project`. Defaults to USER_PROJECT_OVERRIDE.
    request_reason: A reason for the audit log. Defaults to CLOUDSDK_CORE_REQUEST_REASON.
    request_timeout: How long one HTTP request may take, such as "2m".
    poll_interval: The time between looks at an operation. The default is "10s".
    default_labels: Labels for every environment.
    universe_domain: The domain of Google's APIs, where it is not googleapis.com.
    composer_custom_endpoint: Composer's URL, ending in /v1/. Defaults to GOOGLE_COMPOSER_CUSTOM_ENDPOINT.
    storage_custom_endpoint: Cloud Storage's URL, ending in /storage/v1/. Defaults to GOOGLE_STORAGE_CUSTOM_ENDPOINT.
    iam_credentials_custom_endpoint: The URL that gives a service account's tokens, ending in /v1/. Defaults to GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT.

resources:
  google_composer_environment:
    name: Environment
    description: A Cloud Composer environment. A failed install of packages never replaces it.
    auto_name: {attribute: name, max_length: 63}
    integers: ["**.node_count", "**.scheduler_count", "**.disk_size_gb", "**.retention_days", "**.count", "**.min_count", "**.max_count"]
    computed: [config, storage_config, config.software_config]
    omit: [terraform_labels]
    descriptions:
      name: The environment's name, in lower case. By default it is made from the resource's name.
      project: The project. The default is the provider's.
      region: The region. The default is the provider's.
      labels: Labels of your own. Others on the environment are left alone.
      effective_labels: All the labels that the environment has.
      storage_config: An existing bucket to use, in place of a new one.
      config: The environment's software, machines and network.
      config.airflow_uri: The address of Airflow's web interface.
      config.dag_gcs_prefix: The folder from which DAGs are read, as a gs:// URL.
      config.software_config.image_version: The versions of Composer and Airflow, such as composer-3-airflow-2.
      config.software_config.env_variables: Environment variables for Airflow's processes.
      config.software_config.airflow_config_overrides: Airflow settings, keyed as section-name.
      config.software_config.pypi_packages: >-
        Python packages in lower case, each with a specifier. Packages that were never declared here are left alone.
        The output lists all that the environment has.
  composer_extra_packages:
    own: true
