/* How a name leads to a queue: aliases, remote definitions and routes. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/pair.h"

static const char script[] = "DEFINE QLOCAL(A)\n"
                             "DEFINE QLOCAL('a./_%9')\n"
                             "DEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                             "DEFINE QLOCAL(LINK) USAGE(XMITQ)\n"
                             "DEFINE QLOCAL(HUB) USAGE(XMITQ)\n"
                             "DEFINE QMODEL(MODEL)\n"
                             "DEFINE QALIAS(TO.A) TARGET(A)\n"
                             "DEFINE QALIAS(TO.REMOTE) TARGET(BY.NAME)\n"
                             "DEFINE QALIAS(TO.ALIAS) TARGET(TO.A)\n"
                             "DEFINE QALIAS(TO.MODEL) TARGET(MODEL)\n"
                             "DEFINE QALIAS(TO.NOTHING) TARGET(NOTHING)\n"
                             "DEFINE QREMOTE(BY.NAME) RNAME(R) RQMNAME(FAR)\n"
                             "DEFINE QREMOTE(BY.XMITQ) RNAME(R) RQMNAME(FAR) XMITQ(LINK)\n"
                             "DEFINE QREMOTE(BY.DEFAULT) RNAME(R) RQMNAME(OTHER)\n"
                             "DEFINE QREMOTE(NO.QMGR) RNAME(R) XMITQ(LINK)\n"
                             "DEFINE QREMOTE(OWN.QMGR) RNAME(A) RQMNAME(QM)\n"
                             "DEFINE QREMOTE(XMITQ.MISSING) RNAME(R) RQMNAME(FAR) XMITQ(NOTHING)\n"
                             "DEFINE QREMOTE(XMITQ.ALIAS) RNAME(R) RQMNAME(FAR) XMITQ(TO.A)\n"
                             "DEFINE QREMOTE(XMITQ.NORMAL) RNAME(R) RQMNAME(FAR) XMITQ(A)\n"
                             "DEFINE QREMOTE(AFAR) RQMNAME(FAR)\n"
                             "DEFINE QREMOTE(ALINK) RQMNAME(FAR) XMITQ(LINK)\n"
                             "DEFINE QREMOTE(SELF) RQMNAME(QM) XMITQ(LINK)\n";

static const struct destination {
    const char *qmgr, *name, *lands_on, *resolved_qmgr, *resolved_name;
} destinations[] = {
    {"", "A", "A", "QM", "A"},
    {"QM", "A", "A", "QM", "A"},
    {"", "a./_%9", "a./_%9", "QM", "a./_%9"},
    {"", "TO.A", "A", "QM", "A"},
    {"", "TO.REMOTE", "FAR", "FAR", "R"},
    {"", "BY.NAME", "FAR", "FAR", "R"},
    {"QM", "BY.XMITQ", "LINK", "FAR", "R"},
    {"", "BY.DEFAULT", "HUB", "OTHER", "R"},
    {"AFAR", "ANY", "FAR", "FAR", "ANY"},
    {"ALINK", "A", "LINK", "FAR", "A"},
    {"SELF", "A", "A", "QM", "A"},
    {"SELF", "TO.REMOTE", "FAR", "FAR", "R"},
    {"LINK", "ANY", "LINK", "LINK", "ANY"},
    {"OTHER", "ANY", "HUB", "OTHER", "ANY"},
};

static void expect_arrival(MQHCONN connection, const struct destination *row)
{
    struct queue_handle queue = mq_open(connection, row->lands_on, MQOO_INPUT_SHARED);
    struct letter letter = take_letter(queue);
    size_t header_bytes = text_equal(row->resolved_qmgr, "QM") ? 0 : 428;
    ck_assert_str_eq(letter.body + header_bytes, "text");
    if (header_bytes == 0)
        return;
    MQXQH header;
    memcpy(&header, letter.body, sizeof header);
    ASSERT_PADDED(letter.md.Format, "MQXMIT");
    ASSERT_PADDED(header.RemoteQName, row->resolved_name);
    ASSERT_PADDED(header.RemoteQMgrName, row->resolved_qmgr);
}

TEST(mqopen_and_mqput1_resolve_each_kind_of_name)
{
    struct desk desk = desk_start(format("%sALTER QMGR DEFXMITQ(HUB)\n", script));
    for (size_t i = 0; i < QM_COUNT(destinations); i++) {
        const struct destination *row = &destinations[i];
        MQOD opened = object_at(row->qmgr, row->name), once = opened;
        struct queue_handle queue;
        struct letter letter = letter_of("text");
        ASSERT_REASON(try_open(desk.connection, &opened, MQOO_OUTPUT, &queue), MQRC_NONE);
        ASSERT_PADDED(opened.ResolvedQName, row->resolved_name);
        ASSERT_PADDED(opened.ResolvedQMgrName, row->resolved_qmgr);
        ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
        ASSERT_PADDED(letter.pmo.ResolvedQName, row->resolved_name);
        ASSERT_PADDED(letter.pmo.ResolvedQMgrName, row->resolved_qmgr);
        ck_assert_int_eq(opened.KnownDestCount, text_equal(row->resolved_qmgr, "QM"));
        expect_arrival(desk.connection, row);
        ASSERT_REASON(try_put1(desk.connection, &once, &letter), MQRC_NONE);
        ck_assert_mem_eq(&once, &opened, sizeof once);
        expect_arrival(desk.connection, row);
    }
    desk_stop(&desk);
}

TEST(a_name_that_leads_nowhere_says_why)
{
    static const struct {
        const char *qmgr, *name;
        MQLONG reason;
    } rows[] = {
        {"OTHER", "A", MQRC_UNKNOWN_REMOTE_Q_MGR},
        {"qm", "A", MQRC_UNKNOWN_REMOTE_Q_MGR},
        {"", "BY.DEFAULT", MQRC_UNKNOWN_REMOTE_Q_MGR},
        {"", "NO.QMGR", MQRC_UNKNOWN_REMOTE_Q_MGR},
        {"", "OWN.QMGR", MQRC_UNKNOWN_REMOTE_Q_MGR},
        {"BY.NAME", "A", MQRC_UNKNOWN_REMOTE_Q_MGR},
        {"", "AFAR", MQRC_REMOTE_Q_NAME_ERROR},
        {"FAR", "", MQRC_REMOTE_Q_NAME_ERROR},
        {"", "NOTHING", MQRC_UNKNOWN_OBJECT_NAME},
        {"", "a", MQRC_UNKNOWN_OBJECT_NAME},
        {"", "", MQRC_UNKNOWN_OBJECT_NAME},
        {"", " A", MQRC_UNKNOWN_OBJECT_NAME},
        {"SELF", "NOTHING", MQRC_UNKNOWN_OBJECT_NAME},
        {"", "TO.NOTHING", MQRC_UNKNOWN_ALIAS_BASE_Q},
        {"", "TO.ALIAS", MQRC_ALIAS_BASE_Q_TYPE_ERROR},
        {"", "TO.MODEL", MQRC_ALIAS_BASE_Q_TYPE_ERROR},
        {"", "XMITQ.MISSING", MQRC_UNKNOWN_XMIT_Q},
        {"", "XMITQ.ALIAS", MQRC_XMIT_Q_TYPE_ERROR},
        {"", "XMITQ.NORMAL", MQRC_XMIT_Q_USAGE_ERROR},
    };
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        MQOD object = object_at(rows[i].qmgr, rows[i].name);
        struct letter letter = letter_of("");
        ASSERT_REASON(reason_of_open(desk.connection, object, MQOO_OUTPUT), rows[i].reason);
        ASSERT_REASON(try_put1(desk.connection, &object, &letter), rows[i].reason);
    }
    desk_stop(&desk);
}

TEST(a_bad_default_transmission_queue_has_its_own_reasons)
{
    static const struct {
        const char *name;
        MQLONG reason;
    } rows[] = {{"NOTHING", MQRC_UNKNOWN_DEF_XMIT_Q},
                {"TO.A", MQRC_DEF_XMIT_Q_TYPE_ERROR},
                {"A", MQRC_DEF_XMIT_Q_USAGE_ERROR}};
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        mqsc(&desk.qmgr, "ALTER QMGR DEFXMITQ(%s)", rows[i].name);
        ASSERT_REASON(reason_of_open(desk.connection, object_at("OTHER", "A"), MQOO_OUTPUT),
                      rows[i].reason);
    }
    desk_stop(&desk);
}

TEST(defxmitq_does_not_stand_in_for_an_ordinary_queue_that_has_the_queue_managers_name)
{
    struct desk desk = desk_start(format("%sALTER QMGR DEFXMITQ(HUB)\n"
                                         "DEFINE QREMOTE(AT.A) RNAME(R) RQMNAME(A)\n"
                                         "DEFINE QREMOTE(AT.ALIAS) RNAME(R) RQMNAME(TO.A)\n",
                                         script));
    ASSERT_REASON(reason_of_open(desk.connection, object_at("A", "R"), MQOO_OUTPUT),
                  MQRC_XMIT_Q_USAGE_ERROR);
    ASSERT_REASON(reason_of_open(desk.connection, object_named("AT.A"), MQOO_OUTPUT),
                  MQRC_XMIT_Q_USAGE_ERROR);
    ASSERT_REASON(reason_of_open(desk.connection, object_named("AT.ALIAS"), MQOO_OUTPUT),
                  MQRC_XMIT_Q_TYPE_ERROR);
    desk_stop(&desk);
}

TEST(only_output_goes_beyond_this_queue_manager)
{
    static const MQLONG options[] = {MQOO_INPUT_SHARED, MQOO_BROWSE, MQOO_INQUIRE, MQOO_SET};
    static const char *const routed[][2] = {{"FAR", "A"}, {"FAR", "FAR"}, {"SELF", "A"}};
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(options); i++) {
        MQLONG of_definition =
            options[i] & (MQOO_INQUIRE | MQOO_SET) ? MQRC_NONE : MQRC_OPTION_NOT_VALID_FOR_TYPE;
        ASSERT_REASON(reason_of_open(desk.connection, object_named("TO.A"), options[i]), MQRC_NONE);
        ASSERT_REASON(reason_of_open(desk.connection, object_named("BY.NAME"), options[i]),
                      of_definition);
        ASSERT_REASON(reason_of_open(desk.connection, object_named("TO.REMOTE"), options[i]),
                      of_definition);
        for (size_t j = 0; j < QM_COUNT(routed); j++)
            ASSERT_REASON(
                reason_of_open(desk.connection, object_at(routed[j][0], routed[j][1]), options[i]),
                MQRC_OPTION_NOT_VALID_FOR_TYPE);
    }
    desk_stop(&desk);
}

TEST(resolve_local_q_names_the_transmission_queue)
{
    struct desk desk = desk_start(script);
    MQOD object = object_named("BY.XMITQ");
    struct queue_handle queue;
    struct letter letter = letter_of("");
    ASSERT_REASON(try_open(desk.connection, &object, MQOO_OUTPUT | MQOO_RESOLVE_LOCAL_Q, &queue),
                  MQRC_NONE);
    ASSERT_PADDED(object.ResolvedQName, "LINK");
    ASSERT_PADDED(object.ResolvedQMgrName, "QM");
    letter.pmo.Options = MQPMO_RESOLVE_LOCAL_Q;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    ASSERT_PADDED(letter.pmo.ResolvedQName, "LINK");
    desk_stop(&desk);
}

TEST(the_reply_address_is_completed_at_the_put)
{
    static const struct {
        const char *qmgr, *name, *carried_qmgr, *carried_name;
    } rows[] = {{"", "BY.NAME", "FAR", "R"},
                {"QM", "BY.NAME", "QM", "BY.NAME"},
                {"", "TO.REMOTE", "QM", "TO.REMOTE"},
                {"", "NOTHING", "QM", "NOTHING"},
                {"", "", "QM", ""}};
    struct desk desk = desk_start(script);
    struct queue_handle queue = mq_open(desk.connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct letter letter = letter_of("");
        TEXT_COPY(letter.md.ReplyToQ, rows[i].name);
        TEXT_COPY(letter.md.ReplyToQMgr, rows[i].qmgr);
        ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
        letter = take_letter(queue);
        ASSERT_PADDED(letter.md.ReplyToQ, rows[i].carried_name);
        ASSERT_PADDED(letter.md.ReplyToQMgr, rows[i].carried_qmgr);
    }
    desk_stop(&desk);
}

TEST(a_forced_change_anywhere_on_the_path_spoils_the_handle)
{
    static const char *const changes[] = {"QLOCAL(FAR) USAGE(NORMAL)", "QREMOTE(BY.NAME) RNAME(S)",
                                          "QALIAS(TO.REMOTE) TARGET(A)"};
    struct desk desk = desk_start(script);
    struct queue_handle bystander = mq_open(desk.connection, "TO.A", MQOO_OUTPUT);
    for (size_t i = 0; i < QM_COUNT(changes); i++) {
        struct queue_handle queue = mq_open(desk.connection, "TO.REMOTE", MQOO_OUTPUT);
        mqsc(&desk.qmgr, "ALTER %s FORCE", changes[i]);
        ASSERT_REASON(try_put_text(queue, ""), MQRC_OBJECT_CHANGED);
        ASSERT_REASON(try_close(queue, MQCO_NONE), MQRC_NONE);
        mqsc(&desk.qmgr, "ALTER QLOCAL(FAR) USAGE(XMITQ)");
    }
    ASSERT_REASON(try_put_text(bystander, ""), MQRC_NONE);
    desk_stop(&desk);
}

TEST(a_name_fills_its_field_or_ends_at_a_nul_and_has_one_owner)
{
    const char *longest = format("Q%047d", 7);
    struct desk desk = desk_start(format("DEFINE QLOCAL(A)\nDEFINE QLOCAL(%s)", longest));
    ASSERT_REASON(reason_of_open(desk.connection, object_named(longest), MQOO_OUTPUT), MQRC_NONE);
    MQOD object = object_named("A?rubbish");
    object.ObjectName[1] = '\0';
    ASSERT_REASON(reason_of_open(desk.connection, object, MQOO_OUTPUT), MQRC_NONE);
    const char *refused[] = {format("DEFINE QLOCAL(%sX)", longest), "DEFINE QLOCAL('A-B')",
                             "DEFINE QALIAS(A) REPLACE",
                             format("DEFINE CHANNEL(%.21s) CHLTYPE(RCVR)", longest)};
    for (size_t i = 0; i < QM_COUNT(refused); i++)
        ck_assert_int_ne(try_mqsc(&desk.qmgr, refused[i]).status, 0);
    desk_stop(&desk);
}

TEST(a_direct_put_to_a_transmission_queue_needs_a_header)
{
    struct desk desk = desk_start(script);
    struct queue_handle far = mq_open(desk.connection, "FAR", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    ASSERT_REASON(try_put_text(far, "text"), MQRC_XQH_ERROR);
    put_text(mq_open(desk.connection, "BY.NAME", MQOO_OUTPUT), "text", 0);
    struct letter letter = take_letter(far);
    ASSERT_REASON(try_put(mq_open(desk.connection, "LINK", MQOO_OUTPUT), &letter), MQRC_NONE);
    expect_arrival(desk.connection, &(struct destination){"", "", "LINK", "FAR", "R"});
    desk_stop(&desk);
}

TEST(each_hop_resolves_the_names_again_and_may_cut_segments)
{
    struct pair pair = pair_start("");
    int port = free_port();
    struct daemon harbour = pair_start_receiver("HARBOUR", port, "");
    daemon_trust(&pair.depot, &harbour);
    daemon_trust(&harbour, &pair.depot);
    mqsc(&harbour, "DEFINE CHANNEL(ONWARD) CHLTYPE(RCVR)\nALTER QLOCAL(ORDERS) MAXMSGL(16)");
    mqsc(&pair.depot,
         "DEFINE QLOCAL(HARBOUR) USAGE(XMITQ)\nDEFINE QREMOTE(ABROAD) RQMNAME(HARBOUR)\n"
         "DEFINE CHANNEL(ONWARD) CHLTYPE(SDR) XMITQ(HARBOUR) CONNAME('127.0.0.1(%d)')\n"
         "START CHANNEL(ONWARD)",
         port);
    mqsc(&pair.shop, "ALTER QMGR DEFXMITQ(DEPOT)\nALTER QLOCAL(DEPOT) MAXMSGL(460)");
    pair_run(&pair);

    MQHCONN shop = mq_connect(&pair.shop);
    MQOD object = object_at("ABROAD", "ORDERS");
    struct letter sent = letter_of(format("%070d", 12345)), got = letter_of("");
    sent.md.MsgFlags = MQMF_SEGMENTATION_ALLOWED;
    ASSERT_REASON(try_put1(shop, &object, &sent), MQRC_NONE);
    AWAIT(depth_of(&harbour, "ORDERS") == 5);
    struct queue_handle orders = mq_open(mq_connect(&harbour), "ORDERS", MQOO_INPUT_SHARED);
    got.gmo.Options = MQGMO_COMPLETE_MSG | MQGMO_WAIT;
    got.gmo.WaitInterval = 30000;
    ASSERT_REASON(try_get(orders, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, sent.body);
    ck_assert_mem_eq(got.md.MsgId, sent.md.MsgId, MQ_MSG_ID_LENGTH);
    ASSERT_PADDED(got.md.ReplyToQMgr, "SHOP");
    mq_disconnect(orders.connection);
    mq_disconnect(shop);
    pair_stop(&pair);
    daemon_stop(&harbour);
}
