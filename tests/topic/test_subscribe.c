/* The life of a subscription. */
#include "base/text.h"
#include "tests/support/failure.h"
#include "tests/support/peers/follower.h"
#include "tests/support/peers/subscriber.h"
#include "tests/support/scenes/guarded.h"

#define DURABLE (MANAGED | MQSO_DURABLE)

static void expect(MQHCONN connection, MQSD terms, MQLONG reason)
{
    ASSERT_REASON(try_subscribe(connection, &terms, &(struct subscriber){0}), reason);
}

static bool has_managed_queue(const struct daemon *daemon)
{
    return try_mqsc(daemon, "DISPLAY QLOCAL(SYSTEM.MANAGED.*)").status == 0;
}

TEST(a_durable_one_gathers_while_it_is_closed_and_goes_when_it_is_removed)
{
    struct daemon daemon = daemon_start("QM", "");
    const char *name = format("JMS:QM:client:%0100d", 1);
    MQHCONN connection = mq_connect(&daemon);
    struct subscriber subscriber = must_subscribe(connection, "t/+", name, DURABLE);
    must_subscribe(connection, "t/+", format("JMS:QM:client:%0100d", 2), MANAGED);
    expect(connection, terms_for("t/+", name, DURABLE), MQRC_SUB_ALREADY_EXISTS);
    expect(connection, terms_for("", name, MQSO_RESUME), MQRC_SUBSCRIPTION_IN_USE);
    ASSERT_MQSC_FAILS(&daemon, format("DELETE SUB('%s')", name), "in use");
    ASSERT_REASON(try_close(subscriber.subscription, MQCO_KEEP_SUB), MQRC_NONE);
    output_of("ferry publish t/1 before");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    output_of("ferry publish t/2 after");
    ck_assert_str_eq(shown(&daemon, "PUBSUB", "SUBCOUNT"), "1");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(SYSTEM.MANAGED.NDURABLE.*)", "not found");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY SBSTATUS('JMS:QM:client:00000*')"), name);

    connection = mq_connect(&daemon);
    char pattern[8] = "";
    MQSD terms = terms_for("", name, MQSO_RESUME);
    terms.ObjectString = (MQCHARV){.VSPtr = pattern, .VSBufSize = 7, .VSCCSID = MQCCSI_APPL};
    ASSERT_REASON(try_subscribe(connection, &terms, &subscriber), MQRC_NONE);
    ck_assert_str_eq(pattern, "t/+");
    ck_assert_int_eq(terms.Options, MQSO_RESUME | MQSO_DURABLE | MQSO_MANAGED);
    ASSERT_REASON(try_close(subscriber.subscription, MQCO_REMOVE_SUB), MQRC_NONE);
    output_of("ferry publish t/3 unheard");
    ck_assert_str_eq(get_text(subscriber.queue, MQGMO_SYNCPOINT), "before");
    ck_assert_str_eq(drain(subscriber.queue), "after");
    ASSERT_REASON(try_close(subscriber.queue, MQCO_NONE), MQRC_NONE);
    ck_assert(has_managed_queue(&daemon));
    mq_commit(connection);
    AWAIT(!has_managed_queue(&daemon));
    expect(connection, terms_for("", name, MQSO_RESUME), MQRC_NO_SUBSCRIPTION);
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

TEST(others_end_with_their_handle_their_connection_or_their_time)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QL(Q)\nDEFINE QL(R)");
    MQHCONN connection = mq_connect(&daemon);
    struct subscriber own = {.queue = mq_open(connection, "Q", MQOO_INPUT_SHARED)}, brief = {0};
    MQSD terms = terms_for("t", "", MQSO_CREATE);
    ASSERT_REASON(try_subscribe(connection, &terms, &own), MQRC_NONE);
    output_of("ferry publish t heard");
    ck_assert_str_eq(get_text(own.subscription, 0), "(2019)");
    ASSERT_REASON(try_close(own.subscription, MQCO_KEEP_SUB), MQRC_OPTION_NOT_VALID_FOR_TYPE);
    ASSERT_REASON(try_close(own.subscription, MQCO_NONE), MQRC_NONE);
    output_of("ferry publish t unheard");
    ck_assert_str_eq(drain(own.queue), "heard");

    terms = terms_for("t", "moving", MQSO_CREATE | MQSO_ALTER | MQSO_DURABLE);
    for (const char *queue = "QR"; *queue != '\0'; queue++) {
        own.queue = mq_open(connection, format("%c", *queue), MQOO_INPUT_SHARED);
        ASSERT_REASON(try_subscribe(connection, &terms, &own), MQRC_NONE);
        ASSERT_REASON(try_close(own.subscription, MQCO_NONE), MQRC_NONE);
        output_of("ferry publish t to%c", *queue);
    }
    ck_assert_str_eq(output_of("ferry get Q; ferry get R"), "toQ\ntoR\n");
    mqsc(&daemon, "DELETE SUB('moving')");

    terms = terms_for("t", "brief", DURABLE);
    terms.SubExpiry = 1;
    ASSERT_REASON(try_subscribe(connection, &terms, &brief), MQRC_NONE);
    AWAIT(REASON_OF(MQSUBRQ, connection, brief.subscription.object, MQSR_ACTION_PUBLICATION,
                    NULL) == MQRC_NO_SUBSCRIPTION);
    ASSERT_REASON(try_close(brief.subscription, MQCO_REMOVE_SUB), MQRC_NONE);
    ASSERT_REASON(try_close(brief.queue, MQCO_DELETE_PURGE), MQRC_OPTION_NOT_VALID_FOR_TYPE);
    must_subscribe(connection, "t", "", MANAGED);
    mq_disconnect(connection);
    AWAIT(!has_managed_queue(&daemon));
    ck_assert_str_eq(shown(&daemon, "PUBSUB", "SUBCOUNT"), "0");
    daemon_stop(&daemon);
}

