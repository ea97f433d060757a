/* Where messages go while every member is up. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/league.h"

#include <stdlib.h>

struct league {
    struct node hub, till, east, west;
    MQHCONN connection; /* To TILL. */
};

static struct league start(void)
{
    struct league league = {.hub = league_start_name_server("HUB", "")};
    league.east = league_join(&league.hub, "EAST", "CLWLWGHT(60)", SHARED_ORDERS);
    league.west = league_join(&league.hub, "WEST", "CLWLWGHT(30)", SHARED_ORDERS);
    league.till = league_join(&league.hub, "TILL", "", "DEFINE QLOCAL(REPLIES)");
    AWAIT_QUEUE(league.till, "EAST", "ORDERS", "UP");
    AWAIT_QUEUE(league.till, "WEST", "ORDERS", "UP");
    AWAIT_FACT(league.east, "TILL", "state", "UP");
    AWAIT_FACT(league.west, "TILL", "state", "UP");
    league.connection = mq_connect(&league.till.daemon);
    return league;
}

static void stop(struct league *league)
{
    mq_disconnect(league->connection);
    daemon_stop(&league->till.daemon);
    daemon_stop(&league->hub.daemon);
    daemon_stop(&league->east.daemon);
    daemon_stop(&league->west.daemon);
}

/* The initials of the hosts of that many messages. */
static const char *hosts_of(struct queue_handle queue, int count)
{
    const char *initials = "";
    for (int i = 0; i < count; i++)
        initials = format("%s%.1s", initials, put_for_host(queue, "order"));
    return initials;
}

static int count_of(const char *text, char letter)
{
    int count = 0;
    for (; *text != '\0'; text++)
        count += *text == letter;
    return count;
}

static void check_weights_and_bindings(struct league *league)
{
    struct queue_handle orders = mq_open(league->connection, "ORDERS", MQOO_OUTPUT | MQOO_INQUIRE);
    ck_assert_int_eq(inquire_number(orders, MQIA_DEF_PERSISTENCE), MQPER_PERSISTENT);
    ck_assert_int_eq(count_of(hosts_of(orders, 6), 'E'), 4);
    AWAIT(depth_of(&league->east.daemon, "ORDERS") == 4);
    AWAIT(depth_of(&league->west.daemon, "ORDERS") == 2);
    ck_assert_str_eq(shown(&league->till.daemon, "CHSTATUS(TO.HUB)", "MSGS"), "0");

    const char *bound =
        hosts_of(mq_open(league->connection, "ORDERS", MQOO_OUTPUT | MQOO_BIND_ON_OPEN), 3);
    ck_assert_int_eq(count_of(bound, bound[0]), 3);

    const char *singles = "", *grouped = "";
    for (int i = 0; i < 3; i++) {
        MQOD object = object_named("ORDERS");
        struct letter letter = letter_of("single");
        object.Version = MQOD_VERSION_3;
        ASSERT_REASON(try_put1(league->connection, &object, &letter), MQRC_NONE);
        singles = format("%s%.1s", singles, object.ResolvedQMgrName);
    }
    ck_assert_int_eq(count_of(singles, 'W'), 1);

    orders = mq_open(league->connection, "ORDERS", MQOO_OUTPUT | MQOO_BIND_ON_GROUP);
    for (int i = 0; i < 6; i++) {
        struct letter letter = letter_of("part");
        letter.pmo.Options |= MQPMO_LOGICAL_ORDER;
        letter.md.MsgFlags = i % 2 == 0 ? MQMF_MSG_IN_GROUP : MQMF_LAST_MSG_IN_GROUP;
        ASSERT_REASON(try_put(orders, &letter), MQRC_NONE);
        grouped = format("%s%.1s", grouped, letter.pmo.ResolvedQMgrName);
    }
    ck_assert_msg(count_of(grouped, 'W') == 2 && strstr(grouped, "WW") != NULL, "%s", grouped);
    ASSERT_REASON(reason_of_open(league->connection, object_named("ORDERS"), MQOO_INPUT_SHARED),
                  MQRC_UNKNOWN_OBJECT_NAME);
    ASSERT_REASON(reason_of_open(league->connection, object_named("NOTHING"), MQOO_OUTPUT),
                  MQRC_UNKNOWN_OBJECT_NAME);
}

