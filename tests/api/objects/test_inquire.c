/* MQINQ and MQSET, on each kind of object. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"

static const char script[] = "DEFINE QLOCAL(A)\n"
                             "DEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                             "DEFINE QALIAS(TO.A) TARGET(A)\n"
                             "DEFINE QREMOTE(REMOTE) RNAME(R) RQMNAME(FAR)\n"
                             "DEFINE PROCESS(P) APPLICID('run me')\n"
                             "DEFINE NAMELIST(NONE)\n"
                             "DEFINE NAMELIST(SOME) NAMES(A,'b',LAST)\n";

/* Selectors end at the first 0. */
struct call {
    MQLONG selectors[4], integers[4];
    MQLONG integer_count, character_count;
    char characters[320];
    MQLONG completion;
};

static MQLONG run(__typeof__(MQINQ) *verb, struct queue_handle queue, struct call *call)
{
    MQLONG count = 0, reason;
    while (count < 4 && call->selectors[count] != 0)
        count++;
    verb(queue.connection, queue.object, count, call->selectors, call->integer_count,
         call->integers, call->character_count, call->characters, &call->completion, &reason);
    return reason;
}

static MQOD object_of_type(MQLONG type, const char *name)
{
    MQOD object = object_named(name);
    object.ObjectType = type;
    return object;
}

static struct queue_handle open_to_inquire(const struct desk *desk, MQLONG type, const char *name)
{
    MQOD object = object_of_type(type, name);
    struct queue_handle handle;
    ASSERT_REASON(try_open(desk->connection, &object, MQOO_INQUIRE, &handle), MQRC_NONE);
    return handle;
}

TEST(numbers_start_at_their_documented_defaults)
{
    static const struct {
        MQLONG type;
        const char *name;
        MQLONG selector, value;
    } rows[] = {
        {MQOT_Q, "A", MQIA_DEF_PERSISTENCE, MQPER_NOT_PERSISTENT},
        {MQOT_Q, "A", MQIA_DEF_PRIORITY, 0},
        {MQOT_Q, "A", MQIA_MAX_Q_DEPTH, 5000},
        {MQOT_Q, "A", MQIA_MAX_MSG_LENGTH, 4194304},
        {MQOT_Q, "A", MQIA_MSG_DELIVERY_SEQUENCE, MQMDS_PRIORITY},
        {MQOT_Q, "A", MQIA_SHAREABILITY, MQQA_SHAREABLE},
        {MQOT_Q, "A", MQIA_TRIGGER_CONTROL, MQTC_OFF},
        {MQOT_Q, "A", MQIA_TRIGGER_TYPE, MQTT_FIRST},
        {MQOT_Q, "A", MQIA_TRIGGER_DEPTH, 1},
        {MQOT_Q, "A", MQIA_TRIGGER_MSG_PRIORITY, 0},
        {MQOT_Q, "A", MQIA_NPM_CLASS, MQNPM_CLASS_NORMAL},
        {MQOT_Q, "TO.A", MQIA_Q_TYPE, MQQT_ALIAS},
        {MQOT_Q, "REMOTE", MQIA_Q_TYPE, MQQT_REMOTE},
        {MQOT_Q_MGR, "", MQIA_CODED_CHAR_SET_ID, 1208},
        {MQOT_Q_MGR, "", MQIA_PLATFORM, MQPL_UNIX},
        {MQOT_Q_MGR, "QM", MQIA_DIST_LISTS, MQDL_SUPPORTED},
        {MQOT_PROCESS, "P", MQIA_APPL_TYPE, MQAT_UNIX},
        {MQOT_NAMELIST, "NONE", MQIA_NAME_COUNT, 0},
        {MQOT_NAMELIST, "SOME", MQIA_NAME_COUNT, 3},
    };
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(rows); i++)
        ck_assert_int_eq(
            inquire_number(open_to_inquire(&desk, rows[i].type, rows[i].name), rows[i].selector),
            rows[i].value);
    desk_stop(&desk);
}

