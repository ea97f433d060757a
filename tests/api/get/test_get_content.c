/* Properties, selectors and conversion, through MQPUT, MQOPEN and MQGET. */
#include "base/text.h"
#include "tests/support/scenes/getting.h"
#include "tests/support/scenes/pair.h"

#define NAME(text) (&(MQCHARV){(void *)(text), 0, 0, MQVS_NULL_TERMINATED, MQCCSI_APPL})
#define EBCDIC_HELLO "\xc8\xc5\xd3\xd3\xd6"

static struct scene scene;
static MQLONG completion, reason;

static MQHMSG new_handle(struct queue_handle queue)
{
    MQHMSG handle;
    MQCRTMH(queue.connection, &(MQCMHO){MQCMHO_DEFAULT}, &handle, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    return handle;
}

static void set(struct queue_handle queue, MQHMSG handle, const char *name, const char *value,
                MQLONG copy_options)
{
    MQPD descriptor = {MQPD_DEFAULT};
    descriptor.CopyOptions = copy_options;
    MQSETMP(queue.connection, handle, &(MQSMPO){MQSMPO_DEFAULT}, NAME(name), &descriptor,
            MQTYPE_STRING, MQVL_NULL_TERMINATED, (void *)value, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
}

/* As text; "" if there is none. */
static const char *value_of(struct queue_handle queue, MQHMSG handle, const char *name)
{
    MQIMPO options = {MQIMPO_DEFAULT};
    options.Options = MQIMPO_CONVERT_TYPE;
    MQLONG type = MQTYPE_STRING, length;
    char value[32] = "";
    MQINQMP(queue.connection, handle, &options, NAME(name), &(MQPD){MQPD_DEFAULT}, &type,
            sizeof value - 1, value, &length, &completion, &reason);
    return format("%s", value);
}

static struct letter text_in(MQLONG ccsid, const char *text)
{
    struct letter letter = letter_of(text);
    TEXT_TO_FIELD(letter.md.Format, "MQSTR");
    letter.md.CodedCharSetId = ccsid;
    letter.md.Persistence = MQPER_PERSISTENT;
    return letter;
}

static void put_with(struct queue_handle queue, struct letter letter, const char *name,
                     const char *value)
{
    letter.pmo.NewMsgHandle = new_handle(queue);
    set(queue, letter.pmo.NewMsgHandle, name, value, MQCOPY_DEFAULT);
    put_letter(queue, letter);
}

static struct letter get_with_handle(struct queue_handle queue, MQLONG options)
{
    struct letter letter = asking(options);
    letter.gmo.MsgHandle = new_handle(queue);
    ASSERT_REASON(try_get(queue, &letter), MQRC_NONE);
    return letter;
}

static bool has_rfh2(const struct letter *letter)
{
    return memcmp(letter->md.Format, MQFMT_RF_HEADER_2, MQ_FORMAT_LENGTH) == 0;
}

TEST(propctl_and_the_get_options_decide_where_properties_go)
{
    static const struct {
        const char *control, *name;
        MQLONG options;
        bool has_handle, in_rfh2, in_handle;
    } cases[] = {
        {"COMPAT", "colour", 0, false, true, false},
        {"COMPAT", "shop.colour", 0, false, false, false},
        {"COMPAT", "shop.colour", MQGMO_PROPERTIES_FORCE_MQRFH2, true, true, false},
        {"COMPAT", "colour", MQGMO_NO_PROPERTIES, true, false, false},
        {"ALL", "shop.colour", 0, false, true, false},
        {"ALL", "shop.colour", MQGMO_PROPERTIES_COMPATIBILITY, false, false, false},
        {"NONE", "colour", 0, false, false, false},
        {"NONE", "colour", 0, true, false, true},
        {"FORCE", "colour", 0, true, true, false},
        {"FORCE", "colour", MQGMO_PROPERTIES_IN_HANDLE, true, false, true},
    };
    scene = scene_start("", "");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        mqsc(&scene.qm, "ALTER QLOCAL(A) PROPCTL(%s)", cases[i].control);
        put_with(scene.mine, text_in(1208, "body"), cases[i].name, "blue");
        struct letter got =
            (cases[i].has_handle ? get_with_handle : get_letter)(scene.mine, cases[i].options);
        ck_assert_msg(has_rfh2(&got) == cases[i].in_rfh2, "case %zu", i);
        ck_assert_int_eq(memmem(got.body, (size_t)got.length, ">blue<", 6) != NULL, has_rfh2(&got));
        ck_assert_str_eq(got.body + got.length - 4, "body");
        ck_assert_str_eq(value_of(scene.mine, got.gmo.MsgHandle, cases[i].name),
                         cases[i].in_handle ? "blue" : "");
    }
    scene_stop(&scene);
}

static struct letter letter_with_rfh2(void)
{
    put_with(scene.mine, text_in(1208, "body"), "colour", "blue");
    struct letter letter = get_letter(scene.mine, MQGMO_NONE);
    ck_assert(has_rfh2(&letter));
    return letter;
}

TEST(an_mqrfh2_becomes_properties_that_survive_a_restart)
{
    scene = scene_start("", "");
    struct letter letter = put_letter(scene.mine, letter_with_rfh2());
    letter.length = 40;
    ASSERT_REASON(try_put(scene.mine, &letter), MQRC_RFH_ERROR);
    for (int i = 0; i < 2; i++) {
        scene_restart(&scene, i == 0 ? daemon_kill : daemon_stop);
        letter = get_with_handle(scene.mine, MQGMO_BROWSE_FIRST);
        ck_assert_str_eq(letter.body, "body");
        ck_assert_str_eq(value_of(scene.mine, letter.gmo.MsgHandle, "colour"), "blue");
    }
    scene_stop(&scene);
}

TEST(segments_may_be_cut_inside_an_mqrfh2_or_after_it)
{
    scene = scene_start("", "");
    struct letter whole = letter_with_rfh2();
    const MQLONG cuts[] = {16, whole.length - 2};
    for (size_t i = 0; i < QM_COUNT(cuts); i++) {
        struct letter first = whole, last = whole;
        first.md.GroupId[0] = last.md.GroupId[0] = 1;
        first.md.MsgFlags = MQMF_SEGMENT;
        last.md.MsgFlags = MQMF_LAST_SEGMENT;
        first.length = last.md.Offset = cuts[i];
        last.length -= cuts[i];
        memcpy(last.body, whole.body + cuts[i], (size_t)last.length);
        put_letter(scene.mine, first);
        put_letter(scene.mine, last);
        struct letter joined = get_letter(scene.mine, MQGMO_COMPLETE_MSG);
        ck_assert(has_rfh2(&joined) && joined.length == whole.length);
        ck_assert_mem_eq(joined.body, whole.body, (size_t)whole.length);
    }
    scene_stop(&scene);
}

TEST(properties_cross_a_channel)
{
    struct pair pair = pair_start("");
    struct queue_handle outward = mq_open(mq_connect(&pair.shop), "ORDERS", MQOO_OUTPUT);
    struct queue_handle inward = mq_open(mq_connect(&pair.depot), "ORDERS", EVERY_USE);
    put_with(outward, text_in(1208, "body"), "shop.colour", "blue");
    pair_run(&pair);
    struct letter letter = get_with_handle(inward, MQGMO_WAIT);
    ck_assert_str_eq(value_of(inward, letter.gmo.MsgHandle, "shop.colour"), "blue");
    mq_disconnect(outward.connection);
    mq_disconnect(inward.connection);
    pair_stop(&pair);
}

TEST(a_report_with_data_has_the_properties_too)
{
    scene = scene_start("", "");
    struct letter letter = text_in(1208, "body");
    letter.md.Report = MQRO_COA_WITH_DATA | MQRO_COD;
    TEXT_TO_FIELD(letter.md.ReplyToQ, "A");
    put_with(scene.mine, letter, "colour", "blue");
    for (int i = 0; i < 3; i++) {
        letter = get_letter(scene.mine, MQGMO_NONE);
        ck_assert_int_eq(has_rfh2(&letter), letter.md.Feedback != MQFB_COD);
    }
    scene_stop(&scene);
}

TEST(the_action_decides_what_a_message_inherits)
{
    static const struct {
        MQLONG action, type;
        const char *values;
    } cases[] = {{MQACTP_NEW, MQMT_REQUEST, "FRnew"},
                 {MQACTP_FORWARD, MQMT_REQUEST, "Fnew"},
                 {MQACTP_REPLY, MQMT_REPLY, "Rnew"},
                 {MQACTP_REPORT, MQMT_REPORT, "new"}};
    scene = scene_start("", "");
    struct queue_handle queue = scene.mine;
    struct letter request = letter_of("request");
    request.md.MsgType = MQMT_REQUEST;
    TEXT_TO_FIELD(request.md.ReplyToQ, "REPLIES");
    request.pmo.NewMsgHandle = new_handle(queue);
    set(queue, request.pmo.NewMsgHandle, "forward", "F", MQCOPY_FORWARD);
    set(queue, request.pmo.NewMsgHandle, "reply", "R", MQCOPY_REPLY);
    set(queue, request.pmo.NewMsgHandle, "all", "old", MQCOPY_ALL);
    put_letter(queue, request);
    request = get_with_handle(queue, MQGMO_NONE);
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        struct letter letter = letter_of("next");
        letter.pmo.Options = MQPMO_MD_FOR_OUTPUT_ONLY;
        letter.pmo.OriginalMsgHandle = request.gmo.MsgHandle;
        letter.pmo.Action = cases[i].action;
        put_with(queue, letter, "all", "new");
        letter = get_with_handle(queue, MQGMO_NONE);
        MQHMSG handle = letter.gmo.MsgHandle;
        ck_assert_str_eq(format("%s%s%s", value_of(queue, handle, "forward"),
                                value_of(queue, handle, "reply"), value_of(queue, handle, "all")),
                         cases[i].values);
        ck_assert_int_eq(letter.md.MsgType, cases[i].type);
        ck_assert_int_eq(memcmp(letter.md.CorrelId, request.md.MsgId, MQ_MSG_ID_LENGTH) == 0,
                         cases[i].type != MQMT_REQUEST);
    }
    scene_stop(&scene);
}

