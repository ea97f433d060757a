/* Expiry, and the reports and dead letters that the queue manager makes. */
#include "base/clock.h"
#include "base/text.h"
#include "tests/support/scenes/getting.h"
#include "tests/support/scenes/pair.h"

static struct scene scene;
static struct queue_handle replies;

static void start(const char *script, const char *settings)
{
    scene = scene_start(script, settings);
    replies = mq_open(scene.theirs.connection, "REPLIES", EVERY_USE);
}

static struct letter reporting(MQLONG report, MQLONG expiry)
{
    struct letter letter = letter_of(format("%0150d", 7));
    letter.md.Report = report;
    letter.md.Expiry = expiry;
    letter.md.Persistence = MQPER_PERSISTENT;
    TEXT_TO_FIELD(letter.md.ReplyToQ, "REPLIES");
    return letter;
}

static void await_tenths(int64_t tenths)
{
    int64_t end_ms = clock_wall_ms() + tenths * 100;
    AWAIT(clock_wall_ms() > end_ms);
}

static MQDLH take_dead_letter(struct queue_handle queue)
{
    struct letter letter = get_letter(queue, MQGMO_WAIT);
    MQDLH header;
    ck_assert_mem_eq(letter.md.Format, MQFMT_DEAD_LETTER_HEADER, MQ_FORMAT_LENGTH);
    memcpy(&header, letter.body, sizeof header);
    return header;
}

TEST(expiry_counts_down_from_above_zero_and_capexpry_caps_it)
{
    start("DEFINE QALIAS(CAPPED) TARGET(A) CAPEXPRY(500)", "");
    struct letter letter = reporting(MQRO_NONE, 0);
    ASSERT_REASON(try_put(scene.mine, &letter), MQRC_EXPIRY_ERROR);
    struct queue_handle capped = mq_open(scene.mine.connection, "CAPPED", MQOO_OUTPUT);
    put_letter(scene.mine, reporting(MQRO_NONE, MQEI_UNLIMITED));
    put_letter(capped, reporting(MQRO_NONE, MQEI_UNLIMITED));
    put_letter(capped, reporting(MQRO_NONE, 9000));
    put_letter(capped, reporting(MQRO_NONE, 250));
    await_tenths(1);
    ck_assert_int_eq(get_letter(scene.mine, MQGMO_NONE).md.Expiry, MQEI_UNLIMITED);
    static const MQLONG limits[] = {500, 500, 250};
    for (size_t i = 0; i < QM_COUNT(limits); i++) {
        MQLONG left = get_letter(scene.mine, MQGMO_NONE).md.Expiry;
        ck_assert(left < limits[i] && left > limits[i] - 200);
    }
    scene_stop(&scene);
}

static const MQLONG reaches[] = {MQGMO_SYNCPOINT, MQGMO_BROWSE_FIRST};

TEST_EACH(an_expired_message_counts_until_a_get_drops_it_outside_its_unit, reaches)
{
    start("DEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)", "");
    put_letter(scene.mine, reporting(MQRO_EXPIRATION, 1));
    await_tenths(1);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 1);
    ck_assert_str_eq(get_text(scene.mine, reaches[_i]), "(2033)");
    mq_back_out(scene.mine.connection);
    ck_assert(depth_of(&scene.qm, "A") == 0 && depth_of(&scene.qm, "DEAD") == 0);
    ck_assert_int_eq(get_letter(replies, MQGMO_NONE).md.Feedback, MQFB_EXPIRATION);
    ck_assert_str_eq(get_text(replies, MQGMO_NONE), "(2033)");
    scene_stop(&scene);
}

TEST(a_message_can_expire_under_the_cursor)
{
    start("", "");
    struct waiter waiter;
    waiter_start(&waiter, scene.mine, asking(MQGMO_BROWSE_FIRST));
    struct letter letter = letter_of("brief");
    letter.md.Expiry = 5;
    put_letter(scene.theirs, letter);
    ck_assert_str_eq(waiter_finish(&waiter), "brief");
    AWAIT(text_equal(get_text(scene.mine, MQGMO_BROWSE_MSG_UNDER_CURSOR), "(2034)"));
    scene_stop(&scene);
}

TEST(the_sweep_finds_a_stored_message_that_is_larger_than_memory)
{
    static char large[3 << 20];
    start("", "memory = 1M");
    struct letter letter = reporting(MQRO_EXPIRATION, 1);
    MQLONG reason;
    MQPUT(scene.mine.connection, scene.mine.object, &letter.md, &letter.pmo, sizeof large, large,
          &letter.completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    put_each(scene.mine, "lasting");
    scene_restart(&scene, daemon_stop);
    ck_assert_str_eq(shown(&scene.qm, "QMGR", "EXPRYINT"), "300");
    mqsc(&scene.qm, "ALTER QMGR EXPRYINT(1)");
    replies = mq_open(scene.theirs.connection, "REPLIES", EVERY_USE);
    ck_assert_int_eq(get_letter(replies, MQGMO_WAIT).md.OriginalLength, sizeof large);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 1);
    scene_stop(&scene);
}

