/* DEFINE, ALTER, DELETE and DISPLAY. */
#include "tests/support/failure.h"
#include "tests/support/mqi.h"

static const struct {
    const char *object, *type, *required, *template;
    const char *attribute, *value, *initial;
    int created, changed, deleted, missing;
} kinds[] = {
    {"QLOCAL", "", "", "SYSTEM.DEFAULT.LOCAL.QUEUE", "MAXDEPTH", "7", "5000", 8006, 8008, 8007,
     8147},
    {"QREMOTE", "", "", "SYSTEM.DEFAULT.REMOTE.QUEUE", "RNAME", "FAR", " ", 8006, 8008, 8007, 8147},
    {"QALIAS", "", "", "SYSTEM.DEFAULT.ALIAS.QUEUE", "TARGET", "NEAR", " ", 8006, 8008, 8007, 8147},
    {"CHANNEL", "CHLTYPE(SDR)", "CONNAME('127.0.0.1(1)') XMITQ(X)", "SYSTEM.DEF.SENDER", "SHORTRTY",
     "7", "60", 8014, 8016, 8015, 8227},
    {"CHANNEL", "CHLTYPE(RCVR)", "", "SYSTEM.DEF.RECEIVER", "BATCHSZ", "7", "50", 8014, 8016, 8015,
     8227},
    {"LISTENER", "", "TRPTYPE(TCP)", "SYSTEM.DEFAULT.LISTENER.TCP", "PORT", "7", "0", 8626, 8623,
     8628, 8147},
    {"PROCESS", "", "", "SYSTEM.DEFAULT.PROCESS", "APPLICID", "RUN", " ", 8010, 8012, 8011, 8147},
};

static const char *definition(int kind, const char *name, const char *rest)
{
    return format("DEFINE %s(%s) %s %s %s", kinds[kind].object, name, kinds[kind].type,
                  kinds[kind].required, rest);
}

static const char *value_of(const struct daemon *daemon, int kind, const char *name)
{
    return shown(daemon, format("%s(%s)", kinds[kind].object, name), kinds[kind].attribute);
}

TEST_EACH(an_object_is_defined_altered_replaced_and_deleted, kinds)
{
    struct daemon daemon = daemon_start("QM", "");
    const char *object = format("%s(A)", kinds[_i].object);
    const char *setting = format("%s(%s)", kinds[_i].attribute, kinds[_i].value);
    ASSERT_CONTAINS(mqsc(&daemon, "%s", definition(_i, "A", setting)),
                    format("AMQ%dI", kinds[_i].created));
    ASSERT_MQSC_FAILS(&daemon, definition(_i, "A", ""), "AMQ8150E");
    ASSERT_CONTAINS(mqsc(&daemon, "ALTER %s %s DESCR('New')", object, kinds[_i].type),
                    format("AMQ%dI", kinds[_i].changed));
    ck_assert_str_eq(value_of(&daemon, _i, "A"), kinds[_i].value);

    mqsc(&daemon, "%s\n%s", definition(_i, "B", "LIKE(A) DESCR('Own')"),
         definition(_i, "A", "REPLACE"));
    ck_assert_str_eq(value_of(&daemon, _i, "A"), kinds[_i].initial);
    const char *copy = mqsc(&daemon, "DISPLAY %s(B)", kinds[_i].object);
    ASSERT_CONTAINS(copy, setting);
    ASSERT_CONTAINS(copy, "DESCR(Own)");

    const char *missing = format("AMQ%dE", kinds[_i].missing);
    ASSERT_CONTAINS(mqsc(&daemon, "DELETE %s", object), format("AMQ%dI", kinds[_i].deleted));
    ASSERT_MQSC_FAILS(&daemon, format("DISPLAY %s", object), missing);
    ASSERT_MQSC_FAILS(&daemon, format("ALTER %s", object), missing);
    ASSERT_MQSC_FAILS(&daemon, format("DELETE %s", object), missing);
    mqsc(&daemon, "DELETE %s IGNSTATE(YES)", object);
    daemon_stop(&daemon);
}