TEST(a_selector_governs_a_handles_browses_gets_and_waits)
{
    scene = scene_start("ALTER QLOCAL(A) PROPCTL(NONE)", "");
    MQOD object = object_named("A");
    struct queue_handle blue;
    object.SelectionString = *NAME("colour = ");
    ASSERT_REASON(try_open(scene.mine.connection, &object, EVERY_USE, &blue),
                  MQRC_SELECTOR_SYNTAX_ERROR);
    object.SelectionString = *NAME("colour = 'blue' AND Root.MQMD.Priority = 0");
    ASSERT_REASON(try_open(scene.mine.connection, &object, EVERY_USE, &blue), MQRC_NONE);
    put_each(scene.theirs, "plain");
    put_with(scene.theirs, letter_of("sky"), "colour", "blue");
    ck_assert_str_eq(get_each(blue, MQGMO_BROWSE_NEXT), "sky");
    ck_assert_str_eq(drain(blue), "sky");
    struct waiter waiter;
    waiter_start(&waiter, blue, asking(MQGMO_NONE));
    put_with(scene.theirs, letter_of("rose"), "colour", "red");
    put_with(scene.theirs, letter_of("sea"), "colour", "blue");
    ck_assert_str_eq(waiter_finish(&waiter), "sea");
    ck_assert_str_eq(drain(scene.theirs), "plain,rose");
    scene_stop(&scene);
}