TEST(text_comes_padded_to_the_width_of_each_field)
{
    const struct {
        MQLONG type, selector;
        const char *name, *text;
    } rows[] = {
        {MQOT_Q, MQCA_BASE_Q_NAME, "TO.A", format("%-48s", "A")},
        {MQOT_Q, MQCA_REMOTE_Q_MGR_NAME, "REMOTE", format("%-48s", "FAR")},
        {MQOT_Q, MQCA_Q_DESC, "A", format("%64s", "")},
        {MQOT_Q_MGR, MQCA_Q_MGR_NAME, "", format("%-48s", "QM")},
        {MQOT_PROCESS, MQCA_APPL_ID, "P", format("%-256s", "run me")},
        {MQOT_NAMELIST, MQCA_NAMES, "NONE", ""},
        {MQOT_NAMELIST, MQCA_NAMES, "SOME", format("%-48s%-48s%-48s", "A", "b", "LAST")},
    };
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct call call = {{rows[i].selector}, .character_count = 300};
        ASSERT_REASON(run(MQINQ, open_to_inquire(&desk, rows[i].type, rows[i].name), &call),
                      MQRC_NONE);
        ck_assert_str_eq(call.characters, rows[i].text);
    }
    desk_stop(&desk);
}

TEST(other_objects_than_queues_open_only_here_and_to_inquire)
{
    struct desk desk = desk_start(script);
    MQOD list = object_of_type(MQOT_NAMELIST, "SOME");
    ASSERT_REASON(reason_of_open(desk.connection, list, MQOO_OUTPUT),
                  MQRC_OPTION_NOT_VALID_FOR_TYPE);
    TEXT_TO_FIELD(list.ObjectQMgrName, "FAR");
    ASSERT_REASON(reason_of_open(desk.connection, list, MQOO_INQUIRE), MQRC_UNKNOWN_OBJECT_Q_MGR);
    ASSERT_REASON(reason_of_open(desk.connection, object_of_type(MQOT_NAMELIST, "A"), MQOO_INQUIRE),
                  MQRC_UNKNOWN_OBJECT_NAME);
    ASSERT_REASON(reason_of_open(desk.connection, object_of_type(777, "A"), MQOO_INQUIRE),
                  MQRC_OBJECT_TYPE_ERROR);
    struct queue_handle handle = open_to_inquire(&desk, MQOT_NAMELIST, "SOME");
    ASSERT_REASON(try_put_text(handle, ""), MQRC_NOT_OPEN_FOR_OUTPUT);
    ck_assert_str_eq(get_text(handle, 0), "(2037)");
    ASSERT_REASON(try_close(handle, MQCO_DELETE), MQRC_OPTION_NOT_VALID_FOR_TYPE);
    desk_stop(&desk);
}

TEST(mqinq_warns_and_gives_what_it_can)
{
    struct desk desk = desk_start(script);
    struct queue_handle alias = open_to_inquire(&desk, MQOT_Q, "TO.A");
    struct call call = {{MQIA_CURRENT_Q_DEPTH, MQCA_CREATION_TIME, MQIA_Q_TYPE, MQCA_Q_NAME},
                        .integer_count = 2,
                        .character_count = 13};
    ASSERT_REASON(run(MQINQ, alias, &call), MQRC_SELECTOR_NOT_FOR_TYPE);
    ck_assert_int_eq(call.completion, MQCC_WARNING);
    ck_assert_int_eq(call.integers[0], MQIAV_NOT_APPLICABLE);
    ck_assert_int_eq(call.integers[1], MQQT_ALIAS);
    ck_assert_str_eq(call.characters, "********TO.A ");

    call = (struct call){{MQIA_Q_TYPE, MQIA_Q_TYPE, MQCA_Q_NAME}, .integer_count = 1};
    ASSERT_REASON(run(MQINQ, alias, &call), MQRC_INT_ATTR_COUNT_TOO_SMALL);
    ck_assert_int_eq(call.integers[1], 0);
    call.integer_count = 2;
    ASSERT_REASON(run(MQINQ, alias, &call), MQRC_CHAR_ATTRS_TOO_SHORT);
    call.selectors[0] = MQIA_PLATFORM;
    ASSERT_REASON(run(MQINQ, alias, &call), MQRC_SELECTOR_ERROR);
    desk_stop(&desk);
}