TEST(altered_templates_shape_later_objects_and_all_survives_sigkill)
{
    struct daemon daemon = daemon_start("QM", "");
    int count = (int)QM_COUNT(kinds);
    for (int i = 0; i < count; i++)
        mqsc(&daemon, "%s\nALTER %s(%s) %s(%s)\n%s", definition(i, format("OLD%d", i), ""),
             kinds[i].object, kinds[i].template, kinds[i].attribute, kinds[i].value,
             definition(i, format("NEW%d", i), ""));
    mqsc(&daemon, "ALTER QMGR DESCR('Mine')\nDEFINE QLOCAL(GONE)\nDELETE QLOCAL(GONE)");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    for (int i = 0; i < count; i++) {
        ck_assert_str_eq(value_of(&daemon, i, format("OLD%d", i)), kinds[i].initial);
        ck_assert_str_eq(value_of(&daemon, i, format("NEW%d", i)), kinds[i].value);
        ck_assert_str_eq(value_of(&daemon, i, kinds[i].template), kinds[i].value);
    }
    ck_assert_str_eq(shown(&daemon, "QMGR", "DESCR"), "Mine");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(GONE)", "not found");
    daemon_stop(&daemon);
}

TEST(display_has_two_columns_and_takes_generic_names)
{
    struct daemon daemon = daemon_start(
        "QM", "DEFINE QLOCAL(A.2) DESCR('A description that is too long for a column')\n"
              "DEFINE QLOCAL(A.1)\nDEFINE QREMOTE(A.3)\nDEFINE QLOCAL(B)\n");
    ck_assert_str_eq(mqsc(&daemon, "dis ql(a.*) trigger maxdepth descr"),
                     "AMQ8409I: Display Queue details.\n"
                     "   QUEUE(A.1)                              TYPE(QLOCAL)\n"
                     "   DESCR( )                                MAXDEPTH(5000)\n"
                     "   NOTRIGGER\n"
                     "AMQ8409I: Display Queue details.\n"
                     "   QUEUE(A.2)                              TYPE(QLOCAL)\n"
                     "   DESCR(A description that is too long for a column)\n"
                     "   MAXDEPTH(5000)                          NOTRIGGER\n");
    ck_assert_str_eq(mqsc(&daemon, "DISPLAY QUEUE(A*) TYPE(QREMOTE)"),
                     "AMQ8409I: Display Queue details.\n"
                     "   QUEUE(A.3)                              TYPE(QREMOTE)\n");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY QLOCAL(B*) ALL"), "CURDEPTH(0)");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY QUEUE(*)"), "QUEUE(SYSTEM.DEAD.LETTER.QUEUE)");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY CHANNEL(*)"), "CHANNEL(SYSTEM.DEF.SENDER)");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(C*)", "AMQ8147E");
    daemon_stop(&daemon);
}

TEST(a_wrong_type_or_letter_case_is_pointed_out)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(BIG)\nDEFINE QLOCAL('small')\n"
                                              "DEFINE CHANNEL(IN) CHLTYPE(RCVR)\n");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE QREMOTE(BIG) REPLACE", "exists, with type QLOCAL");
    ASSERT_MQSC_FAILS(&daemon, "DELETE QREMOTE(BIG)", "has type QLOCAL, not QREMOTE");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE QREMOTE(R) LIKE(BIG)", "no QREMOTE named BIG");
    ASSERT_MQSC_FAILS(&daemon, "ALTER CHANNEL(IN) XMITQ(X)", "RCVR has no XMITQ");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(small)", "SMALL not found, but 'small' exists");
    ASSERT_MQSC_FAILS(&daemon, "ALTER QLOCAL('Big')", "Big not found, but 'BIG' exists");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE CHANNEL(OUT) CHLTYPE(SDR)", "needs CONNAME and XMITQ");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE CHANNEL(OUT) CHLTYPE(SDR) XMITQ(X) CONNAME('127.0.0.1(x)')",
                      "AMQ8242E: CONNAME");
    daemon_stop(&daemon);
}

