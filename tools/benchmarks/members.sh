# shellcheck shell=bash disable=SC2154 # common.sh sets work and daemons.
# Three replicas of queue manager GROUP on loopback, with the default settings. They share
# $work/GROUP.mqsc, and each has the folder of its name as its FERRY_HOME.
members=(a b c)

at() { FERRY_HOME=$work/$1 "${@:2}"; }

launch_member() {
    FERRY_HOME=$work/$1 ferry run GROUP --config "$work/$1.ini" >/dev/null 2>>"$work/$1.log" &
    daemons["$1"]=$!
}

crash_member() {
    kill -KILL "${daemons[$1]}"
    wait "${daemons[$1]}" 2>/dev/null || true
}

# Sets `active` once that member serves, and sees both others standing by with votes.
await_group() {
    local status deadline=$((SECONDS + 300))
    while ((SECONDS < deadline)); do
        for active in "${members[@]}"; do
            status=$(at "$active" ferry replica status 2>/dev/null) || continue
            [[ $status == *"active member is $active."* ]] &&
                (($(grep -c 'standby  *yes' <<<"$status") == 2)) &&
                at "$active" ferry status >/dev/null 2>&1 && return
        done
        sleep 0.1
    done
    tail "$work"/?.log >&2
    exit 1
}

# form_group PORT PORT PORT
form_group() {
    local name
    ferry replica keygen "$work/group.key" >/dev/null
    for name in "${members[@]}"; do
        cat >"$work/$name.ini" <<END
[qmgr]
mqsc = GROUP.mqsc
[replica]
node = $name
members = a=127.0.0.1:$1, b=127.0.0.1:$2, c=127.0.0.1:$3
secret = group.key
END
        launch_member "$name"
    done
    await_group
}

# form_watched_group: one with the queue DEEP, and with all that watch() needs. It takes four ports.
form_watched_group() {
    client_port=${PORT:-17410}
    cat >"$work/GROUP.mqsc" <<END
DEFINE QLOCAL(Q)
DEFINE QLOCAL(DEEP) MAXDEPTH(999999999)
DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)
DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT($client_port) CONTROL(QMGR)
SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)
SET AUTHREC OBJTYPE(QUEUE) PROFILE(Q) PRINCIPAL('app') AUTHADD(PUT,GET)
END
    form_group $((client_port + 1)) $((client_port + 2)) $((client_port + 3))
    at "$active" ferry cert >"$work/group.pem"
    echo secret-word | at "$active" ferry user add app >/dev/null
    mkfifo "$work/client"
}

# watch EVENT: runs it, and waits for the group to be whole, while a reconnecting client puts and
# gets. That client's longest pause is added to $work/EVENT.ms.
watch() {
    local pauses
    MQSERVER="APP/TCP/127.0.0.1($client_port)" MQSSLKEYR=$work/group.pem \
        FERRY_USER=app FERRY_PASSWORD=secret-word command pause GROUP >"$work/client" &
    daemons[client]=$!
    exec {pauses}<"$work/client"
    read -r -u "$pauses" _
    "$1"
    await_group
    stop client
    cat <&"$pauses" >>"$work/$1.ms"
    exec {pauses}<&-
}