TEST(a_reconnection_restores_publishers_and_subscribers)
{
    struct venue venue = venue_start("");
    MQHCONN connection = follower_connect(NULL, MQCNO_RECONNECT);
    struct queue_handle topic;
    MQOD object = topic_at("t");
    ASSERT_REASON(try_open(connection, &object, MQOO_OUTPUT, &topic), MQRC_NONE);
    put_text(topic, "before", MQPMO_RETAIN);
    struct subscriber durable = must_subscribe(connection, "t", "durable", DURABLE);
    struct subscriber closed = must_subscribe(connection, "t", "closed", DURABLE);
    struct subscriber passing = must_subscribe(connection, "t", "", MANAGED);
    struct subscriber ended = must_subscribe(connection, "t", "", MANAGED);
    struct subscriber own = {.queue = mq_open(connection, "A", MQOO_INPUT_SHARED)};
    MQSD terms = terms_for("t", "", MQSO_CREATE | MQSO_NEW_PUBLICATIONS_ONLY);
    ASSERT_REASON(try_subscribe(connection, &terms, &own), MQRC_NONE);
    ASSERT_REASON(try_close(closed.subscription, MQCO_KEEP_SUB), MQRC_NONE);
    ASSERT_REASON(try_close(ended.subscription, MQCO_NONE), MQRC_NONE);

    daemon_kill(&venue.daemon);
    daemon_resume(&venue.daemon);
    put_text(topic, "after", 0);
    ck_assert_str_eq(drain(durable.queue), "before,after");
    ck_assert_str_eq(drain(closed.queue), "before,after");
    ck_assert_str_eq(drain(passing.queue), "after");
    ck_assert_str_eq(get_text(ended.queue, 0), "(2052)");
    struct letter letter = letter_of("");
    ASSERT_REASON(try_get(own.queue, &letter), MQRC_NONE);
    ck_assert_mem_eq(letter.md.CorrelId, terms.SubCorrelId, MQ_CORREL_ID_LENGTH);
    ASSERT_REASON(
        REASON_OF(MQSUBRQ, connection, passing.subscription.object, MQSR_ACTION_PUBLICATION, NULL),
        MQRC_NONE);
    ck_assert_str_eq(drain(passing.queue), "before");
    ASSERT_REASON(try_close(durable.subscription, MQCO_REMOVE_SUB), MQRC_NONE);
    mqsc(&venue.daemon, "DELETE SUB('closed')");
    ck_assert_str_eq(shown(&venue.daemon, "PUBSUB", "SUBCOUNT"), "2");
    venue_stop(&venue, connection);
}

static const struct {
    const char *pattern, *name, *selector;
    MQLONG options, reason;
} mistakes[] = {
    {"t", "", "", MQSO_MANAGED, MQRC_OPTIONS_ERROR},
    {"t", "", "", MANAGED | MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC, MQRC_OPTIONS_ERROR},
    {"t", "", "", MANAGED | MQSO_SET_CORREL_ID, MQRC_OPTIONS_ERROR},
    {"t", "", "", MANAGED | 0x40000000, MQRC_OPTIONS_ERROR},
    {"t", "", "", MANAGED | MQSO_GROUP_SUB, MQRC_FUNCTION_NOT_SUPPORTED},
    {"t", "", "", MQSO_CREATE, MQRC_HOBJ_ERROR},
    {"t", "", "", DURABLE, MQRC_SUB_NAME_ERROR},
    {"", "", "", MANAGED, MQRC_TOPIC_STRING_ERROR},
    {"t", "", "Colour =", MANAGED, MQRC_SELECTOR_SYNTAX_ERROR},
    {"closed/x/#", "", "", MANAGED, MQRC_SUB_INHIBITED},
    {"brief/x", "new", "", DURABLE, MQRC_DURABILITY_NOT_ALLOWED},
    {"odd", "", "", MANAGED, MQRC_UNKNOWN_OBJECT_NAME},
    {"t", "SYSTEM.DEFAULT.SUB", "", MQSO_RESUME, MQRC_SUB_ALREADY_EXISTS},
    {"u", "OLD", "", DURABLE | MQSO_ALTER, MQRC_TOPIC_NOT_ALTERABLE},
    {"t", "OLD", "a = 1", DURABLE | MQSO_ALTER, MQRC_SELECTOR_NOT_ALTERABLE},
    {"t", "OLD", "", MANAGED | MQSO_ALTER, MQRC_DURABILITY_NOT_ALTERABLE},
    {"t", "OLD", "", MQSO_DURABLE | MQSO_ALTER, MQRC_DEST_CLASS_NOT_ALTERABLE},
};

