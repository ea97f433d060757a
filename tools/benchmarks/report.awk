# Turns lines of "ROW SYSTEM FIGURE VALUE", one for each run, into tables in Markdown.
# What was not measured is "", and so is whatever would be worked out from it.

# Each figure's values are kept in order.
{
    key = $1 SUBSEP $2 SUBSEP $3
    for (i = ++count[key]; i > 1 && value[key, i - 1] > $4 + 0; i--)
        value[key, i] = value[key, i - 1]
    value[key, i] = $4 + 0
}

function median(row, who, figure,    key, n)
{
    key = row SUBSEP who SUBSEP figure
    n = count[key]
    return n ? (value[key, int((n + 1) / 2)] + value[key, int(n / 2) + 1]) / 2 : ""
}

function rate(row, who)
{
    return median(row, who, "rate")
}

function spread(row, who, figure,    key)
{
    key = row SUBSEP who SUBSEP figure
    if (count[key] < 2)
        return ""
    return sprintf("%.0f%%", 100 * (value[key, count[key]] - value[key, 1]) / median(row, who, figure))
}

function whole(number,    text, at)
{
    if (number == "")
        return ""
    text = sprintf("%.0f", number)
    for (at = length(text) - 3; at > 0; at -= 3)
        text = substr(text, 1, at) "," substr(text, at + 1)
    return text
}

function fine(number)
{
    return number == "" || number >= 100 ? whole(number) : sprintf("%.1f", number)
}

function ratio(ours, theirs)
{
    return ours == "" || theirs == "" ? "" : ours / theirs
}

# Rounded down, so that a miss never looks like the target.
function times(number)
{
    return number == "" ? "" : sprintf("%.2f", int(number * 100) / 100)
}

# A table's head is printed only if a line follows. Titles that end in > are of numbers.
function table(title, columns,    titles, n, i, rule)
{
    n = split(columns, titles, ";")
    head = "\n### " title "\n\n|"
    for (i = 1; i <= n; i++) {
        rule = rule (sub(/>$/, "", titles[i]) ? "--:|" : "---|")
        head = head " " titles[i] " |"
    }
    head = head "\n|" rule "\n"
}

function line(cells)
{
    gsub(/;/, " | ", cells)
    print head "| " cells " |"
    head = ""
}

function print_rate(row, who)
{
    if (rate(row, who) == "")
        return
    line(label[row] ";" name[who] ";" whole(rate(row, who)) ";" spread(row, who, "rate") ";" \
         times(ratio(rate(row, "ferry"), rate(row, who))) ";" \
         whole(median(row, who, "p50_us")) ";" whole(median(row, who, "p99_us")) ";" \
         fine(median(row, who, "server_cpu_us")) ";" fine(median(row, who, "client_cpu_us")) ";" \
         fine(median(row, who, "memory_mib")))
}

function print_start(who,    ready, restart)
{
    ready = median("start", who, "ready_ms")
    restart = median("drain", who, "restart_ms")
    if (ready != "" || restart != "")
        line(name[who] ";" whole(ready) ";" spread("start", who, "ready_ms") ";" \
             fine(median("start", who, "memory_mib")) ";" whole(restart))
}

function print_limit(row, words, unit)
{
    if (rate(row, "machine") != "")
        line(words ";" whole(rate(row, "machine") / unit) ";" spread(row, "machine", "rate"))
}

function verdict(is_met)
{
    return is_met ? "met" : "**missed**"
}

function print_target_of(ours, row, factor, who,    measured)
{
    measured = ratio(rate(row, ours), rate(row, who))
    if (measured != "")
        line(label[row] ";" factor " x " name[who] ";" times(measured) ";" verdict(measured >= factor))
}

function print_target(row, factor, who)
{
    print_target_of("ferry", row, factor, who)
}

