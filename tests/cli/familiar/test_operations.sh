#!/bin/bash
# An operations script of the usual kind: it builds a queue manager, checks it, backs it up, rebuilds
# it under another name and removes both, by exit statuses and by cutting up the output.
set -euo pipefail
PATH=$(realpath "$1")/bin:$PATH
work=$(mktemp -d)
export FERRY_HOME=$work/home
cd "$work"

clean_up() {
    for name in $(dspmq -a | awk -F '[()]' '{ print $2 }'); do
        endmqm -p "$name"
    done
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' TERM INT
trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR

state() {
    dspmq -n -m "$1" | awk -F '[()]' '{ print $4 }'
}

depth() {
    echo "dis ql($2) curdepth" | runmqsc -e "$1" | sed -n 's/.*CURDEPTH(\([0-9]*\)).*/\1/p'
}

status_of() {
    local status=0
    "$@" >&2 || status=$?
    echo "$status"
}

cat >app.mqsc <<'END'
* Objects of the order system
DEFINE QLOCAL(APP.DLQ) REPLACE
DEFINE QLOCAL(APP.ORDERS) DEFPSIST(YES) MAXDEPTH(20000) +
       DESCR('Today''s orders') REPLACE
DEFINE QLOCAL(QM2) USAGE(XMITQ) REPLACE
DEFINE QREMOTE(APP.INVOICES) RNAME(INVOICES) RQMNAME(QM2) XMITQ(QM2) REPLACE
DEFINE CHANNEL(QM1.QM2) CHLTYPE(SDR) CONNAME('127.0.0.1(1415)') XMITQ(QM2) REPLACE
END

[[ $(status_of dspmq -m QM1) == 72 ]]
crtmqm -q -lc -lp 10 -ls 5 -lf 16384 -u APP.DLQ -c 'Order system' QM1
[[ $(status_of crtmqm QM1) == 8 ]]
[[ $(state QM1) == ENDED* ]]

started=$(strmqm QM1 2>&1) # Hangs if the daemon keeps the pipe.
[[ $started == *"'QM1' started."* && $(state QM1) == RUNNING ]]
[[ $(status_of strmqm QM1) == 5 ]]
dspmq | grep -E '^QMNAME\(QM1\) +STATUS\(Running\)$'

runmqsc -v QM1 <app.mqsc | grep 'No commands have a syntax error'
runmqsc QM1 <app.mqsc >app.out
grep '^5 MQSC commands read' app.out
grep '^All valid MQSC commands were processed' app.out
[[ $(status_of runmqsc QM1 <<<'DEFINE QLOCAL(APP.ORDERS)') == 10 ]]
queues=$(runmqsc QM1 <<<'DISPLAY QLOCAL(APP.*)' | awk '$1 ~ /^QUEUE\(/ { printf "%s ", $1 }')
[[ $queues == 'QUEUE(APP.DLQ) QUEUE(APP.ORDERS) ' ]]

printf 'one\ntwo\n' | amqsput APP.ORDERS
[[ $(depth QM1 APP.ORDERS) == 2 ]]
dmpmqcfg -m QM1 -t all -x all -o mqsc -a >backup.mqsc

endmqm -i QM1
[[ $(status_of runmqsc QM1 </dev/null) == 20 ]]
strmqm
[[ $(depth QM1 APP.ORDERS) == 2 ]]

crtmqm COPY
strmqm COPY
runmqsc COPY <backup.mqsc >restore.out
diff <(grep -v '^\*' backup.mqsc) <(dmpmqcfg -m COPY -a | grep -v '^\*')
runmqsc COPY <<<'DISPLAY QMGR DEADQ' | grep 'DEADQ(APP.DLQ)'

[[ $(status_of dltmqm QM1) == 5 ]]
for name in $(dspmq | sed 's/^QMNAME(\([^)]*\)).*/\1/'); do
    endmqm -w "$name"
    [[ $(state "$name") == 'ENDED NORMALLY' ]]
    dltmqm "$name"
done
[[ -z $(dspmq) && -z $(ls -A "$FERRY_HOME") ]]