static const char *const refused_commands[][2] = {
    {"DEFINE TOPIC(X)", "needs a TOPICSTR"},
    {"DEFINE TOPIC(X) TOPICSTR('a/+')", "no wildcard"},
    {"DEFINE TOPIC(X) TOPICSTR('brief')", "B has that TOPICSTR already"},
    {"ALTER TOPIC(B) TOPICSTR('x')", "cannot change"},
    {"DELETE TOPIC(SYSTEM.BASE.TOPIC)", "root of the topic tree"},
    {"DEFINE SUB(X) TOPICSTR('t')", "needs DEST"},
    {"DEFINE SUB('') TOPICSTR('t') DEST(Q)", "name has 1 to"},
    {"DEFINE SUB(X) TOPICOBJ(NONE) DEST(Q)", "no topic named NONE"},
    {"DEFINE SUB(X) TOPICSTR('t') DEST(Q) DESTCORL(XY)", "hexadecimal"},
    {"DEFINE SUB(X) TOPICSTR('t') DEST(Q) SUBLEVEL(2)", "not supported"},
    {"ALTER SUB(OLD) DESTCLAS(PROVIDED)", "cease to be"},
    {"DISPLAY TPSTATUS('none/#')", "not found"},
};

TEST(mistakes_are_refused_and_leave_nothing)
{
    struct daemon daemon = daemon_start(
        "QM", "DEFINE TOPIC(C) TOPICSTR('closed') SUB(DISABLED)\nDEFINE TOPIC(B) TOPICSTR('brief') "
              "DURSUB(NO)\nDEFINE TOPIC(O) TOPICSTR('odd') MNDURMDL(NONE)\n"
              "DEFINE SUB(OLD) TOPICSTR('t') DESTCLAS(MANAGED)");
    MQHCONN connection = mq_connect(&daemon);
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        MQSD terms = terms_for(mistakes[i].pattern, mistakes[i].name, mistakes[i].options);
        terms.SelectionString = charv_of(mistakes[i].selector);
        expect(connection, terms, mistakes[i].reason);
    }
    for (size_t i = 0; i < QM_COUNT(refused_commands); i++)
        ASSERT_MQSC_FAILS(&daemon, refused_commands[i][0], refused_commands[i][1]);
    ASSERT_MQSC_FAILS(&daemon, format("DELETE QLOCAL(%s)", shown(&daemon, "SUB(OLD)", "DEST")),
                      "belongs to subscription OLD");
    mqsc(&daemon, "ALTER QMGR MAXHANDS(1)");
    expect(connection, terms_for("t", "new", DURABLE), MQRC_HANDLE_NOT_AVAILABLE);
    ck_assert_str_eq(shown(&daemon, "PUBSUB", "SUBCOUNT"), "1");
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

#define GRANT(type, profile, change) \
    "SET AUTHREC PRINCIPAL('nobody') OBJTYPE(" type ") PROFILE(" profile ") " change "\n"