static void check_group_across_handles(const struct league *league)
{
    const char *hosts = "";
    for (MQLONG number = 1; number <= 3; number++) {
        MQOD object = object_named("ORDERS");
        struct letter letter = letter_of("part");
        object.Version = MQOD_VERSION_3;
        letter.md.GroupId[0] = 'G';
        letter.md.MsgSeqNumber = number;
        letter.md.MsgFlags = number < 3 ? MQMF_MSG_IN_GROUP : MQMF_LAST_MSG_IN_GROUP;
        ASSERT_REASON(try_put1(league->connection, &object, &letter), MQRC_NONE);
        hosts = format("%s%.1s", hosts, object.ResolvedQMgrName);
    }
    ck_assert_int_eq(count_of(hosts, hosts[0]), 3);
}

static void check_hosts_passed_over(struct league *league)
{
    static const struct {
        const char *change, *state, *undoing;
    } cases[] = {
        {"SUSPEND QMGR CLUSTER(C)", "SUSPENDED", "RESUME QMGR CLUSTER(C)"},
        {"ALTER QLOCAL(ORDERS) PUT(DISABLED)", "DISABLED", "ALTER QLOCAL(ORDERS) PUT(ENABLED)"},
        {"ALTER QLOCAL(ORDERS) MAXDEPTH(1)", "FULL", "ALTER QLOCAL(ORDERS) MAXDEPTH(999)"},
        {"ALTER QLOCAL(ORDERS) CLUSTER(' ')", "", "ALTER QLOCAL(ORDERS) CLUSTER(C)"},
    };
    struct queue_handle orders = mq_open(league->connection, "ORDERS", MQOO_OUTPUT);
    AWAIT_FACT(league->till, "EAST", "waiting", "0");
    AWAIT_FACT(league->till, "EAST", "in_doubt", "0");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        mqsc(&league->east.daemon, "%s", cases[i].change);
        AWAIT_QUEUE(league->till, "EAST", "ORDERS", cases[i].state);
        ck_assert_str_eq(hosts_of(orders, 3), "WWW");
        mqsc(&league->east.daemon, "%s", cases[i].undoing);
        AWAIT_QUEUE(league->till, "EAST", "ORDERS", "UP");
    }
    mqsc(&league->west.daemon, "ALTER QLOCAL(ORDERS) CLWLPRTY(3)");
    AWAIT(text_equal(league_queue_fact(&league->till.daemon, "WEST", "ORDERS", "priority"), "3"));
    ck_assert_str_eq(hosts_of(orders, 3), "WWW");

    struct queue_handle bound =
        mq_open(league->connection, "ORDERS", MQOO_OUTPUT | MQOO_BIND_ON_OPEN);
    mqsc(&league->east.daemon, "ALTER QLOCAL(ORDERS) PUT(DISABLED)");
    mqsc(&league->west.daemon, "ALTER QLOCAL(ORDERS) PUT(DISABLED) CLWLPRTY(0)");
    AWAIT_QUEUE(league->till, "EAST", "ORDERS", "DISABLED");
    AWAIT_QUEUE(league->till, "WEST", "ORDERS", "DISABLED");
    ASSERT_REASON(try_put_text(orders, "order"), MQRC_CLUSTER_PUT_INHIBITED);
    ASSERT_REASON(try_put_text(bound, "order"), MQRC_PUT_INHIBITED);
    ASSERT_REASON(reason_of_open(league->connection, object_named("ORDERS"), MQOO_OUTPUT),
                  MQRC_CLUSTER_PUT_INHIBITED);
}