TEST(only_purge_discards_messages)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    output_of("ferry put A kept");
    ASSERT_MQSC_FAILS(&daemon, "DELETE QLOCAL(A)",
                      "AMQ8143E: Queue A is not empty; PURGE would discard its 1 message.");
    ASSERT_MQSC_FAILS(&daemon, "ALTER QLOCAL(A) USAGE(XMITQ) FORCE", "must be empty");
    mqsc(&daemon, "DEFINE QLOCAL(A) MAXDEPTH(0) REPLACE");
    ck_assert_str_eq(output_of("ferry browse A"), "kept\n");
    mqsc(&daemon, "DELETE QLOCAL(A) PURGE\nDEFINE QLOCAL(A)");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    ck_assert_int_eq(depth_of(&daemon, "A"), 0);
    daemon_stop(&daemon);
}

TEST(a_queue_in_use_is_not_deleted)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    struct queue_handle queue = mq_open(mq_connect(&daemon), "A", MQOO_OUTPUT);
    ASSERT_MQSC_FAILS(&daemon, "DELETE QLOCAL(A) PURGE",
                      "AMQ8148E: Queue A is in use, by 1 open handle.");
    put_text(queue, "pending", MQPMO_SYNCPOINT);
    ASSERT_REASON(try_close(queue, MQCO_NONE), MQRC_NONE);
    ASSERT_MQSC_FAILS(&daemon, "DELETE QLOCAL(A) PURGE", "uncommitted messages");
    mq_back_out(queue.connection);
    mqsc(&daemon, "DELETE QLOCAL(A)");
    mq_disconnect(queue.connection);
    daemon_stop(&daemon);
}

TEST(rerouting_an_open_queue_needs_force_and_spoils_its_handles)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                                              "DEFINE QREMOTE(R) RNAME(A) RQMNAME(FAR)\n");
    struct queue_handle queue = mq_open(mq_connect(&daemon), "R", MQOO_OUTPUT);
    ASSERT_MQSC_FAILS(&daemon, "ALTER QREMOTE(R) RNAME(B)", "AMQ8148E");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE QREMOTE(R) RNAME(B) RQMNAME(FAR) REPLACE", "AMQ8148E");
    mqsc(&daemon, "ALTER QREMOTE(R) DESCR('Disturbs nobody')");
    put_text(queue, "first", 0);
    mqsc(&daemon, "ALTER QREMOTE(R) RNAME(B) FORCE");
    struct letter letter = letter_of("second");
    ASSERT_REASON(try_put(queue, &letter), MQRC_OBJECT_CHANGED);
    mq_disconnect(queue.connection);
    daemon_stop(&daemon);
}

TEST(harmless_attributes_are_noted_and_unsafe_ones_refused)
{
    struct daemon daemon = daemon_start("QM", "");
    ASSERT_CONTAINS(mqsc(&daemon, "DEFINE CHANNEL(C) CHLTYPE(RCVR) SSLCIPH(ANY_TLS12) HBINT(5)"),
                    "Note: stored, but without effect in ferry: SSLCIPH.\n");
    ck_assert_str_eq(shown(&daemon, "CHANNEL(C)", "SSLCIPH"), "ANY_TLS12");
    ASSERT_LACKS(mqsc(&daemon, "ALTER CHANNEL(C) SSLCIPH(' ') SCYEXIT(' ')"), "Note");
    ASSERT_MQSC_FAILS(&daemon, "ALTER CHANNEL(C) HBINT(6) SCYEXIT('check')",
                      "SCYEXIT is refused: ferry runs no exits");
    ck_assert_str_eq(shown(&daemon, "CHANNEL(C)", "HBINT"), "5");
    daemon_stop(&daemon);
}
