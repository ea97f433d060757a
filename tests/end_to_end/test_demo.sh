#!/bin/bash
# The demo succeeds, and leaves neither files nor processes behind.
set -euo pipefail
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

"$(dirname "$0")/../../tools/demo" "$1" | grep 'once each and in order'
[[ -z $(ls -A "$TMPDIR") ]]
if grep -qsaF "FERRY_HOME=$TMPDIR" /proc/[0-9]*/environ; then
    echo "a process of the demo is still running"
    exit 1
fi