static void check_own_queue(struct league *league)
{
    mqsc(&league->east.daemon, "DEFINE QLOCAL(JOBS) CLUSTER(C) DEFBIND(NOTFIXED)");
    mqsc(&league->west.daemon, "DEFINE QLOCAL(JOBS) CLUSTER(C) DEFBIND(NOTFIXED)");
    AWAIT_QUEUE(league->west, "EAST", "JOBS", "UP");
    MQHCONN connection = mq_connect(&league->west.daemon);
    ck_assert_str_eq(hosts_of(mq_open(connection, "JOBS", MQOO_OUTPUT), 3), "WWW");
    mqsc(&league->east.daemon, "ALTER QMGR CLWLUSEQ(ANY)");
    mqsc(&league->west.daemon, "ALTER QMGR CLWLUSEQ(ANY)");
    ck_assert_int_eq(count_of(hosts_of(mq_open(connection, "JOBS", MQOO_OUTPUT), 3), 'E'), 2);
    ck_assert_str_eq(hosts_of(mq_open(connection, "JOBS", MQOO_OUTPUT | MQOO_BROWSE), 2), "WW");
    AWAIT(depth_of(&league->east.daemon, "JOBS") == 2);
    ck_assert_int_eq(depth_of(&league->west.daemon, "JOBS"), 6);
    mq_disconnect(connection);
}

static void check_indirect_names(struct league *league)
{
    mqsc(&league->east.daemon,
         "DEFINE QLOCAL(DESK) CLUSTER(C)\nDEFINE QREMOTE(ORIENT) RQMNAME(EAST) CLUSTER(C)");
    mqsc(&league->till.daemon, "DEFINE QALIAS(ALIAS) TARGET(DESK)\nDEFINE QREMOTE(ANYWHERE)\n"
                               "DEFINE QREMOTE(NAMED) RNAME(DESK) RQMNAME(EAST)\n"
                               "DEFINE QREMOTE(UNNAMED) RNAME(DESK)\n"
                               "DEFINE SUB(S) TOPICSTR('news') DEST(DESK)");
    AWAIT_QUEUE(league->till, "EAST", "ORIENT", "UP");
    MQOD objects[] = {object_named("ALIAS"), object_named("NAMED"), object_named("UNNAMED"),
                      object_at("ANYWHERE", "DESK"), object_at("ORIENT", "DESK")};
    for (size_t i = 0; i < QM_COUNT(objects); i++) {
        struct letter letter = letter_of(format("%zu", i));
        ASSERT_REASON(try_put1(league->connection, &objects[i], &letter), MQRC_NONE);
    }
    output_of("ferry publish -m TILL news 5");
    ck_assert_str_eq(output_of("ferry get -m EAST DESK --count 6 --wait 30"), "0\n1\n2\n3\n4\n5\n");
    ASSERT_REASON(reason_of_open(league->connection, object_at("TILL", "DESK"), MQOO_OUTPUT),
                  MQRC_UNKNOWN_OBJECT_NAME);
}

static void check_request_and_reply(struct league *league)
{
    struct letter request = letter_of("question"), reply = letter_of("answer");
    request.md.MsgType = MQMT_REQUEST;
    request.md.Report = MQRO_COA;
    TEXT_TO_FIELD(request.md.ReplyToQ, "REPLIES");
    ASSERT_REASON(try_put(mq_open(league->connection, "DESK", MQOO_OUTPUT), &request), MQRC_NONE);
    MQHCONN server = mq_connect(&league->east.daemon);
    request = take_letter(mq_open(server, "DESK", MQOO_INPUT_SHARED));
    MQOD back = object_at(format("%.48s", request.md.ReplyToQMgr), "REPLIES");
    ASSERT_REASON(try_put1(server, &back, &reply), MQRC_NONE);
    struct queue_handle replies = mq_open(league->connection, "REPLIES", MQOO_INPUT_SHARED);
    ck_assert_int_eq(take_letter(replies).md.Feedback, MQFB_COA);
    ck_assert_str_eq(take_letter(replies).body, "answer");
    mq_disconnect(server);
}

static MQLONG reason_for_ann(const struct league *league, MQOD object)
{
    TEXT_TO_FIELD(object.AlternateUserId, "ann");
    return reason_of_open(league->connection, object, MQOO_OUTPUT | MQOO_ALTERNATE_USER_AUTHORITY);
}

