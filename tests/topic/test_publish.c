/* What a put to a topic does. */
#include "base/text.h"
#include "tests/support/failure.h"
#include "tests/support/peers/subscriber.h"
#include "tests/support/scenes/pair.h"
#include "tests/support/scenes/venue.h"

#define PUBLISH(connection, topic, text, options) \
    ASSERT_REASON(publish_text(connection, topic, text, options), MQRC_NONE)

static const char *const topics[] = {"a", "a/b", "a/b/c", "A/b", "a//c", "a/#", "ab", "x/secret/1"};

static const struct {
    const char *pattern;
    MQLONG options;
    const char *heard;
} patterns[] = {
    {"a/b", 0, "a/b"},
    {"a/+", 0, "a/b,a/#"},
    {"a/#", 0, "a,a/b,a/b/c,a//c,a/#"},
    {"#/c", 0, "a/b/c,a//c"},
    {"+/b/#", 0, "a/b,a/b/c,A/b"},
    {"a+", 0, ""},
    {"a*", 0, ""},
    {"a*c", MQSO_WILDCARD_CHAR, "a/b/c,a//c"},
    {"a?", MQSO_WILDCARD_CHAR, "ab"},
    {"a/#", MQSO_WILDCARD_CHAR, "a/#"},
    {"x/#", 0, ""},
    {"x/*", MQSO_WILDCARD_CHAR, ""},
    {"x/secret/#", 0, "x/secret/1"},
};

TEST_BOTH(each_pattern_hears_its_own_topics)
{
    struct venue venue = venue_start("DEFINE TOPIC(S) TOPICSTR('x/secret') WILDCARD(BLOCK)\n"
                                     "SET AUTHREC OBJTYPE(TOPIC) PROFILE(SYSTEM.BASE.TOPIC) "
                                     "PRINCIPAL('anonymous') AUTHADD(PUB,SUB)\n");
    MQHCONN connection = venue_connect(&venue, _i);
    struct subscriber subscribers[QM_COUNT(patterns)];
    for (size_t i = 0; i < QM_COUNT(patterns); i++)
        subscribers[i] =
            must_subscribe(connection, patterns[i].pattern, "", MANAGED | patterns[i].options);
    for (size_t i = 0; i < QM_COUNT(topics); i++)
        PUBLISH(connection, topics[i], topics[i], 0);
    for (size_t i = 0; i < QM_COUNT(patterns); i++)
        ck_assert_str_eq(drain(subscribers[i].queue), patterns[i].heard);
    mq_disconnect(connection);
    daemon_stop(&venue.daemon);
}

static MQHMSG new_handle(MQHCONN connection)
{
    MQHMSG handle = MQHM_NONE;
    ASSERT_REASON(REASON_OF(MQCRTMH, connection, &(MQCMHO){MQCMHO_DEFAULT}, &handle), MQRC_NONE);
    return handle;
}

static void set_text(MQHCONN connection, MQHMSG handle, const char *name, const char *value)
{
    MQCHARV text = charv_of(name);
    ASSERT_REASON(REASON_OF(MQSETMP, connection, handle, &(MQSMPO){MQSMPO_DEFAULT}, &text,
                            &(MQPD){MQPD_DEFAULT}, MQTYPE_STRING, (MQLONG)strlen(value),
                            (char *)value),
                  MQRC_NONE);
}

/* The next message's body, and each of those properties as text, or a dash. */
static const char *take_with_properties(struct queue_handle queue, struct letter *letter)
{
    static const char *const names[] = {"MQTopicString", "MQSubUserData", "MQIsRetained", "Colour"};
    *letter = letter_of("");
    letter->gmo.MsgHandle = new_handle(queue.connection);
    ASSERT_REASON(try_get(queue, letter), MQRC_NONE);
    const char *all = format("%s", letter->body);
    for (size_t i = 0; i < QM_COUNT(names); i++) {
        MQIMPO options = {MQIMPO_DEFAULT};
        MQCHARV name = charv_of(names[i]);
        MQLONG type = MQTYPE_STRING, length = 0;
        char value[64] = "-";
        options.Options = MQIMPO_CONVERT_TYPE;
        REASON_OF(MQINQMP, queue.connection, letter->gmo.MsgHandle, &options, &name,
                  &(MQPD){MQPD_DEFAULT}, &type, sizeof value - 1, value, &length);
        all = format("%s %s", all, value);
    }
    return all;
}

