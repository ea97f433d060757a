/* Requests and replies in a cluster, while a replicated member or name server fails over. */
#include "base/text.h"
#include "tests/replica/rig/trio.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/league.h"

#include <stdlib.h>

enum { ROUND_REQUESTS = 40 };

#define REQUESTS "DEFINE QLOCAL(REQUESTS) CLUSTER(C) DEFPSIST(YES)\n"

/* On one machine the replicas share a port, so the first address stands for one that is not active.
 */
static const char *addresses_of(int port)
{
    return format("CONNAME('127.0.0.1(%d),127.0.0.1(%d)')", free_port(), port);
}

static void at_home(void)
{
    setenv("FERRY_HOME", format("%s/home", test_dir()), 1);
}

static void trust_group(const struct member *active, const char *other)
{
    at_home();
    output_of("FERRY_HOME=home-%s ferry cert | ferry trust -m %s", active->name, other);
    output_of("ferry cert -m %s | FERRY_HOME=home-%s ferry trust", other, active->name);
}

static void ask(const struct daemon *asker, int first)
{
    struct queue_handle requests = mq_open(mq_connect(asker), "REQUESTS", MQOO_OUTPUT);
    for (int i = first; i < first + ROUND_REQUESTS; i++) {
        struct letter letter = letter_of(format("%d", i));
        letter.md.MsgType = MQMT_REQUEST;
        TEXT_TO_FIELD(letter.md.ReplyToQ, "REPLIES");
        ASSERT_REASON(try_put(requests, &letter), MQRC_NONE);
    }
    mq_disconnect(requests.connection);
}

static void answer(const struct daemon *server)
{
    struct queue_handle requests = mq_open(mq_connect(server), "REQUESTS", MQOO_INPUT_SHARED);
    for (int i = 0; i < ROUND_REQUESTS; i++) {
        struct letter request = take_letter(requests), reply = letter_of(request.body);
        MQOD back = object_at(format("%.48s", request.md.ReplyToQMgr),
                              format("%.48s", request.md.ReplyToQ));
        reply.md.Persistence = MQPER_PERSISTENT;
        ASSERT_REASON(try_put1(requests.connection, &back, &reply), MQRC_NONE);
    }
    mq_disconnect(requests.connection);
}

static void expect_replies(const struct daemon *asker, int count)
{
    struct queue_handle replies = mq_open(mq_connect(asker), "REPLIES", MQOO_INPUT_SHARED);
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(strtol(take_letter(replies).body, NULL, 10), i);
    mq_disconnect(replies.connection);
}

TEST(requests_are_answered_once_while_a_member_fails_over)
{
    int port = free_port();
    struct node hub = league_start_name_server("HUB", "");
    struct trio trio =
        trio_start(format("%s%sALTER CHANNEL(TO.QM) %s\n" REQUESTS, league_receiver("QM", port, ""),
                          league_sender("HUB", hub.port), addresses_of(port)),
                   "");
    struct member *active = trio_await(&trio, 2);
    trust_group(active, "HUB");
    struct node till = league_join(&hub, "TILL", "", "DEFINE QLOCAL(REPLIES)");
    AWAIT_QUEUE(till, "QM", "REQUESTS", "UP");
    ask(&till.daemon, 0);
    answer(at(active));
    at_home();
    ask(&till.daemon, ROUND_REQUESTS);
    member_kill(active);
    daemon_kill(&hub.daemon);
    ask(&till.daemon, 2 * ROUND_REQUESTS);
    active = trio_await(&trio, 1);
    answer(at(active));
    answer(at(active));
    at_home();
    expect_replies(&till.daemon, 3 * ROUND_REQUESTS);
    daemon_stop(&till.daemon);
    trio_stop(&trio);
}

TEST(requests_are_answered_once_while_the_name_server_fails_over)
{
    int port = free_port();
    struct trio trio =
        trio_start(format("ALTER QMGR REPOS(C)\n%s", league_receiver("QM", port, "")), "");
    struct member *active = trio_await(&trio, 2);
    struct node nodes[] = {{.daemon.name = "TILL"}, {.daemon.name = "EAST"}};
    at_home();
    for (size_t i = 0; i < QM_COUNT(nodes); i++) {
        const char *name = nodes[i].daemon.name;
        nodes[i].daemon = daemon_start(name, format("%s%sALTER CHANNEL(TO.QM) %s\n%s",
                                                    league_receiver(name, free_port(), ""),
                                                    league_sender("QM", port), addresses_of(port),
                                                    i == 0 ? "DEFINE QLOCAL(REPLIES)" : REQUESTS));
        trust_group(active, name);
    }
    AWAIT_QUEUE(nodes[0], "EAST", "REQUESTS", "UP");
    AWAIT_FACT(nodes[1], "TILL", "state", "UP");
    member_kill(active);
    ask(&nodes[0].daemon, 0);
    answer(&nodes[1].daemon);
    mqsc(&nodes[1].daemon, "DEFINE QLOCAL(LATE) CLUSTER(C)");
    expect_replies(&nodes[0].daemon, ROUND_REQUESTS);
    AWAIT_QUEUE(nodes[0], "EAST", "LATE", "UP");
    at(trio_await(&trio, 1));
    output_of("ferry replica handover");
    at_home();
    mqsc(&nodes[1].daemon, "DELETE QLOCAL(LATE)");
    AWAIT_QUEUE(nodes[0], "EAST", "LATE", "");
    daemon_stop(&nodes[0].daemon);
    daemon_stop(&nodes[1].daemon);
    const struct daemon *name_server = at(trio_await(&trio, 1));
    ck_assert_str_eq(shown(name_server, "QCLUSTER(REQUESTS)", "CLUSQMGR"), "EAST");
    trio_stop(&trio);
}