TEST(mqset_takes_effect_at_once_and_lasts)
{
    struct desk desk = desk_start("");
    mqsc(&desk.qmgr, "DEFINE QLOCAL(A)\nDEFINE QALIAS(TO.A) TARGET(A)");
    struct queue_handle queue = mq_open(desk.connection, "A", MQOO_SET | MQOO_OUTPUT);
    struct queue_handle alias = mq_open(desk.connection, "TO.A", MQOO_SET | MQOO_OUTPUT);
    struct call call = {{MQIA_INHIBIT_PUT}, {MQQA_PUT_INHIBITED}, .integer_count = 1};
    ASSERT_REASON(run(MQSET, alias, &call), MQRC_NONE);
    ASSERT_REASON(try_put_text(alias, ""), MQRC_PUT_INHIBITED);
    ASSERT_REASON(try_put_text(queue, ""), MQRC_NONE);

    call = (struct call){{MQIA_TRIGGER_DEPTH, MQCA_TRIGGER_DATA, MQIA_INHIBIT_GET},
                         {5, MQQA_GET_INHIBITED},
                         .integer_count = 2,
                         .character_count = 64};
    text_to_field(call.characters, 64, "some data");
    ASSERT_REASON(run(MQSET, queue, &call), MQRC_NONE);
    desk_restart(&desk, daemon_kill);
    ck_assert_str_eq(shown(&desk.qmgr, "QLOCAL(A)", "TRIGDPTH"), "5");
    ck_assert_str_eq(shown(&desk.qmgr, "QLOCAL(A)", "TRIGDATA"), "some data");
    ck_assert_str_eq(shown(&desk.qmgr, "QLOCAL(A)", "GET"), "DISABLED");
    desk_stop(&desk);
}

TEST(mqset_changes_nothing_if_any_value_is_wrong)
{
    static const struct {
        MQLONG selector, value, integer_count, reason;
    } rows[] = {
        {MQIA_INHIBIT_GET, 2, 2, MQRC_INHIBIT_VALUE_ERROR},
        {MQIA_TRIGGER_CONTROL, 2, 2, MQRC_TRIGGER_CONTROL_ERROR},
        {MQIA_TRIGGER_DEPTH, 0, 2, MQRC_TRIGGER_DEPTH_ERROR},
        {MQIA_TRIGGER_TYPE, 9, 2, MQRC_TRIGGER_TYPE_ERROR},
        {MQIA_TRIGGER_MSG_PRIORITY, 10, 2, MQRC_TRIGGER_MSG_PRIORITY_ERR},
        {MQIA_MAX_Q_DEPTH, 1, 2, MQRC_SELECTOR_ERROR},
        {MQIA_INHIBIT_GET, 0, 1, MQRC_INT_ATTR_COUNT_ERROR},
        {MQCA_TRIGGER_DATA, 0, 1, MQRC_CHAR_ATTR_LENGTH_ERROR},
    };
    struct desk desk = desk_start(script);
    struct queue_handle queue = mq_open(desk.connection, "A", MQOO_SET | MQOO_INQUIRE);
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct call call = {{MQIA_INHIBIT_PUT, rows[i].selector},
                            {MQQA_PUT_INHIBITED, rows[i].value},
                            .integer_count = rows[i].integer_count,
                            .character_count = 63};
        ASSERT_REASON(run(MQSET, queue, &call), rows[i].reason);
        ck_assert_int_eq(inquire_number(queue, MQIA_INHIBIT_PUT), MQQA_PUT_ALLOWED);
    }
    desk_stop(&desk);
}
