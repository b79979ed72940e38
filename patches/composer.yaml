# What Bulkhead knows of google's Composer environment. docs/patch-files.md describes the format.
provider:
  variables:
    project: GOOGLE_PROJECT
    region: GOOGLE_REGION
    zone: GOOGLE_ZONE
    impersonate_service_account: GOOGLE_IMPERSONATE_SERVICE_ACCOUNT
    billing_project: GOOGLE_BILLING_PROJECT
    user_project_override: USER_PROJECT_OVERRIDE
    request_reason: CLOUDSDK_CORE_REQUEST_REASON
    composer_custom_endpoint: GOOGLE_COMPOSER_CUSTOM_ENDPOINT
    storage_custom_endpoint: GOOGLE_STORAGE_CUSTOM_ENDPOINT
    iam_credentials_custom_endpoint: GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT
  # These fill no setting: upstream refuses a token together with credentials, unless a variable gives it.
  other_variables: [GOOGLE_OAUTH_ACCESS_TOKEN, GOOGLE_CREDENTIALS, GOOGLE_CLOUD_KEYFILE_JSON, GCLOUD_KEYFILE_JSON]
  # A shared server gets only the variables that are listed, and must sign in as ExtraPackages does.
  plain_variables:
    - GOOGLE_APPLICATION_CREDENTIALS
    - GOOGLE_CLOUD_PROJECT
    - GCLOUD_PROJECT
    - CLOUDSDK_CORE_PROJECT
    - GCLOUD_REGION
    - CLOUDSDK_COMPUTE_REGION
    - GCLOUD_ZONE
    - CLOUDSDK_COMPUTE_ZONE
  secrets: [access_token, credentials]

resources:
  google_composer_environment:
    isolated: true # Composer takes none of the provider's locks.
    id: >-
      cel.bind(project, self.project != null && self.project != '' ? self.project : provider.project,
      cel.bind(region, self.region != null && self.region != '' ? self.region : provider.region,
        project == '' || region == '' ? '' : 'projects/' + project + '/locations/' + region + '/environments/' + self.name))
    reread_failed_create: true
  composer_extra_packages:
    reread_failed_create: true
