# shellcheck shell=bash
# What the benchmarks share: a folder, the programs, and daemons that end with the script.
set -euo pipefail

build_dir=$(cd "$1" && pwd)
work=$(mktemp -d "$build_dir/bench.XXXXXX") # Not in /tmp, which may be memory.
export FERRY_HOME=$work PATH=$build_dir/bin:$build_dir/bench:$PATH
declare -A daemons=()

# start NAME [WRAPPER...]: runs that queue manager with $work/NAME.mqsc and any $work/NAME.ini,
# and waits until it is ready.
start() {
    local options=(--mqsc "$work/$1.mqsc")
    [[ ! -e $work/$1.ini ]] || options+=(--config "$work/$1.ini")
    rm -f "$work/ready"
    mkfifo "$work/ready"
    "${@:2}" ferry run "$1" "${options[@]}" >"$work/ready" 2>>"$work/$1.log" &
    daemons[$1]=$!
    read -r _ <"$work/ready" || { cat "$work/$1.log" >&2; exit 1; }
}

stop() {
    kill "${daemons[$1]}"
    wait "${daemons[$1]}"
    unset "daemons[$1]"
}

clean_up() {
    for name in "${!daemons[@]}"; do stop "$name" || true; done
    rm -rf "$work"
}
trap clean_up EXIT

# median FILE: of the numbers in it, one a line.
median() {
    sort -n "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}