TEST(a_right_over_a_topic_holds_beneath_it_for_as_long_as_it_is_granted)
{
    struct venue venue = guarded_start(MAY_CONNECT(
        "nobody") "DEFINE TOPIC(T) TOPICSTR('t')\nDEFINE TOPIC(U) TOPICSTR('t/u')\n"
                  "DEFINE QALIAS(TO.T) TARGTYPE(TOPIC) TARGET(T)\n"
                  "DEFINE SUB(THEIRS) TOPICSTR('t') DESTCLAS(MANAGED) VARUSER(FIXED)\n");
    struct daemon *daemon = &venue.daemon;
    MQHCONN guest = must_visit(&venue, nobody_by(OVER_TLS));
    expect(guest, terms_for("t/u/#", "", MANAGED), MQRC_NOT_AUTHORIZED);
    ASSERT_CONTAINS(fresh_log(daemon), "lacks SUB on TOPIC U");
    output_of("setmqaut -m HUB -t topic -n T -p nobody +sub +resume");
    expect(guest, terms_for("#", "", MANAGED), MQRC_NOT_AUTHORIZED);
    expect(guest, terms_for("t*", "", MANAGED | MQSO_WILDCARD_CHAR), MQRC_NOT_AUTHORIZED);
    expect(guest, terms_for("", "THEIRS", MQSO_RESUME), MQRC_IDENTITY_MISMATCH);
    struct subscriber subscriber = must_subscribe(guest, "t/u/#", "mine", DURABLE);
    ASSERT_REASON(publish_text(guest, "t/u", "", 0), MQRC_NOT_AUTHORIZED);

    mqsc(daemon, GRANT("QUEUE", "TO.T", "AUTHADD(PUT)") GRANT("QUEUE", "A", "AUTHADD(GET)"));
    struct queue_handle alias;
    MQOD object = object_named("TO.T");
    ASSERT_REASON(try_open(guest, &object, MQOO_OUTPUT, &alias), MQRC_NOT_AUTHORIZED);
    struct subscriber unmanaged = {.queue = mq_open(guest, "A", MQOO_INPUT_SHARED)};
    MQSD terms = terms_for("t", "", MQSO_CREATE);
    ASSERT_REASON(try_subscribe(guest, &terms, &unmanaged), MQRC_NOT_AUTHORIZED);
    mqsc(daemon, GRANT("TOPIC", "T", "AUTHADD(PUB)") GRANT("QUEUE", "A", "AUTHADD(PUT)"));
    ASSERT_REASON(try_subscribe(guest, &terms, &unmanaged), MQRC_NONE);
    alias = mq_open(guest, "TO.T", MQOO_OUTPUT);
    put_text(alias, "allowed", 0);
    mqsc(daemon, GRANT("QUEUE", "A", "AUTHRMV(PUT)"));
    put_text(alias, "barred", 0);
    ck_assert_str_eq(drain(unmanaged.queue), "allowed");

    ASSERT_REASON(publish_text(guest, "t/u", "heard", MQPMO_RETAIN), MQRC_NONE);
    ASSERT_CONTAINS(
        shell("echo \"CLEAR TOPICSTR('t/u')\" | %s mqsc", ferry_as_nobody(&venue, OVER_TLS)).out,
        "2035");
    mqsc(daemon, GRANT("TOPIC", "T", "AUTHRMV(SUB,RESUME)"));
    ASSERT_REASON(publish_text(guest, "t/u", "unheard", 0), MQRC_NONE);
    ck_assert_str_eq(drain(subscriber.queue), "heard");
    mqsc(daemon, GRANT("TOPIC", "T", "AUTHRMV(PUB)"));
    struct letter letter = letter_of("");
    ASSERT_REASON(try_put(alias, &letter), MQRC_NOT_AUTHORIZED);
    mq_disconnect(guest);
    daemon_stop(daemon);
}

TEST(the_commands_and_samples_work_and_a_dump_loads_elsewhere)
{
    struct daemon daemon =
        daemon_start("QM", "DEFINE QL(Q)\nDEFINE TOPIC(P) TOPICSTR('prices')\n"
                           "DEFINE SUB('it''s') TOPICOBJ(P) TOPICSTR('#') DEST(Q)");
    output_of("ferry publish --retain prices/fig 7 && ferry subscribe -d till prices/+ -n 0");
    pid_t sample = spawn("exec amqssub prices/plum >heard");
    AWAIT(strstr(read_file("heard"), "Calling MQGET") != NULL);
    ck_assert_str_eq(shown(&daemon, "TPSTATUS('prices/plum')", "SUBCOUNT"), "3");
    output_of("echo 9 | amqspub prices/plum");
    AWAIT(strstr(read_file("heard"), "message <9>") != NULL);
    ck_assert_str_eq(output_of("ferry subscribe -d till prices/+ -t -w 0"),
                     "prices/fig\t7\nprices/plum\t9\n");
    ASSERT_FAILS(shell("ferry subscribe -d till other"), 1, "2510");
    ck_assert_str_eq(output_of("ferry subscribe '#' --new -w 0; ferry get Q"), "7\n9\n");

    const char *dump = output_of("dmpmqcfg -m QM -x all");
    ASSERT_LACKS(dump, "SYSTEM.MANAGED");
    ASSERT_LACKS(dump, "prices/plum");
    struct daemon copy = daemon_start("COPY", dump);
    output_of("ferry publish -m COPY prices/kiwi 3");
    ck_assert_str_eq(
        output_of("ferry get -m COPY Q; ferry subscribe -m COPY -d till prices/+ -w 0"), "3\n3\n");
    daemon_stop(&copy);
    daemon_stop(&daemon);
    await_exit(sample);
}
