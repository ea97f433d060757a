/* CLEAR, PING, RESET, RESOLVE and REFRESH, and the commands that are refused. */
#include "base/text.h"
#include "tests/support/data/parcel.h"
#include "tests/support/failure.h"
#include "tests/support/scenes/pair.h"

TEST(clear_empties_a_queue_for_good_and_keeps_its_definition)
{
    struct daemon daemon = daemon_start_with(
        "QM", "DEFINE QLOCAL(A) DESCR('kept')\nDEFINE QLOCAL(FILLER)\n", "checkpoint = 64K\n");
    output_of("ferry put A stored");
    parcel_force_checkpoint(&daemon);
    output_of("ferry put A journalled");
    ASSERT_CONTAINS(mqsc(&daemon, "CLEAR QLOCAL(A)"), "AMQ8022I");
    output_of("ferry put A later");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    ck_assert_str_eq(output_of("ferry get A"), "later\n");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "DESCR"), "kept");
    daemon_stop(&daemon);
}

TEST(clear_refuses_a_queue_that_is_in_use)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    MQHCONN connection = mq_connect(&daemon);
    struct queue_handle queue = mq_open(connection, "A", MQOO_OUTPUT);
    put_text(queue, "one", MQPMO_SYNCPOINT);
    ASSERT_MQSC_FAILS(&daemon, "CLEAR QLOCAL(A)", "AMQ8148E");
    ASSERT_REASON(try_close(queue, MQCO_NONE), MQRC_NONE);
    ASSERT_MQSC_FAILS(&daemon, "CLEAR QLOCAL(A)", "AMQ8148E");
    mq_disconnect(connection);
    ck_assert_int_eq(depth_of(&daemon, "A"), 1);
    daemon_stop(&daemon);
}

TEST(a_ping_reaches_the_partner_and_moves_nothing)
{
    struct pair pair = pair_start_as_strangers("");
    ASSERT_CONTAINS(mqsc(&pair.shop, "PING QMGR"), "AMQ8415I");
    ASSERT_MQSC_FAILS(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")", "does not trust");
    daemon_trust(&pair.shop, &pair.depot);
    daemon_trust(&pair.depot, &pair.shop);
    pair_put_orders(&pair, 2);
    ASSERT_CONTAINS(mqsc(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")"), "AMQ8020I");
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 0);
    ASSERT_MQSC_FAILS(&pair.depot, "PING CHANNEL(" PAIR_CHANNEL ")", "AMQ9547E");
    proxy_break(pair.proxy);
    ASSERT_MQSC_FAILS(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")", "The ping failed");
    proxy_mend(pair.proxy);
    pair_run(&pair);
    ASSERT_CONTAINS(mqsc(&pair.shop, "RESET CHANNEL(" PAIR_CHANNEL ") SEQNUM(1)"), "AMQ8023I");
    pair_put_orders(&pair, 2);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

/* Leaves three orders in doubt, with the channel stopped. They arrive only if the confirm is lost.
 */
static struct pair strand_orders(enum proxy_way lost)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    proxy_swallow(pair.proxy, lost);
    pair_put_orders(&pair, 3);
    AWAIT(proxy_swallowed_bytes(pair.proxy, lost) > 0);
    ASSERT_MQSC_FAILS(&pair.shop, "RESOLVE CHANNEL(" PAIR_CHANNEL ") ACTION(COMMIT)", "is running");
    mqsc(&pair.shop, "STOP CHANNEL(" PAIR_CHANNEL ")");
    ck_assert_str_eq(pair_status(&pair.shop, "INDOUBT"), "YES");
    return pair;
}

