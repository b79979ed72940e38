#!/usr/bin/env bash
# Runs every Go test once. `make test` does the set-up first.
source "$(dirname "$0")/lib.sh"

# These packages are concurrent and do not import Pulumi, which would take minutes to compile again for the detector.
concurrent='/provider/internal/(guard|serve|runner/(worker|install)|packages/confluentcloud/(builtin|sandbox))(/|$)'
# These tests in them count memory or sweep inputs. The detector adds nothing to them but many minutes.
long='^(TestMemoryAndOpenFilesStayFlat|TestEveryFieldMayBeNullOrMissing)$'

# Tests note here each diagnostic code that they trigger.
BULKHEAD_TEST_LEDGER=$(mktemp -d)
export BULKHEAD_TEST_LEDGER
trap 'rm -rf "$BULKHEAD_TEST_LEDGER"' EXIT

slow "Downloading the Go modules of the tests" download -test ./...
# The test that installs from git works offline, and Go then reads modules that no build for this platform needs.
GOMAXPROCS=16 go mod graph >/dev/null
GOMAXPROCS=16 go -C sdk/go/confluentcloud mod download
all=$(go list ./...)
raced=$(grep -E "$concurrent" <<<"$all")
plain=$(grep -Ev "$concurrent" <<<"$all")
# `make lint` runs all of vet.
flags=(-count=1 -vet=off -timeout=40m)
status=0

# shellcheck disable=SC2086
if have "$(go env CC)"; then
	CGO_ENABLED=1 slow "Testing the concurrent packages with the race detector" \
		go test -race "${flags[@]}" -skip "$long" $raced || status=$?
	slow "Running their long tests without it" \
		go test "${flags[@]}" -run "$long" ./provider/internal/serve ./provider/internal/packages/confluentcloud/builtin || status=$?
else
	lacking "the race detector needs a C compiler"
	plain=$all
fi
# shellcheck disable=SC2086
slow "Testing the other packages, and the examples through the pulumi CLI" go test "${flags[@]}" $plain || status=$?
[ $status -eq 0 ] || die "tests failed"

say "Checking that every diagnostic code was triggered"
BULKHEAD_TEST_LEDGER_COMPLETE=1 go test "${flags[@]}" ./provider/internal/diag -run TestEveryCode