function print_single_target(    i, best, to_peer, to_disk)
{
    for (i = 4; i <= system_count; i++)
        if (rate("single", systems[i]) != "" && (best == "" || rate("single", systems[i]) > best))
            best = rate("single", systems[i])
    to_peer = ratio(rate("single", "ferry"), best)
    to_disk = ratio(rate("single", "ferry"), rate("sync", "machine"))
    if (to_disk != "")
        line(label["single"] ";1.5 x the best peer, or 0.75 x the disk's syncs;" \
             (to_peer == "" ? "no peer" : times(to_peer)) ", " times(to_disk) ";" \
             verdict(to_peer + 0 >= 1.5 || to_disk >= 0.75))
}

function print_ceiling(words, figure, most, unit,    measured)
{
    measured = median("start", "ferry", figure)
    if (measured != "")
        line(words ";at most " most " " unit ";" fine(measured) " " unit ";" verdict(measured <= most))
}

function print_targets()
{
    table("Targets, for a local client", "Workload;Target;Measured>;Result")
    print_single_target()
    print_target("many", 1.5, "redis")
    print_target("many", 4, "rabbitmq")
    print_target("stream", 4, "redis")
    print_target("transient", 2, "redis")
    print_target("rpc", 3, "rabbitmq")
    print_target("rpc", 0.8, "redis")
    print_target("forward", 6, "rabbitmq")
    print_target("replicated", 2, "rabbitmq")
    print_target("fill", 2, "rabbitmq")
    print_ceiling("Start to ready", "ready_ms", 100, "ms")
    print_ceiling("Idle memory", "memory_mib", 15, "MiB")

    table("Targets, for the same AMQP client", "Workload;Target;Measured>;Result")
    print_target_of("ferry-amqp", "single", 2, "rabbitmq")
    print_target_of("ferry-amqp", "many", 3, "rabbitmq")
    print_target_of("ferry-amqp", "stream", 4, "rabbitmq")
}

function print_tls(row,    measured)
{
    measured = ratio(rate(row, "ferry-tls"), rate(row, "rabbitmq"))
    if (measured != "")
        line(label[row] ";" times(measured) ";" (measured > 1 ? "ahead" : "**behind**"))
}

END {
    system_count = split("ferry ferry-tls ferry-amqp rabbitmq redis beanstalkd", systems, " ")
    split("ferry;ferry, TLS;ferry, AMQP;RabbitMQ;Redis;beanstalkd", names, ";")
    for (i = 1; i <= system_count; i++)
        name[systems[i]] = names[i]
    row_count = split("single many stream stream-64 stream-64k transient rpc forward replicated " \
                      "fill drain", rows, " ")
    for (i = 1; i <= row_count; i++)
        label[rows[i]] = "`" rows[i] "`"
    label["fill"] = "`backlog` fill"
    label["drain"] = "`backlog` drain"

    table("Rates", "Workload;System;A second>;Spread>;ferry to it>;p50 µs>;p99 µs>;" \
          "Server CPU µs>;Client CPU µs>;Peak MiB>")
    for (i = 1; i <= row_count; i++)
        for (j = 1; j <= system_count; j++)
            print_rate(rows[i], systems[j])

    table("Starting", "System;To ready, ms>;Spread>;Idle MiB>;With a backlog, ms to the first message>")
    for (j = 1; j <= system_count; j++)
        print_start(systems[j])

    table("The machine alone", "Limit;A second>;Spread>")
    print_limit("sync", "Durable 4 KiB writes to a file written before", 1)
    print_limit("unix", "Round trips of 1 KiB on a Unix socket", 1)
    print_limit("tcp", "Round trips of 1 KiB on loopback TCP", 1)
    print_limit("tcp-bytes", "MB one way on loopback TCP", 1000000)

    print_targets()

    table("ferry over TLS, against RabbitMQ without", "Workload;Ratio>;ferry is")
    for (i = 1; i <= row_count; i++)
        print_tls(rows[i])
}