TEST_REPEATED(resolve_decides_what_is_in_doubt, 2)
{
    struct pair pair = strand_orders(_i == 0 ? PROXY_HOMEWARD : PROXY_OUTWARD);
    ASSERT_MQSC_FAILS(&pair.shop, "RESOLVE CHANNEL(" PAIR_CHANNEL ")", "ACTION(COMMIT)");
    mqsc(&pair.shop, "RESOLVE CHANNEL(" PAIR_CHANNEL ") ACTION(%s)",
         _i == 0 ? "COMMIT" : "BACKOUT");
    daemon_kill(&pair.shop);
    daemon_resume(&pair.shop);
    ck_assert_str_eq(pair_status(&pair.shop, "INDOUBT"), "NO");
    ck_assert_str_eq(pair_status(&pair.shop, "STATUS"), "STOPPED");
    pair_run(&pair);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(commands_with_nothing_to_do_say_so)
{
    struct daemon daemon = daemon_start("QM", "");
    ASSERT_CONTAINS(mqsc(&daemon, "REFRESH SECURITY(*) TYPE(CONNAUTH)"), "AMQ8560I");
    ASSERT_CONTAINS(mqsc(&daemon, "RESET QMGR TYPE(STATISTICS)"), "has nothing to do in ferry");
    ASSERT_MQSC_FAILS(&daemon, "REFRESH SECURITY TYPE(OTHER)", "TYPE must be one of");
    daemon_stop(&daemon);
}

TEST(what_is_not_supported_parses_and_is_refused)
{
    static const char *const commands[] = {
        "DEFINE COMMINFO(CAST)",
        "DEFINE CHANNEL(ONE) CHLTYPE(AMQP)",
    };
    struct daemon daemon = daemon_start("QM", "");
    for (size_t i = 0; i < QM_COUNT(commands); i++)
        ASSERT_MQSC_FAILS(&daemon, commands[i], "not supported");
    ASSERT_MQSC_FAILS(&daemon, "SET AUTHREC PROFIL(A)", "did you mean PROFILE?");
    daemon_stop(&daemon);
}

TEST(an_alter_without_a_type_finds_the_attribute_of_that_type)
{
    struct daemon daemon = daemon_start("QM", "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)");
    mqsc(&daemon, "ALTER CHANNEL(APP) DISCINT(7)");
    ck_assert_str_eq(shown(&daemon, "CHANNEL(APP)", "DISCINT"), "7");
    ASSERT_MQSC_FAILS(&daemon, "ALTER CHANNEL(APP) XMITQ(X)", "SVRCONN has no XMITQ");
    daemon_stop(&daemon);
}

TEST(the_standard_objects_of_a_dump_load_with_a_note)
{
    struct daemon daemon = daemon_start("QM", "");
    ASSERT_CONTAINS(mqsc(&daemon, "DEFINE COMMINFO(SYSTEM.DEFAULT.COMMINFO.MULTICAST) REPLACE"),
                    "without effect, as multicast");
    mqsc(&daemon, "ALTER COMMINFO(SYSTEM.DEFAULT.COMMINFO.MULTICAST) GRPADDR(' ') MSGHIST(0)");
    mqsc(&daemon, "ALTER SUB('SYSTEM.DEFAULT.SUB') TOPICSTR('') DEST(' ') EXPIRY(UNLIMITED)");
    mqsc(&daemon, "DEFINE CHANNEL(SYSTEM.DEF.AMQP) CHLTYPE(AMQP) REPLACE");
    ASSERT_MQSC_FAILS(&daemon, "START CHANNEL(SYSTEM.DEF.AMQP)", "not supported");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY CHSTATUS(*)", "not found");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE COMMINFO(MINE)", "ulticast is not supported");
    daemon_stop(&daemon);
}

TEST(a_password_is_not_kept)
{
    struct daemon daemon = daemon_start("QM", "");
    ASSERT_CONTAINS(mqsc(&daemon, "DEFINE CHANNEL(C) CHLTYPE(CLNTCONN) PASSWORD('hunter2')"),
                    "does not keep it");
    ck_assert_ptr_null(strstr(mqsc(&daemon, "DISPLAY CHANNEL(C) ALL"), "hunter2"));
    daemon_stop(&daemon);
}

TEST(replacing_a_dynamic_queue_leaves_it_dynamic)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)");
    MQOD object = object_named("MODEL");
    TEXT_TO_FIELD(object.DynamicQName, "MADE");
    struct queue_handle queue;
    ASSERT_REASON(try_open(mq_connect(&daemon), &object, MQOO_OUTPUT, &queue), MQRC_NONE);
    mq_disconnect(queue.connection);
    mqsc(&daemon, "DEFINE QLOCAL(MADE) REPLACE");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(MADE)", "DEFTYPE"), "PERMDYN");
    daemon_stop(&daemon);
}

TEST(a_long_script_is_answered_in_order_with_its_failures_in_place)
{
    struct daemon daemon = daemon_start("QM", "");
    output_of(
        "(seq -f 'DEFINE QLOCAL(Q%%g)' 600; echo 'DEFINE QLOCAL(Q7)'; echo 'DEFINE QLOCAL('; "
        "echo 'ALTER QLOCAL(Q600) MAXDEPTH(9)'; echo 'DISPLAY QLOCAL(Q600) MAXDEPTH') >long.mqsc");
    struct ran ran = shell("runmqsc QM <long.mqsc");
    ck_assert_int_eq(ran.status, 10);
    ASSERT_CONTAINS(ran.out, "256 : DEFINE QLOCAL(Q256)\nAMQ8006I: Queue created.\n   257 : ");
    ASSERT_CONTAINS(ran.out, "601 : DEFINE QLOCAL(Q7)\nAMQ8150E");
    ASSERT_CONTAINS(ran.out, "at line 601\n   602 : DEFINE QLOCAL(\nAMQ8405I");
    ASSERT_CONTAINS(ran.out, "AMQ8008I: Queue changed.\n   604 : DISPLAY");
    ASSERT_CONTAINS(strstr(ran.out, "604 :"), "MAXDEPTH(9)");
    daemon_stop(&daemon);
}
