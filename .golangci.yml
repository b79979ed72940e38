# The standard linters, on tests too. The generated SDKs are modules of their own, which are compiled but not linted.
version: "2"
linters:
  default: standard
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-serial-runners: true
