name: founding-mistake
description: An ACL with no REST endpoint and no credentials, which preview refuses
runtime: nodejs
config:
  serviceAccount:
    type: string
    description: The name of an existing service account that may manage ACLs.
    default: platform
  cku:
    type: integer
    description: The size of the dedicated cluster.
    default: 1
  environmentId:
    type: string
    description: An existing environment for the cluster. Without it, the stack makes its own.
    default: ""