TEST(conversion_aims_at_the_mqmd_and_a_failure_still_takes_the_message)
{
    static const struct {
        const char *format, *text, *result;
        MQLONG from, to, capacity, reason;
    } cases[] = {
        {"MQSTR", EBCDIC_HELLO, "HELLO", 500, 1208, 9, MQRC_NONE},
        {"MQSTR", "HELLO", EBCDIC_HELLO, 819, 37, 9, MQRC_NONE},
        {"MQSTR", "\xe9", "\xc3\xa9", 819, 1208, 2, MQRC_NONE},
        {"", "same", "same", 819, 819, 9, MQRC_NONE},
        {"MQDEAD", "no header", "no header", 819, 819, 9, MQRC_NONE},
        {"", "blank", "blank", 819, 500, 9, MQRC_FORMAT_ERROR},
        {"MINE", "unknown", "unknown", 819, 500, 9, MQRC_FORMAT_ERROR},
        {"MQSTR", "\xe2\x82\xac", "\xe2\x82\xac", 1208, 819, 9, MQRC_NOT_CONVERTED},
        {"MQSTR", "\xe9", "\xe9", 819, 1208, 1, MQRC_CONVERTED_MSG_TOO_BIG},
        {"", "", "", 819, 500, 9, MQRC_NONE},
    };
    scene = scene_start("", "");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        struct letter letter = text_in(cases[i].from, cases[i].text);
        TEXT_TO_FIELD(letter.md.Format, cases[i].format);
        put_letter(scene.mine, letter);
        letter = asking(MQGMO_CONVERT);
        letter.md.CodedCharSetId = cases[i].to;
        bool succeeds = cases[i].reason == MQRC_NONE;
        ASSERT_REASON(try_get_within(scene.mine, &letter, cases[i].capacity), cases[i].reason);
        ck_assert_int_eq(letter.completion, succeeds ? MQCC_OK : MQCC_WARNING);
        ck_assert_str_eq(letter.body, cases[i].result);
        ck_assert_int_eq(letter.md.CodedCharSetId,
                         succeeds && letter.length > 0 ? cases[i].to : cases[i].from);
        ck_assert_str_eq(get_text(scene.mine, MQGMO_NONE), "(2033)");
    }
    scene_stop(&scene);
}

