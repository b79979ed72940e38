# What the build makes. The keys are those of pulumi/ci-mgmt, but for `packages`: ci-mgmt knows one package a
# repository. The Makefile's scripts and provider/cmd/sdkgen read this file.
provider: bulkhead
organization: pulumi-bulkhead
major-version: 0
languages:
  - nodejs
  - python
  - go
# One line a package. After adding one, run `make sdks`.
packages:
  - confluentcloud
  - kyuubi
  - azurebatch
  - composer
