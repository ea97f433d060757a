# shellcheck shell=bash disable=SC2154 # common.sh sets work and daemons.
# Starts ferry and its peers on loopback. Each start_KIND NAME returns once NAME takes clients, and
# keeps its port and data from one start to the next.
declare -A ports=()

mkfifo "$work/silence"
exec {silence}<>"$work/silence"

# Like sleep, but without a new process to disturb what is being timed.
pause() {
    read -r -t "$1" -u "$silence" _ || true
}

# choose_ports NAME...: below the range that the kernel hands out, and held by no socket now.
choose_ports() {
    local name port
    for name; do
        while [[ -z ${ports[$name]-} ]]; do
            port=$((15000 + RANDOM % 15000))
            if [[ " ${ports[*]} " != *" $port "* ]] &&
                ! grep -qs ":$(printf %04X "$port") " /proc/net/tcp{,6}; then
                ports[$name]=$port
            fi
        done
    done
}

accepts() {
    : <>"/dev/tcp/127.0.0.1/$1"
} 2>/dev/null

# Redis accepts connections while it is still loading its data.
pongs() {
    local answer=
    { printf 'PING\r\n' >&3 && read -r answer <&3; } 3<>"/dev/tcp/127.0.0.1/$1"
    [[ $answer == +PONG* ]]
} 2>/dev/null

# launch NAME TEST COMMAND...: runs the command until the test passes on NAME's port.
launch() {
    local name=$1 test=$2 deadline=$((SECONDS + 300))
    shift 2
    "$@" >>"$work/$name.log" 2>&1 </dev/null &
    daemons["$name"]=$!
    until "$test" "${ports[$name]}"; do
        if ((SECONDS > deadline)) || ! kill -0 "${daemons[$name]}" 2>/dev/null; then
            echo "$name did not start:" >&2
            tail -n 20 "$work/$name.log" >&2
            exit 1
        fi
        pause 0.002
    done
}

# ---- ferry. The queue FORWARD leads from SOURCE to TARGET. ----

ferry_script() {
    local queue
    for queue in DURABLE TRANSIENT RPC RPC.REPLY; do
        echo "DEFINE QLOCAL(BENCH.$queue) MAXDEPTH(999999999)"
    done
    echo "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(${ports[$1]}) CONTROL(QMGR)
          DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('bench')
          ALTER QMGR CONNAUTH(' ')
          SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bench') AUTHADD(CONNECT)
          SET AUTHREC PROFILE(BENCH.**) OBJTYPE(QUEUE) PRINCIPAL('bench') AUTHADD(PUT,GET)"
    case $1 in
    SOURCE)
        echo "DEFINE QREMOTE(BENCH.FORWARD) RNAME(BENCH.FORWARD) RQMNAME(TARGET)
              DEFINE QLOCAL(TARGET) USAGE(XMITQ) MAXDEPTH(999999999)
              DEFINE CHANNEL(LINK) CHLTYPE(SDR) XMITQ(TARGET) CONNAME('127.0.0.1(${ports[TARGET]})')"
        ;;
    TARGET)
        echo "DEFINE QLOCAL(BENCH.FORWARD) MAXDEPTH(999999999)
              DEFINE CHANNEL(LINK) CHLTYPE(RCVR)"
        ;;
    esac
}

# The load generator declares its own queues, and logs in as it does to RabbitMQ.
start_ferry_for_amqp() {
    : >"$work/AMQP.mqsc"
    printf '[amqp]\nlisten = 127.0.0.1:%s\n' "${ports[AMQP]}" >"$work/AMQP.ini"
    start AMQP
    [[ $(ferry user list -m AMQP) == *guest* ]] ||
        echo guest | ferry user add -m AMQP guest --allow 'BENCH.**' >/dev/null
}

start_ferry() {
    choose_ports "$1"
    if [[ $1 == AMQP ]]; then
        start_ferry_for_amqp
        return
    fi
    [[ -e $work/$1.mqsc ]] || ferry_script "$1" >"$work/$1.mqsc"
    start "$1"
    [[ $1 == SOURCE ]] || return 0
    ferry cert -m SOURCE | ferry trust -m TARGET >/dev/null
    ferry cert -m TARGET | ferry trust -m SOURCE >/dev/null
    echo 'START CHANNEL(LINK)' | ferry mqsc -m SOURCE >/dev/null
}

# ---- Redis, of which `redis-memory` keeps nothing on disk, and beanstalkd ----