TEST(coa_and_cod_join_the_unit_and_a_browse_confirms_nothing)
{
    start("", "");
    struct letter letter = reporting(MQRO_COA | MQRO_COD | MQRO_PAN | MQRO_NAN, MQEI_UNLIMITED);
    letter.pmo.Options = MQPMO_SYNCPOINT;
    put_letter(scene.mine, letter);
    mq_back_out(scene.mine.connection);
    put_letter(scene.mine, letter);
    ck_assert_str_eq(get_text(replies, MQGMO_NONE), "(2033)");
    mq_commit(scene.mine.connection);
    ck_assert_int_eq(get_letter(replies, MQGMO_NONE).md.Feedback, MQFB_COA);
    get_letter(scene.mine, MQGMO_BROWSE_FIRST);
    get_letter(scene.mine, MQGMO_SYNCPOINT);
    mq_back_out(scene.mine.connection);
    get_letter(scene.mine, MQGMO_SYNCPOINT);
    ck_assert_str_eq(get_text(replies, MQGMO_NONE), "(2033)");
    mq_commit(scene.mine.connection);
    ck_assert_int_eq(get_letter(replies, MQGMO_NONE).md.Feedback, MQFB_COD);
    ck_assert_int_eq(depth_of(&scene.qm, "REPLIES"), 0);
    scene_stop(&scene);
}

TEST(a_report_is_made_as_the_original_asks)
{
    static const struct {
        MQLONG report, length;
    } cases[] = {
        {MQRO_COA | MQRO_DISCARD_MSG, 0},
        {MQRO_COA_WITH_DATA | MQRO_PASS_MSG_ID, 100},
        {MQRO_COA_WITH_FULL_DATA | MQRO_PASS_CORREL_ID, 150},
        {MQRO_COD | MQRO_PASS_DISCARD_AND_EXPIRY | MQRO_DISCARD_MSG, 0},
        {MQRO_COD_WITH_DATA, 100},
        {MQRO_COD_WITH_FULL_DATA, 150},
    };
    start("", "");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        MQLONG asked = cases[i].report;
        struct letter letter = reporting(asked, 9000);
        letter.md.Priority = 4;
        letter.md.CorrelId[0] = 9;
        MQMD original = put_letter(scene.mine, letter).md;
        get_letter(scene.mine, MQGMO_NONE);
        struct letter report = get_letter(replies, MQGMO_NONE);
        bool passes = asked & MQRO_PASS_DISCARD_AND_EXPIRY;
        ck_assert(report.length == cases[i].length && report.md.OriginalLength == 150);
        ck_assert(report.md.MsgType == MQMT_REPORT && report.md.Priority == 4);
        ck_assert(report.md.Persistence == MQPER_PERSISTENT && report.md.PutApplType == MQAT_QMGR);
        ck_assert_int_eq(report.md.Report, passes ? MQRO_DISCARD_MSG : MQRO_NONE);
        ck_assert_int_eq(report.md.Expiry > 0, passes);
        ck_assert_int_eq(memcmp(report.md.MsgId, original.MsgId, MQ_MSG_ID_LENGTH) == 0,
                         (asked & MQRO_PASS_MSG_ID) != 0);
        ck_assert_mem_eq(report.md.CorrelId,
                         asked & MQRO_PASS_CORREL_ID ? original.CorrelId : original.MsgId,
                         MQ_CORREL_ID_LENGTH);
    }
    scene_stop(&scene);
}

TEST(an_undeliverable_report_is_dropped_or_dead_lettered_and_a_failed_put_makes_none)
{
    start("ALTER QLOCAL(REPLIES) PUT(DISABLED)", "");
    put_letter(scene.mine, reporting(MQRO_COD, MQEI_UNLIMITED));
    get_letter(scene.mine, MQGMO_NONE);
    AWAIT(strstr(daemon_log(&scene.qm), "dropped a report") != NULL);
    mqsc(&scene.qm, "ALTER QMGR DEADQ(A)");
    put_letter(scene.mine, reporting(MQRO_COD, MQEI_UNLIMITED));
    get_letter(scene.mine, MQGMO_NONE);
    ASSERT_REASON(take_dead_letter(scene.mine).Reason, MQRC_PUT_INHIBITED);
    struct letter letter = reporting(MQRO_EXCEPTION, MQEI_UNLIMITED);
    ASSERT_REASON(try_put(replies, &letter), MQRC_PUT_INHIBITED);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 0);
    scene_stop(&scene);
}