static void check_authority(const struct league *league)
{
    static const char grant[] = "SET AUTHREC PRINCIPAL('ann') AUTHADD(PUT) ";
    ASSERT_REASON(reason_for_ann(league, object_named("DESK")), MQRC_NOT_AUTHORIZED);
    mqsc(&league->till.daemon, "%s OBJTYPE(QUEUE) PROFILE(DESK)", grant);
    ASSERT_REASON(reason_for_ann(league, object_named("DESK")), MQRC_NONE);
    ASSERT_REASON(reason_for_ann(league, object_at("EAST", "DESK")), MQRC_NOT_AUTHORIZED);
    mqsc(&league->till.daemon, "%s OBJTYPE(RQMNAME) PROFILE(EAST)", grant);
    ASSERT_REASON(reason_for_ann(league, object_at("EAST", "DESK")), MQRC_NONE);
    ASSERT_REASON(reason_for_ann(league, object_at("WEST", "DESK")), MQRC_NOT_AUTHORIZED);
}

/* HUB's plain channel makes it a partner from outside, as far as TILL can tell. */
static void check_gateway_and_second_path(const struct league *league)
{
    mqsc(&league->east.daemon,
         "DEFINE CHANNEL(FAST.EAST) CHLTYPE(CLUSRCVR) LIKE(TO.EAST) NETPRTY(5)");
    AWAIT(text_equal(shown(&league->till.daemon, "CLUSQMGR(EAST) CHANNEL(FAST*)", "NETPRTY"), "5"));
    mqsc(&league->till.daemon, "DEFINE CHANNEL(IN) CHLTYPE(RCVR)");
    mqsc(&league->hub.daemon,
         "DEFINE QLOCAL(ANYWHERE) USAGE(XMITQ)\nDEFINE QREMOTE(FAR) RNAME(DESK) RQMNAME(ANYWHERE)\n"
         "DEFINE CHANNEL(IN) CHLTYPE(SDR) XMITQ(ANYWHERE) CONNAME('127.0.0.1(%d)')\n"
         "START CHANNEL(IN)",
         league->till.port);
    output_of("ferry put -m HUB FAR outsider");
    ck_assert_str_eq(output_of("ferry get -m EAST DESK --count 1 --wait 30"), "outsider\n");
    AWAIT(text_equal(shown(&league->till.daemon, "CHSTATUS(FAST.EAST)", "MSGS"), "1"));
}

static void check_gateway_balances_within_a_batch(const struct league *league)
{
    long depth = depth_of(&league->west.daemon, "JOBS");
    mqsc(&league->hub.daemon, "DEFINE QREMOTE(FAR.JOBS) RNAME(JOBS) RQMNAME(ANYWHERE)");
    MQHCONN connection = mq_connect(&league->hub.daemon);
    struct queue_handle jobs = mq_open(connection, "FAR.JOBS", MQOO_OUTPUT);
    for (int i = 0; i < 3; i++)
        put_text(jobs, "job", MQPMO_SYNCPOINT);
    mq_commit(connection);
    AWAIT(depth_of(&league->west.daemon, "JOBS") == depth + 1);
    mq_disconnect(connection);
}

static void check_backlog(struct league *league)
{
    mqsc(&league->east.daemon, "DEFINE QLOCAL(WORK) CLUSTER(C) DEFBIND(NOTFIXED)");
    mqsc(&league->west.daemon, "DEFINE QLOCAL(WORK) CLUSTER(C) DEFBIND(NOTFIXED)");
    output_of("seq 500 | ferry put -m EAST WORK --non-persistent");
    AWAIT_QUEUE(league->till, "WEST", "WORK", "UP");
    AWAIT(strtol(league_queue_fact(&league->till.daemon, "EAST", "WORK", "backlog"), NULL, 10) >=
          3);
    ck_assert_int_le(count_of(hosts_of(mq_open(league->connection, "WORK", MQOO_OUTPUT), 6), 'E'),
                     2);
}

