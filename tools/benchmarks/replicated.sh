# shellcheck shell=bash disable=SC2034,SC2154 # The variables are those of peers.
# The workload `replicated`: three ferry members, and a RabbitMQ cluster of three. The clients go
# to the active member, and to the node that leads the quorum queue.
# shellcheck source=tools/benchmarks/members.sh
. "$here/members.sh"

plan_replicated() {
    case $system in
    ferry) kind=member driver=mqi servers=("${members[@]}") ;;
    rabbitmq) kind=node driver=amqp servers=(rabbitmq-{1,2,3}) ;;
    *) return 1 ;;
    esac
}

# Sets addresses and client, for generate().
aim_at_replicas() {
    addresses=${ports[${servers[0]}]}
    [[ $kind == member ]] || return 0
    await_group
    addresses=GROUP client=("FERRY_HOME=$work/$active")
}

# A group forms only as a whole.
start_member() {
    choose_ports "${members[@]}"
    echo 'DEFINE QLOCAL(BENCH.DURABLE) MAXDEPTH(999999999)' >"$work/GROUP.mqsc"
    form_group "${ports[a]}" "${ports[b]}" "${ports[c]}"
}

# Each joins the first before it takes clients, so that a quorum queue is made on all three.
start_node() {
    local folder=$work/$1 first=${servers[0]}
    choose_ports "$1"
    configure_rabbitmq "$1"
    if [[ $1 != "$first" ]]; then
        cp -p "$work/$first/.erlang.cookie" "$folder"
        cat >>"$folder/rabbitmq.conf" <<END
cluster_formation.peer_discovery_backend = classic_config
cluster_formation.classic_config.nodes.1 = $first@localhost
END
    fi
    start_rabbitmq "$1"
    grep -q "$first@" "$folder"/data/*/cluster_nodes.config || refuse "$1 did not join $first."
}