start_redis() {
    local is_durable=yes
    [[ $1 != redis-memory ]] || is_durable=no
    choose_ports "$1"
    [[ -d $work/$1 ]] || mkdir "$work/$1"
    launch "$1" pongs redis-server --bind 127.0.0.1 --port "${ports[$1]}" --dir "$work/$1" \
        --save '' --appendonly $is_durable --appendfsync always
}

start_beanstalkd() {
    choose_ports "$1"
    [[ -d $work/$1 ]] || mkdir "$work/$1"
    launch "$1" accepts beanstalkd -l 127.0.0.1 -p "${ports[$1]}" -b "$work/$1" -f0
}

# ---- RabbitMQ. A shovel leads from rabbitmq-source to rabbitmq-target. ----

# certify NAME ARGUMENT...
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$1" \
        -keyout "$work/$1.key" -out "$work/$1.pem" "${@:2}" 2>/dev/null
}

rabbitmq_target_settings() {
    choose_ports rabbitmq-link
    certify authority
    certify localhost -CA "$work/authority.pem" -CAkey "$work/authority.key" \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
    cat <<EOF
listeners.ssl.1 = 127.0.0.1:${ports[rabbitmq-link]}
ssl_options.cacertfile = $work/authority.pem
ssl_options.certfile = $work/localhost.pem
ssl_options.keyfile = $work/localhost.key
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
EOF
}

shovel_settings() {
    local queue='{queue, <<"BENCH.FORWARD">>}'
    local quorum='{arguments, [{<<"x-queue-type">>, longstr, <<"quorum">>}]}'
    local declarations="{declarations, [{'queue.declare', [$queue, durable, $quorum]}]}"
    local tls="cacertfile=$work/authority.pem&certfile=$work/localhost.pem"
    tls+="&keyfile=$work/localhost.key&verify=verify_peer&server_name_indication=localhost"
    cat <<EOF
[{rabbitmq_shovel, [{shovels, [{link, [
    {source, [{protocol, amqp091}, {uris, ["amqp://"]}, $declarations, $queue]},
    {destination, [{protocol, amqp091}, {uris, ["amqps://127.0.0.1:${ports[rabbitmq-link]}?$tls"]},
                   $declarations]},
    {ack_mode, on_confirm}, {reconnect_delay, 1}]}]}]}].
EOF
}

configure_rabbitmq() {
    local folder=$work/$1
    mkdir "$folder"
    echo '[].' | tee "$folder/plugins" >"$folder/advanced.config"
    printf 'listeners.tcp.1 = 127.0.0.1:%s\ndistribution.listener.interface = 127.0.0.1\n' \
        "${ports[$1]}" >"$folder/rabbitmq.conf"
    case $1 in
    rabbitmq-target) rabbitmq_target_settings >>"$folder/rabbitmq.conf" ;;
    rabbitmq-source)
        echo '[rabbitmq_shovel].' >"$folder/plugins"
        shovel_settings >"$folder/advanced.config"
        ;;
    esac
}

# The wrapper in /usr/sbin would switch user. Told that systemd runs it, this script becomes the
# server itself, and "+B i" leaves Ctrl-C to us.
start_rabbitmq() {
    local folder=$work/$1
    choose_ports "$1" "$1-distribution" epmd
    [[ -d $folder ]] || configure_rabbitmq "$1"
    [[ -n ${daemons[epmd]-} ]] || launch epmd accepts epmd -address 127.0.0.1 -port "${ports[epmd]}"
    launch "$1" accepts env HOME="$folder" PATH="/usr/lib/rabbitmq/bin:$PATH" \
        RUNNING_UNDER_SYSTEMD=true ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT="${ports[epmd]}" \
        ERL_AFLAGS='+B i -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}' \
        RABBITMQ_NODENAME="$1@localhost" RABBITMQ_DIST_PORT="${ports[$1-distribution]}" \
        RABBITMQ_CONF_ENV_FILE="$folder/none" RABBITMQ_CONFIG_FILE="$folder/rabbitmq.conf" \
        RABBITMQ_ADVANCED_CONFIG_FILE="$folder/advanced.config" \
        RABBITMQ_ENABLED_PLUGINS_FILE="$folder/plugins" RABBITMQ_MNESIA_BASE="$folder/data" \
        RABBITMQ_LOG_BASE="$folder/log" rabbitmq-server
}

# Their data is about to be removed, so nothing is gained by a clean stop. Redis gets one all the
# same, as it then ends the child that may be rewriting its log.
kill_brokers() {
    local name
    for name in "${!daemons[@]}"; do
        [[ $name == redis* ]] || kill -KILL "${daemons[$name]}" || true
        stop "$name" || true
    done
} 2>/dev/null
