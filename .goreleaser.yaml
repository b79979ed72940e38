# Run by `make dist`. On a tag that matches provider/internal/version, `goreleaser release --clean` publishes the same files.
version: 2
project_name: bulkhead

before:
  hooks:
    - scripts/dist.sh sdks {{ .Version }}

builds:
  - main: ./provider/cmd/bulkhead
    binary: bulkhead
    env: [CGO_ENABLED=0]
    # scripts/dist.sh rewrites the next two lines for a build of this machine's platform alone.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/pulumi-bulkhead/bulkhead/provider/internal/version.Version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      # Every plugin is this binary under another name, so it is linked once and archived several times.
      post: scripts/dist.sh plugins "{{ .Path }}" {{ .Os }} {{ .Arch }}

archives:
  - name_template: "bulkhead-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    files: [LICENSE, README.md*]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: bin/packed/*

release:
  extra_files:
    - glob: bin/packed/*

snapshot:
  version_template: "{{ .Env.VERSION }}"

changelog:
  disable: true
