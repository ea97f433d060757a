#include "tests/support/scenes/league.h"

#include "base/text.h"

#include <jansson.h>

#define PROMPT " SHORTRTY(99999) SHORTTMR(0) "
#define SETTINGS "spin = 0"

const char *league_receiver(const char *name, int port, const char *more)
{
    return format(
        "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d) CONTROL(QMGR)\n"
        "DEFINE CHANNEL(TO.%s) CHLTYPE(CLUSRCVR) CLUSTER(C) CONNAME('127.0.0.1(%d)')" PROMPT "%s\n",
        port, name, port, more);
}

const char *league_sender(const char *name, int port)
{
    return format(
        "DEFINE CHANNEL(TO.%s) CHLTYPE(CLUSSDR) CLUSTER(C) CONNAME('127.0.0.1(%d)')" PROMPT "\n",
        name, port);
}

struct node league_start_name_server(const char *name, const char *script)
{
    int port = free_port();
    script = format("ALTER QMGR REPOS(C)\n%s%s", league_receiver(name, port, ""), script);
    return (struct node){daemon_start_with(name, script, SETTINGS), port};
}

struct node league_join(const struct node *name_server, const char *name, const char *more,
                        const char *script)
{
    struct node node = {.port = free_port()};
    script = format("%s%s%s", league_receiver(name, node.port, more),
                    league_sender(name_server->daemon.name, name_server->port), script);
    node.daemon = daemon_start_with(name, script, SETTINGS);
    daemon_trust(&name_server->daemon, &node.daemon);
    daemon_trust(&node.daemon, &name_server->daemon);
    AWAIT(strstr(daemon_log(&node.daemon), "registered with name server") != NULL);
    return node;
}

static json_t *status_of(const struct daemon *viewer)
{
    return json_loads(
        output_of("LSAN_OPTIONS=detect_leaks=0 ferry cluster status --json -m %s", viewer->name), 0,
        NULL);
}

static bool says(const json_t *row, const char *key, const char *value)
{
    return text_equal(json_string_value(json_object_get(row, key)), value);
}

static const char *fact(const struct daemon *viewer, const char *list, const char *name,
                        const char *member, const char *key)
{
    json_t *status = status_of(viewer);
    const json_t *rows = json_object_get(status, list);
    const char *found = "";
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *value = json_object_get(row, key);
        if (says(row, "name", name) && (member == NULL || says(row, "member", member)))
            found = json_is_string(value) ? format("%s", json_string_value(value))
                                          : format("%lld", (long long)json_integer_value(value));
    }
    json_decref(status);
    return found;
}

const char *league_fact(const struct daemon *viewer, const char *member, const char *key)
{
    return fact(viewer, "members", member, NULL, key);
}

const char *league_queue_fact(const struct daemon *viewer, const char *member, const char *queue,
                              const char *key)
{
    return fact(viewer, "queues", queue, member, key);
}

long long league_notes(const struct daemon *viewer, const char *key)
{
    json_t *status = status_of(viewer);
    long long number = json_integer_value(json_object_get(json_object_get(status, "notes"), key));
    json_decref(status);
    return number;
}

const char *put_for_host(struct queue_handle queue, const char *text)
{
    struct letter letter = letter_of(text);
    char host[MQ_Q_MGR_NAME_LENGTH + 1];
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    TEXT_FROM_FIELD(host, letter.pmo.ResolvedQMgrName);
    return format("%s", host);
}
