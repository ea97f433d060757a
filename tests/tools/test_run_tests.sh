#!/bin/sh
# tools/run-tests and the test programs' main function notice each way in which a test can fail,
# and leave nothing behind.
set -eu

build=$1
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "$1"
    cat output
    exit 1
}

# expect STATUS LAST_LINE TEST...
expect() {
    expected="$1 $2"
    shift 2
    status=0
    "$root/tools/run-tests" "$build" "$@" >output 2>&1 || status=$?
    [ "$status $(tail -n 1 output)" = "$expected" ] || fail "$*: expected $expected, got $status"
}

expect_shown() {
    grep -q "$1" output || fail "the output lacks: $1"
}

fake() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

fake passes 'echo "2 passed, 0 failed, 1 skipped"'
fake fails 'echo "the cause"; echo "1 passed, 2 failed"; exit 1'
fake crashes 'echo "1 passed, 0 failed"; kill -KILL $$'
fake says_nothing 'true'
fake passes.sh "[ \"\$1\" = '$build' ]"
fake fails.sh 'exit 1'
fake skips.sh 'echo "needs luck"; exit 77'
fake hangs.sh 'sleep 60'

expect 0 "3 passed, 0 failed, 2 skipped" passes passes.sh skips.sh
expect_shown "needs luck"
expect 1 "2 passed, 3 failed" fails fails.sh passes.sh
expect_shown "the cause"
expect 1 "1 passed, 1 failed" crashes
expect 1 "0 passed, 1 failed" says_nothing
(TEST_LIMIT_SECONDS=0.1 && export TEST_LIMIT_SECONDS && expect 1 "0 passed, 1 failed" hangs.sh)

# The specimen's tests misbehave only on request.
mkdir temporary
specimen=$build/tests/tools/test_specimen
fake specimen "TMPDIR='$scratch/temporary' MISBEHAVE='$scratch/pid' exec '$specimen'"
expect 1 "1 passed, 2 failed, 1 skipped" specimen
expect_shown "skip can_skip: on request"
rmdir temporary || fail "a test's folder was left behind"
[ ! -e "/proc/$(cat pid)" ] || fail "a test's daemon was left running"

# Nobody looks at how these children end, so only their reports can fail the test.
if grep -q -e -fsanitize=address "$build/state/flags"; then
    for fault in overflow:"signed integer overflow" use_after_free:heap-use-after-free; do
        fake faulty "FAULT=${fault%%:*} exec '$specimen' child"
        expect 1 "1 passed, 1 failed" faulty
        expect_shown "${fault#*:}"
    done
fi
