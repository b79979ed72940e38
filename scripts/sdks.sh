#!/usr/bin/env bash
# Generates the embedded schemas and the SDKs, or checks them: scripts/sdks.sh generate|check [PACKAGE...]
source "$(dirname "$0")/lib.sh"

mode=${1:-}
case "$mode" in
generate) flag=-check=false ;;
check) flag=-check ;;
*) die "usage: scripts/sdks.sh generate|check [PACKAGE...]" ;;
esac
shift

# The schema of confluentcloud is declared, and is only checked against a binary that the user names. The other
# schemas come from the pinned binaries.
export BULKHEAD_UPSTREAM_CONFLUENT=${BULKHEAD_UPSTREAM_CONFLUENT:-builtin}
export BULKHEAD_REGISTRY=off
if [ "$*" != confluentcloud ]; then
	scripts/tools.sh programs
	for name in $upstreams; do
		variable=BULKHEAD_UPSTREAM_$(tr '[:lower:]' '[:upper:]' <<<"$name")
		[ -n "${!variable:-}" ] || export "$variable=$tools/bin/terraform-provider-$name"
	done
fi

scripts/build.sh sdkgen
slow "Generating the SDKs" bin/sdkgen $flag "$@"