/* Reports from DEPOT gather on its transmission queue SHOP, and dead letters on SCRAP. */
static struct pair pair;
static MQHCONN shop, depot;

static void start_pair(void)
{
    pair = pair_start("");
    mqsc(&pair.shop, "DEFINE QREMOTE(ASTRAY) RNAME(NOWHERE) RQMNAME(DEPOT)");
    mqsc(&pair.depot, "DEFINE QLOCAL(SHOP) USAGE(XMITQ)\nALTER QMGR DEADQ(SCRAP)");
    shop = mq_connect(&pair.shop);
    depot = mq_connect(&pair.depot);
}

static void stop_pair(void)
{
    mq_disconnect(shop);
    mq_disconnect(depot);
    pair_stop(&pair);
}

static MQLONG take_homeward_feedback(void)
{
    struct letter letter = get_letter(mq_open(depot, "SHOP", EVERY_USE), MQGMO_WAIT);
    MQXQH header;
    memcpy(&header, letter.body, sizeof header);
    ck_assert_mem_eq(header.RemoteQName, "REPLIES ", 8);
    return header.MsgDesc.Feedback;
}

TEST(time_in_transit_counts_and_only_the_final_queue_confirms)
{
    start_pair();
    mqsc(&pair.shop, "DEFINE QLOCAL(REPLIES)");
    struct queue_handle orders = mq_open(shop, "ORDERS", MQOO_OUTPUT);
    put_letter(orders, reporting(MQRO_EXPIRATION | MQRO_COA, 1));
    put_letter(orders, reporting(MQRO_COA | MQRO_COD, 9000));
    await_tenths(2);
    pair_run(&pair);
    MQLONG left = get_letter(mq_open(depot, "ORDERS", EVERY_USE), MQGMO_WAIT).md.Expiry;
    ck_assert(left <= 8998 && left > 8000);
    ck_assert_int_eq(take_homeward_feedback(), MQFB_COA);
    ck_assert_int_eq(take_homeward_feedback(), MQFB_COD);
    replies = mq_open(shop, "REPLIES", EVERY_USE);
    ck_assert_int_eq(get_letter(replies, MQGMO_NONE).md.Feedback, MQFB_EXPIRATION);
    ck_assert_str_eq(get_text(replies, MQGMO_NONE), "(2033)");
    stop_pair();
}

TEST(a_channel_reports_what_it_discards_or_dead_letters)
{
    start_pair();
    struct queue_handle astray = mq_open(shop, "ASTRAY", MQOO_OUTPUT);
    put_letter(astray, reporting(MQRO_EXCEPTION | MQRO_DISCARD_MSG, MQEI_UNLIMITED));
    put_letter(astray, reporting(MQRO_EXCEPTION_WITH_DATA | MQRO_COA, MQEI_UNLIMITED));
    pair_run(&pair);
    ASSERT_REASON(take_homeward_feedback(), MQRC_UNKNOWN_OBJECT_NAME);
    ASSERT_REASON(take_homeward_feedback(), MQRC_UNKNOWN_OBJECT_NAME);
    MQDLH header = take_dead_letter(mq_open(depot, "SCRAP", EVERY_USE));
    ASSERT_REASON(header.Reason, MQRC_UNKNOWN_OBJECT_NAME);
    ck_assert_mem_eq(header.DestQName, "NOWHERE ", 8);
    pair_expect_all(&pair);
    ck_assert(depth_of(&pair.depot, "SCRAP") == 0 && depth_of(&pair.depot, "SHOP") == 0);
    stop_pair();
}

static const char *const ways[][2] = {{"ORDERS", "ORDERS"}, {"ASTRAY", "SCRAP"}};

TEST_EACH(a_report_about_a_partners_message_has_only_the_partners_rights, ways)
{
    start_pair();
    struct letter letter = reporting(MQRO_COD, MQEI_UNLIMITED);
    TEXT_TO_FIELD(letter.md.ReplyToQ, "SYSTEM.DEFAULT.LOCAL.QUEUE");
    TEXT_TO_FIELD(letter.md.ReplyToQMgr, "DEPOT");
    put_letter(mq_open(shop, ways[_i][0], MQOO_OUTPUT), letter);
    pair_run(&pair);
    get_letter(mq_open(depot, ways[_i][1], EVERY_USE), MQGMO_WAIT);
    ck_assert_int_eq(depth_of(&pair.depot, "SYSTEM.DEFAULT.LOCAL.QUEUE"), 0);
    ASSERT_REASON(take_dead_letter(mq_open(depot, "SCRAP", EVERY_USE)).Reason, MQRC_NOT_AUTHORIZED);
    stop_pair();
}