static void expect_converted_behind(struct queue_handle queue, MQLONG version, const char *header)
{
    struct letter letter = asking(MQGMO_CONVERT);
    letter.md.Version = version;
    ASSERT_REASON(try_get(queue, &letter), MQRC_NONE);
    ck_assert_mem_eq(letter.md.Format, header, MQ_FORMAT_LENGTH);
    ck_assert_str_eq(letter.body + letter.length - 5, "HELLO");
}

TEST(conversion_reaches_data_behind_the_headers_that_the_queue_manager_adds)
{
    scene = scene_start("DEFINE QLOCAL(FAR) USAGE(XMITQ)\nALTER QMGR DEADQ(A)\n"
                        "DEFINE QREMOTE(AWAY) RNAME(B) RQMNAME(FAR)",
                        "");
    MQHCONN connection = scene.mine.connection;
    struct letter letter = text_in(500, EBCDIC_HELLO);
    put_with(scene.mine, letter, "colour", "blue");
    expect_converted_behind(scene.mine, MQMD_VERSION_2, MQFMT_RF_HEADER_2);
    put_letter(mq_open(connection, "AWAY", MQOO_OUTPUT), letter);
    expect_converted_behind(mq_open(connection, "FAR", EVERY_USE), 2, MQFMT_XMIT_Q_HEADER);
    letter.md.MsgFlags = MQMF_LAST_MSG_IN_GROUP;
    letter.md.Report = MQRO_COD_WITH_FULL_DATA;
    TEXT_TO_FIELD(letter.md.ReplyToQ, "NOWHERE");
    put_letter(scene.mine, letter);
    expect_converted_behind(scene.mine, MQMD_VERSION_1, MQFMT_MD_EXTENSION);
    expect_converted_behind(scene.mine, MQMD_VERSION_2, MQFMT_DEAD_LETTER_HEADER);
    scene_stop(&scene);
}

TEST(numbers_are_converted_and_the_handle_describes_the_result)
{
    scene = scene_start("", "");
    struct letter letter = text_in(819, "");
    TEXT_TO_FIELD(letter.md.Format, "MQTRIG");
    memcpy(letter.body, &(MQTM){MQTM_DEFAULT}, sizeof(MQTM));
    letter.length = sizeof(MQTM);
    put_letter(scene.mine, letter);
    letter = asking(MQGMO_CONVERT);
    letter.md.CodedCharSetId = 500;
    letter.md.Encoding = MQENC_NORMAL;
    letter.gmo.MsgHandle = new_handle(scene.mine);
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NONE);
    ck_assert_mem_eq(letter.body, "\xe3\xd4\x40\x40\0\0\0\1", 8);
    ck_assert_int_eq(letter.md.Encoding, MQENC_NORMAL);
    ck_assert_str_eq(value_of(scene.mine, letter.gmo.MsgHandle, "Root.MQMD.CodedCharSetId"), "500");
    scene_stop(&scene);
}