TEST(each_copy_is_fitted_to_its_subscription)
{
    struct daemon daemon = daemon_start(
        "QM", "DEFINE QL(Q) DEFPRTY(2)\nDEFINE TOPIC(T) TOPICSTR('t') DEFPRTY(5) DEFPSIST(YES) "
              "CAPEXPRY(9000)\nDEFINE TOPIC(U) TOPICSTR('t/u')\nDEFINE SUB(PLAIN) TOPICOBJ(T) "
              "TOPICSTR('#') DEST(Q) DESTCORL(00) PSPROP(NONE) PUBPRTY(ASQDEF) PUBAPPID(ME)\n");
    MQHCONN connection = mq_connect(&daemon);
    struct subscriber red = {0}, blue = {0};
    MQSD terms = terms_for("t/#", "", MANAGED);
    terms.SelectionString = charv_of("Colour = 'blue'");
    ASSERT_REASON(try_subscribe(connection, &terms, &blue), MQRC_NONE);
    terms.SelectionString = charv_of("Colour = 'red'");
    terms.SubUserData = charv_of("mine");
    ASSERT_REASON(try_subscribe(connection, &terms, &red), MQRC_NONE);

    struct letter sent = letter_of("body"), got;
    sent.pmo.NewMsgHandle = new_handle(connection);
    sent.pmo.Options = MQPMO_NEW_CORREL_ID;
    set_text(connection, sent.pmo.NewMsgHandle, "Colour", "red");
    set_text(connection, sent.pmo.NewMsgHandle, "MQTopicString", "forged");
    ASSERT_REASON(try_publish(connection, "t/u/v", &sent), MQRC_NONE);

    ck_assert_str_eq(drain(blue.queue), "");
    ck_assert_str_eq(take_with_properties(red.queue, &got), "body t/u/v mine - red");
    ck_assert_mem_eq(got.md.CorrelId, terms.SubCorrelId, MQ_CORREL_ID_LENGTH);
    ck_assert_mem_ne(got.md.MsgId, sent.md.MsgId, MQ_MSG_ID_LENGTH);
    ck_assert(got.md.Priority == 5 && got.md.Persistence == MQPER_PERSISTENT);
    ck_assert(got.md.Expiry > 0 && got.md.Expiry <= 9000);
    ck_assert_str_eq(take_with_properties(mq_open(connection, "Q", MQOO_INPUT_SHARED), &got),
                     "body - - - red");
    ck_assert_mem_eq(got.md.CorrelId, sent.md.CorrelId, MQ_CORREL_ID_LENGTH);
    ck_assert_mem_eq(got.md.ApplIdentityData, "ME ", 3);
    ck_assert_int_eq(got.md.Priority, 2);
    ck_assert_str_eq(output_of("ferry journal | grep -c ': copy '"), "1\n");
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

TEST(a_publication_appears_with_its_unit_of_work_or_not_at_all)
{
    struct daemon daemon = daemon_start(
        "QM",
        "DEFINE QL(SMALL) MAXDEPTH(3)\nDEFINE QL(DEAD)\nDEFINE TOPIC(T) TOPICSTR('t')\n"
        "DEFINE SUB(ONE) TOPICSTR('t') DEST(SMALL)\nDEFINE SUB(TWO) TOPICSTR('t') DEST(SMALL)");
    MQHCONN publisher = mq_connect(&daemon);
    struct subscriber other = must_subscribe(mq_connect(&daemon), "#", "", MANAGED);
    PUBLISH(publisher, "t", "undone", MQPMO_SYNCPOINT | MQPMO_RETAIN);
    mq_back_out(publisher);
    ck_assert_str_eq(shown(&daemon, "TPSTATUS('t')", "RETAINED"), "NO");
    PUBLISH(publisher, "t", "first", MQPMO_SYNCPOINT);
    ASSERT_REASON(publish_text(publisher, "t", "refused", MQPMO_SYNCPOINT | MQPMO_RETAIN),
                  MQRC_PUBLICATION_FAILURE);
    ck_assert_str_eq(drain(other.queue), "");
    mq_commit(publisher);
    ck_assert_str_eq(drain(other.queue), "first");
    ck_assert_int_eq(depth_of(&daemon, "SMALL"), 2);
    ck_assert_str_eq(shown(&daemon, "TPSTATUS('t')", "RETAINED"), "NO");

    mqsc(&daemon, "ALTER QMGR DEADQ(DEAD)");
    PUBLISH(publisher, "t", "diverted", 0);
    struct letter dead = letter_of("");
    ASSERT_REASON(try_get(mq_open(publisher, "DEAD", MQOO_INPUT_SHARED), &dead), MQRC_NONE);
    MQDLH header;
    memcpy(&header, dead.body, sizeof header);
    ck_assert_int_eq(header.Reason, MQRC_Q_FULL);
    ck_assert_mem_eq(header.DestQName, "SMALL ", 6);

    mqsc(&daemon, "ALTER TOPIC(T) USEDLQ(NO) PMSGDLV(ALLAVAIL) NPMSGDLV(ALL)");
    PUBLISH(publisher, "t", "dropped", 0);
    struct letter light = letter_of("light");
    ASSERT_REASON(try_publish(publisher, "t", &light), MQRC_PUBLICATION_FAILURE);
    ck_assert_str_eq(drain(other.queue), "diverted,dropped");
    ck_assert_str_eq(output_of("ferry get SMALL; ferry get DEAD"), "first\nfirst\ndiverted\n");
    ASSERT_CONTAINS(daemon_log(&daemon), "dropped a publication, as subscription ONE");
    daemon_stop(&daemon);
}

static MQLONG request(struct subscriber subscriber, MQLONG *count)
{
    MQSRO options = {MQSRO_DEFAULT};
    MQLONG reason = REASON_OF(MQSUBRQ, subscriber.subscription.connection,
                              subscriber.subscription.object, MQSR_ACTION_PUBLICATION, &options);
    *count = options.NumPubs;
    return reason;
}

TEST(the_last_retained_publication_awaits_new_subscribers)
{
    struct daemon daemon = daemon_start_with("QM", "DEFINE QL(Q) MAXDEPTH(1)", "memory = 1M");
    MQHCONN connection = mq_connect(&daemon);
    struct letter light = letter_of("light"), got;
    light.pmo.Options = MQPMO_RETAIN;
    PUBLISH(connection, "r/a", "old", MQPMO_RETAIN);
    PUBLISH(connection, "r/a", "kept", MQPMO_RETAIN);
    PUBLISH(connection, "r/a", "passing", 0);
    ASSERT_REASON(try_publish(connection, "r/b", &light), MQRC_NONE);
    ck_assert_str_eq(drain(must_subscribe(connection, "r/+", "", MANAGED).queue), "kept,light");
    ck_assert_str_eq(
        drain(must_subscribe(connection, "r/+", "", MANAGED | MQSO_NEW_PUBLICATIONS_ONLY).queue),
        "");
    struct subscriber cramped = {.queue = mq_open(connection, "Q", MQOO_INPUT_SHARED)};
    MQSD terms = terms_for("r/#", "cramped", MQSO_CREATE | MQSO_DURABLE);
    ASSERT_REASON(try_subscribe(connection, &terms, &cramped), MQRC_RETAINED_NOT_DELIVERED);
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY SUB('cramped')", "not found");
    ASSERT_FAILS(shell("head -c 1100000 /dev/zero | ferry publish -r r/big"), 1, "2479");

    daemon_kill(&daemon);
    daemon_resume(&daemon);
    connection = mq_connect(&daemon);
    struct subscriber asker =
        must_subscribe(connection, "r/#", "", MANAGED | MQSO_PUBLICATIONS_ON_REQUEST);
    PUBLISH(connection, "r/a", "unasked", 0);
    MQLONG count = 0;
    ASSERT_REASON(request(asker, &count), MQRC_NONE);
    ck_assert_int_eq(count, 1);
    ck_assert_str_eq(take_with_properties(asker.queue, &got), "kept r/a - TRUE -");
    ck_assert_str_eq(drain(asker.queue), "");
    mqsc(&daemon, "CLEAR TOPICSTR('r/*') CLTRTYPE(RETAINED)\nCLEAR TOPICSTR('none')");
    ASSERT_REASON(request(asker, &count), MQRC_NO_RETAINED_MSG);
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

static void expect_open(MQHCONN connection, MQOD object, MQLONG options, MQLONG reason)
{
    struct queue_handle handle;
    ASSERT_REASON(try_open(connection, &object, options, &handle), reason);
}

TEST(options_names_and_aliases)
{
    struct daemon daemon =
        daemon_start("QM", "DEFINE TOPIC(T) TOPICSTR('t')\nDEFINE TOPIC(OFF) TOPICSTR('t/off') "
                           "PUB(DISABLED)\nDEFINE QALIAS(AS.QUEUE) TARGTYPE(TOPIC) TARGET(T)");
    MQHCONN connection = mq_connect(&daemon);
    ASSERT_REASON(publish_text(connection, "t", "", MQPMO_WARN_IF_NO_SUBS_MATCHED),
                  MQRC_NO_SUBS_MATCHED);
    ASSERT_CONTAINS(output_of("ferry why AS.QUEUE"), "Nobody subscribes to topic T");
    ASSERT_CONTAINS(output_of("ferry why AS.QUEUE --user guest"), "PUB      no");
    struct subscriber own = must_subscribe(connection, "t/#", "", MANAGED);
    ASSERT_CONTAINS(output_of("ferry why AS.QUEUE"), "Nothing is in the way");
    PUBLISH(connection, "t", "not mine", MQPMO_NOT_OWN_SUBS);
    put_text(mq_open(connection, "AS.QUEUE", MQOO_OUTPUT), "aliased", 0);

    char resolved[4] = "";
    struct queue_handle topic;
    MQOD object = topic_at("more");
    TEXT_TO_FIELD(object.ObjectName, "T");
    object.ResObjectString = (MQCHARV){.VSPtr = resolved, .VSBufSize = 3, .VSCCSID = MQCCSI_APPL};
    ASSERT_REASON(try_open(connection, &object, MQOO_OUTPUT, &topic), MQRC_NONE);
    ck_assert(object.ResolvedType == MQOT_TOPIC && object.ResObjectString.VSLength == 6);
    ck_assert_str_eq(resolved, "ore");
    put_text(topic, "joined", MQPMO_ASYNC_RESPONSE);
    ck_assert_str_eq(drain(own.queue), "aliased,joined");
    ck_assert_str_eq(shown(&daemon, "TPSTATUS('t/more') TYPE(PUB)", "NUMPUBS"), "1");

    ASSERT_REASON(publish_text(connection, "t/off/x", "", 0), MQRC_PUT_INHIBITED);
    ASSERT_REASON(publish_text(connection, format("%010241d", 0), "", 0), MQRC_OBJECT_STRING_ERROR);
    PUBLISH(connection, format("%010240d", 0), "", MQPMO_RETAIN);
    struct letter grouped = letter_of("");
    grouped.md.MsgFlags = MQMF_MSG_IN_GROUP;
    ASSERT_REASON(try_put(topic, &grouped), MQRC_MSG_NOT_ALLOWED_IN_GROUP);
    expect_open(connection, topic_at(""), MQOO_OUTPUT, MQRC_UNKNOWN_OBJECT_NAME);
    expect_open(connection, topic_at("t"), MQOO_INPUT_SHARED, MQRC_OPTION_NOT_VALID_FOR_TYPE);
    expect_open(connection, object_named("AS.QUEUE"), MQOO_BROWSE, MQRC_OPTION_NOT_VALID_FOR_TYPE);
    mqsc(&daemon, "ALTER QMGR PSMODE(DISABLED)");
    ASSERT_REASON(publish_text(connection, "t", "", 0), MQRC_PUBSUB_INHIBITED);
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

TEST(a_publication_crosses_a_channel_and_is_published_again)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot,
         "DEFINE TOPIC(NEWS) TOPICSTR('from/shop')\n"
         "DEFINE QALIAS(NEWS) TARGTYPE(TOPIC) TARGET(NEWS)\n"
         "SET AUTHREC PROFILE(NEWS) OBJTYPE(TOPIC) PRINCIPAL('qmgr:SHOP') AUTHADD(PUB)");
    mqsc(&pair.shop, "DEFINE SUB(ORDERS) TOPICSTR('news') DEST(ORDERS)\n"
                     "DEFINE SUB(NEWS) TOPICSTR('news') DEST(NEWS) DESTQMGR(DEPOT)");
    struct subscriber far = must_subscribe(mq_connect(&pair.depot), "from/+", "", MANAGED);
    pair_run(&pair);
    output_of("ferry publish -m SHOP news hello");
    ck_assert_str_eq(get_text(far.queue, MQGMO_WAIT), "hello");
    ck_assert_str_eq(output_of("ferry get -m DEPOT ORDERS -w 30 -n 1"), "hello\n");
    mq_disconnect(far.queue.connection);
    pair_stop(&pair);
}