static void check_displays(struct league *league)
{
    const struct daemon *till = &league->till.daemon;
    const char *hub = mqsc(till, "DISPLAY CLUSQMGR(HUB)");
    ASSERT_CONTAINS(hub, "QMTYPE(REPOS)");
    ASSERT_CONTAINS(hub, "DEFTYPE(CLUSSDRB)");
    ASSERT_CONTAINS(hub, "STATUS(RUNNING)");
    ck_assert_str_eq(shown(till, "CLUSQMGR(*) CHANNEL(TO.W*)", "CLWLWGHT"), "30");
    ck_assert_str_eq(shown(till, "CLUSQMGR(*) WHERE(CLWLWGHT EQ 60)", "DEFTYPE"), "CLUSSDRA");
    ck_assert_str_eq(shown(till, "QCLUSTER(OR*) WHERE(CLUSQT EQ QMGR)", "CLUSQMGR"), "EAST");
    ck_assert_str_eq(shown(till, "QUEUE(DESK) TYPE(QCLUSTER)", "CLUSQMGR"), "EAST");
    const char *both = mqsc(&league->west.daemon, "DISPLAY QUEUE(JO*) CLUSINFO");
    ASSERT_CONTAINS(both, "TYPE(QLOCAL)");
    ASSERT_CONTAINS(both, "CLUSQMGR(EAST)");
    ASSERT_CONTAINS(try_mqsc(till, "DISPLAY QCLUSTER(*) CLUSTER(OTHER)").out, "AMQ8147E");
    ASSERT_CONTAINS(try_mqsc(till, "ALTER CHANNEL(TO.EAST) BATCHSZ(1)").out, "alter it there");
    mqsc(&league->east.daemon, "ALTER CHANNEL(TO.EAST) BATCHSZ(7)");
    AWAIT(text_equal(shown(till, "CHANNEL(TO.EAST)", "BATCHSZ"), "7"));
    const char *dump = output_of("dmpmqcfg -m TILL");
    ASSERT_CONTAINS(dump, "TO.HUB");
    ASSERT_LACKS(dump, "TO.EAST");
    ASSERT_CONTAINS(shell("ferry get -m TILL ORDERS").err, "ferry cluster status -m TILL");
    ASSERT_CONTAINS(output_of("ferry why -m TILL ORDERS"), "The queue at WEST has PUT(DISABLED).");
}

TEST(messages_find_the_hosts_that_the_definitions_call_for)
{
    struct league league = start();
    check_weights_and_bindings(&league);
    check_group_across_handles(&league);
    check_hosts_passed_over(&league);
    check_indirect_names(&league);
    check_request_and_reply(&league);
    check_backlog(&league);
    check_own_queue(&league);
    check_authority(&league);
    check_displays(&league);
    check_gateway_and_second_path(&league);
    check_gateway_balances_within_a_batch(&league);
    stop(&league);
}

TEST(the_example_in_the_manual_works)
{
    static const char *const names[][2] = {
        {"HUB", "hub"}, {"TILL", "till"}, {"EAST", "east"}, {"WEST", "west"}};
    const char *ports = "";
    struct node nodes[QM_COUNT(names)];
    for (size_t i = 0; i < QM_COUNT(names); i++)
        ports = format("%ss/(1415%zu)/(%d)/g;", ports, i, free_port());
    for (size_t i = 0; i < QM_COUNT(names); i++)
        nodes[i].daemon =
            daemon_start(names[i][0], output_of("sed '%s' %s/etc/cluster/%s.mqsc", ports,
                                                test_source_dir(), names[i][1]));
    ASSERT_CONTAINS(shell("ferry put -m TILL ORDERS early").err, "2189");
    AWAIT(strstr(output_of("ferry cluster status -m TILL"), "ferry trust -m TILL") != NULL);
    for (size_t i = 1; i < QM_COUNT(names); i++) {
        daemon_trust(&nodes[0].daemon, &nodes[i].daemon);
        daemon_trust(&nodes[i].daemon, &nodes[0].daemon);
    }
    AWAIT_QUEUE(nodes[1], "EAST", "ORDERS", "UP");
    AWAIT_QUEUE(nodes[1], "WEST", "ORDERS", "UP");
    AWAIT_FACT(nodes[2], "TILL", "state", "UP");
    AWAIT_FACT(nodes[3], "TILL", "state", "UP");
    output_of("seq 6 | ferry put -m TILL ORDERS");
    AWAIT(depth_of(&nodes[2].daemon, "ORDERS") == 4 && depth_of(&nodes[3].daemon, "ORDERS") == 2);
    for (size_t i = 0; i < QM_COUNT(names); i++)
        daemon_stop(&nodes[i].daemon);
}
