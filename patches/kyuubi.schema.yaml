# What kyuubi offers. Its two types are the package's own, and its settings are the helm provider's.
# See docs/adding-a-package.md.
version: 1

settings:
  only: [kubernetes, registries, helm_driver, repository_config_path, repository_cache, registry_config_path]
  secret: [kubernetes.token, kubernetes.password, kubernetes.client_key, kubernetes.exec.env, registries.password]
  descriptions:
    kubernetes: How to reach the cluster. No kubeconfig file is read unless it is named here or in `KUBE_CONFIG_PATH`.
    kubernetes.config_path: The path of a kubeconfig file. The default is `KUBE_CONFIG_PATH`.
    kubernetes.config_paths: Several kubeconfig files to merge. `KUBE_CONFIG_PATHS` wins over both settings.
    kubernetes.config_context: The context to use in place of the file's current one. The default is `KUBE_CTX`.
    kubernetes.config_context_auth_info: The user to use in place of the context's. The default is `KUBE_CTX_AUTH_INFO`.
    kubernetes.config_context_cluster: The cluster to use in place of the context's. The default is `KUBE_CTX_CLUSTER`.
    kubernetes.host: The API server's URL. The default is `KUBE_HOST`.
    kubernetes.cluster_ca_certificate: The cluster's certificate authority, as PEM. The default is `KUBE_CLUSTER_CA_CERT_DATA`.
    kubernetes.tls_server_name: The name to expect in the server's certificate. The default is `KUBE_TLS_SERVER_NAME`.
    kubernetes.insecure: Whether to accept any certificate from the server. The default is `KUBE_INSECURE`.
    kubernetes.proxy_url: A proxy on the way to the server. The default is `KUBE_PROXY_URL`.
    kubernetes.token: A bearer token. The default is `KUBE_TOKEN`.
    kubernetes.client_certificate: A client certificate, as PEM. The default is `KUBE_CLIENT_CERT_DATA`.
    kubernetes.client_key: That certificate's key, as PEM. The default is `KUBE_CLIENT_KEY_DATA`.
    kubernetes.username: A user name for basic authentication. The default is `KUBE_USER`.
    kubernetes.password: That user's password. The default is `KUBE_PASSWORD`.
    kubernetes.exec: A program that prints credentials.
    kubernetes.exec.api_version: The version of its output, such as `client.authentication.k8s.io/v1`.
    kubernetes.exec.command: The program.
    kubernetes.exec.args: Its arguments.
    kubernetes.exec.env: Variables to add to its environment.
    registries: OCI registries to sign in to.
    registries.url: The registry, as `oci://host`.
    registries.username: The user name there.
    registries.password: That user's password.
    helm_driver: Where Helm keeps its record of each revision, `secret` or `configmap`. The default is `HELM_DRIVER`, or else `secret`.
    repository_config_path: The file that lists named repositories. The default is `HELM_REPOSITORY_CONFIG_PATH`, or else Helm's.
    repository_cache: The folder for downloaded charts. The default is `HELM_REPOSITORY_CACHE`, or else Helm's.
    registry_config_path: The file with sign-ins to registries. The default is `HELM_REGISTRY_CONFIG_PATH`, or else Helm's.

everywhere:
  integers: ["**"]

resources:
  kyuubi_release:
    own: true
    auto_name: {attribute: name, max_length: 49, unique: [name, namespace]}
    rename: &groups
      kyuubi_conf.files_from: filesFrom
      hadoop_conf.files_from: filesFrom
      spark_conf.files_from: filesFrom
      flink_conf.files_from: filesFrom
      trino_conf.files_from: filesFrom

functions:
  kyuubi_values:
    own: true
    rename: *groups
