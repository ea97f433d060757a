/* Each way to put and get either works on a protected queue or is refused. */
#include "base/text.h"
#include "tests/support/data/vault.h"

#include <signal.h>
#include <stdlib.h>

#define BOTH SIGNED " " ENCRYPTED

struct scene {
    struct venue venue;
    MQHCONN connection;
    struct queue_handle in, out;
};

static struct scene scene_start(enum transport transport)
{
    struct scene scene = {.venue = vault_start(BOTH)};
    scene.connection = venue_connect(&scene.venue, transport);
    scene.out =
        vault_open(scene.connection, "bob", "A", MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_READ_AHEAD);
    scene.in = vault_open(scene.connection, "ann", "A", MQOO_OUTPUT);
    return scene;
}

/* Every test's clear text has the word "secret". */
static void scene_stop(struct scene *scene)
{
    venue_stop(&scene->venue, scene->connection);
    ck_assert_int_eq(shell("grep -r secret home").status, 1);
}

static MQLONG put1(MQHCONN connection, MQOD object, const char *text, MQLONG options)
{
    struct letter letter = letter_of(text);
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.Options = options;
    return REASON_OF(MQPUT1, connection, &object, &letter.md, &letter.pmo, letter.length,
                     letter.body);
}

TEST_BOTH(every_way_in_is_protected)
{
    struct scene scene = scene_start(_i);
    mqsc(&scene.venue.daemon, "DEFINE QALIAS(NICK) TARGET(A)\nDEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                              "DEFINE QREMOTE(THERE) RNAME(A) RQMNAME(FAR)\nSET POLICY(B) "
                              "ENCALG(AES128) RECIP('CN=ann')");
    put_text(mq_open(scene.connection, "NICK", MQOO_OUTPUT), "secret 1", 0);
    put_text(scene.in, "secret 2", MQPMO_ASYNC_RESPONSE | MQPMO_SYNCPOINT);
    mq_commit(scene.connection);
    ASSERT_REASON(put1(scene.connection, object_named("NICK"), "secret 3", 0), MQRC_NONE);
    ASSERT_REASON(put1(scene.connection, object_named("A"), "secret 4", MQPMO_ASYNC_RESPONSE),
                  MQRC_NONE);
    ASSERT_REASON(put1(scene.connection, object_named("THERE"), "secret", 0), MQRC_NONE);
    MQOD far = object_named("A");
    TEXT_TO_FIELD(far.ObjectQMgrName, "FAR");
    ASSERT_REASON(put1(scene.connection, far, "secret", 0), MQRC_NONE);
    ASSERT_REASON(put1(scene.connection, object_named("NONE"), "secret", 0),
                  MQRC_UNKNOWN_OBJECT_NAME);
    ASSERT_REASON(put1(scene.connection, object_named("C"), "plain", 0), MQRC_NONE);

    MQOR names[] = {{"A", ""}, {"B", ""}};
    MQOD list = object_named("");
    list.RecsPresent = 2;
    list.ObjectRecPtr = names;
    struct queue_handle both;
    ASSERT_REASON(try_open(scene.connection, &list, MQOO_OUTPUT, &both), MQRC_NONE);
    put_text(both, "secret 5", 0);
    ASSERT_REASON(put1(scene.connection, list, "secret 6", 0), MQRC_NONE);

    ck_assert_str_eq(drain(scene.out), "secret 1,secret 2,secret 3,secret 4,secret 5,secret 6");
    ck_assert_str_eq(output_of("ferry get B; ferry get C"), "secret 5\nsecret 6\nplain\n");
    ck_assert_int_eq(depth_of(&scene.venue.daemon, "FAR"), 2);
    scene_stop(&scene);
}

TEST(a_transmission_queue_s_policy_covers_all_that_goes_through_it)
{
    struct scene scene = scene_start(OVER_SOCKET);
    mqsc(&scene.venue.daemon, "DEFINE QLOCAL(FAR) USAGE(XMITQ)\nSET POLICY(FAR) " BOTH "\n"
                              "DEFINE QREMOTE(THERE) RNAME(OTHER) RQMNAME(FAR)");
    output_of(
        "ferry put THERE secret && FERRY_KEYS= ferry browse FAR | "
        "openssl cms -decrypt -inform DER -inkey bob/bob.key -recip bob/bob.crt | grep secret");
    scene_stop(&scene);
}

TEST(a_new_or_changed_policy_reaches_programs_that_are_running)
{
    vault_make_keys();
    struct scene scene = {.venue = venue_start("")};
    scene.connection = mq_connect(&scene.venue.daemon);
    struct queue_handle early = vault_open(scene.connection, "ann", "A", MQOO_OUTPUT);
    struct queue_handle other = mq_open(scene.connection, "B", MQOO_OUTPUT);
    struct letter letter = letter_of("secret");
    mqsc(&scene.venue.daemon, "SET POLICY(A) " BOTH);
    ASSERT_REASON(try_put(early, &letter), MQRC_OBJECT_CHANGED);
    put_text(other, "plain", 0);
    ASSERT_REASON(put1(scene.connection, object_named("A"), "secret", MQPMO_ASYNC_RESPONSE),
                  MQRC_NONE);
    MQSTS status = {MQSTS_DEFAULT};
    ASSERT_REASON(REASON_OF(MQSTAT, scene.connection, MQSTAT_TYPE_ASYNC_ERROR, &status), MQRC_NONE);
    ASSERT_REASON(status.Reason, MQRC_SECURITY_ERROR);
    ASSERT_REASON(put1(scene.connection, object_named("A"), "secret 1", 0), MQRC_NONE);

    struct queue_handle late = mq_open(scene.connection, "A", MQOO_OUTPUT);
    mqsc(&scene.venue.daemon, "SET POLICY(A) " BOTH);
    put_text(late, "secret 2", 0);
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get A"), "secret 1\nsecret 2\n");
    mqsc(&scene.venue.daemon, "DELETE POLICY(A)");
    ASSERT_REASON(try_put(late, &letter), MQRC_OBJECT_CHANGED);
    scene_stop(&scene);
}

static MQLONG get_into(struct queue_handle queue, MQLONG bytes, MQLONG options, struct letter *out)
{
    *out = letter_of("");
    out->gmo.Options = options;
    return REASON_OF(MQGET, queue.connection, queue.object, &out->md, &out->gmo, bytes, out->body,
                     &out->length);
}

TEST_BOTH(truncation_counts_the_clear_text)
{
    struct scene scene = scene_start(_i);
    struct letter got;
    put_text(scene.in, "secret one", 0);
    put_text(scene.in, "secret two", 0);
    ASSERT_REASON(get_into(scene.out, 6, 0, &got), MQRC_TRUNCATED_MSG_FAILED);
    ck_assert(got.length == 10 && text_equal(got.body, "secret"));
    ASSERT_REASON(get_into(scene.out, 0, MQGMO_BROWSE_NEXT, &got), MQRC_TRUNCATED_MSG_FAILED);
    ASSERT_REASON(get_into(scene.out, 10, MQGMO_BROWSE_NEXT | MQGMO_LOCK, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, "secret one");
    ASSERT_REASON(get_into(scene.out, 9, MQGMO_MSG_UNDER_CURSOR, &got), MQRC_TRUNCATED_MSG_FAILED);
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry browse A"), "secret two\n");
    ASSERT_REASON(get_into(scene.out, 10, MQGMO_MSG_UNDER_CURSOR | MQGMO_SYNCPOINT, &got),
                  MQRC_NONE);
    mq_back_out(scene.connection);
    ASSERT_REASON(get_into(scene.out, 8, MQGMO_ACCEPT_TRUNCATED_MSG, &got),
                  MQRC_TRUNCATED_MSG_ACCEPTED);
    ck_assert(got.length == 10 && got.md.BackoutCount == 1 && text_equal(got.body, "secret o"));
    ck_assert_str_eq(drain(scene.out), "secret two");
    scene_stop(&scene);
}

TEST(format_conversion_and_groups_survive)
{
    struct scene scene = scene_start(OVER_SOCKET);
    struct letter letter = letter_of("secret caf\xE9"), got = letter_of("");
    TEXT_TO_FIELD(letter.md.Format, MQFMT_STRING);
    letter.md.CodedCharSetId = 819;
    letter.pmo.Options = MQPMO_LOGICAL_ORDER | MQPMO_NEW_MSG_ID;
    letter.md.MsgFlags = MQMF_MSG_IN_GROUP | MQMF_SEGMENTATION_ALLOWED;
    ASSERT_REASON(try_put(scene.in, &letter), MQRC_NONE);
    ck_assert_mem_eq(letter.md.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    letter.md.MsgFlags = MQMF_LAST_MSG_IN_GROUP;
    ASSERT_REASON(try_put(scene.in, &letter), MQRC_NONE);
    got.gmo.Options = MQGMO_CONVERT | MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE;
    ASSERT_REASON(try_get(scene.out, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, "secret café");
    ck_assert_mem_eq(got.md.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    got = letter_of("");
    got.gmo.Options = MQGMO_LOGICAL_ORDER;
    ASSERT_REASON(try_get(scene.out, &got), MQRC_NONE);
    ck_assert(got.md.CodedCharSetId == 819 && got.gmo.GroupStatus == MQGS_LAST_MSG_IN_GROUP);
    ck_assert_mem_eq(got.md.MsgId, letter.md.MsgId, MQ_MSG_ID_LENGTH);
    scene_stop(&scene);
}

TEST(properties_are_hidden_too_and_so_cannot_be_selected)
{
    struct scene scene = scene_start(OVER_SOCKET);
    MQHMSG handle;
    MQCHARV name = {"colour", 0, 0, MQVS_NULL_TERMINATED, MQCCSI_APPL};
    ASSERT_REASON(REASON_OF(MQCRTMH, scene.connection, &(MQCMHO){MQCMHO_DEFAULT}, &handle),
                  MQRC_NONE);
    ASSERT_REASON(REASON_OF(MQSETMP, scene.connection, handle, &(MQSMPO){MQSMPO_DEFAULT}, &name,
                            &(MQPD){MQPD_DEFAULT}, MQTYPE_STRING, 6, "secret"),
                  MQRC_NONE);
    struct letter letter = letter_of("body"), got = letter_of("");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.NewMsgHandle = handle;
    ASSERT_REASON(try_put(scene.in, &letter), MQRC_NONE);
    ASSERT_REASON(get_into(scene.out, 999, MQGMO_BROWSE_FIRST, &got), MQRC_NONE);
    ck_assert_mem_eq(got.md.Format, MQFMT_RF_HEADER_2, MQ_FORMAT_LENGTH);
    ck_assert_ptr_nonnull(memmem(got.body, (size_t)got.length, "<colour>secret", 14));

    got = letter_of("");
    got.gmo.MsgHandle = handle;
    ASSERT_REASON(try_get(scene.out, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, "body");
    char value[16] = "";
    MQLONG type = MQTYPE_AS_SET, length;
    ASSERT_REASON(REASON_OF(MQINQMP, scene.connection, handle, &(MQIMPO){MQIMPO_DEFAULT}, &name,
                            &(MQPD){MQPD_DEFAULT}, &type, sizeof value, value, &length),
                  MQRC_NONE);
    ck_assert_str_eq(value, "secret");

    MQOD object = object_named("A");
    object.SelectionString = (MQCHARV){"colour = 'red'", 0, 0, MQVS_NULL_TERMINATED, MQCCSI_APPL};
    ASSERT_REASON(try_open(scene.connection, &object, MQOO_BROWSE, &scene.out),
                  MQRC_SELECTION_NOT_AVAILABLE);
    scene_stop(&scene);
}

TEST_BOTH(a_message_goes_whole_or_not_at_all)
{
    struct scene scene = scene_start(_i);
    struct letter letter = letter_of("secret");
    letter.md.MsgFlags = MQMF_SEGMENT;
    ASSERT_REASON(try_put(scene.in, &letter), MQRC_SEGMENTS_NOT_SUPPORTED);
    letter = letter_of("secret");
    TEXT_TO_FIELD(letter.md.Format, "FERRYCMS");
    ASSERT_REASON(try_put(scene.in, &letter), MQRC_SECURITY_ERROR);

    enum { LIMIT = 4194304, LARGE = LIMIT - 4096 };
    static char sent[LIMIT], received[LARGE];
    memset(sent, 's', sizeof sent);
    letter = letter_of("");
    letter.md.MsgFlags = MQMF_SEGMENTATION_ALLOWED;
    ASSERT_REASON(
        REASON_OF(MQPUT, scene.connection, scene.in.object, &letter.md, &letter.pmo, LIMIT, sent),
        _i == OVER_TLS ? MQRC_DATA_LENGTH_ERROR : MQRC_MSG_TOO_BIG_FOR_Q_MGR);
    ASSERT_REASON(
        REASON_OF(MQPUT, scene.connection, scene.in.object, &letter.md, &letter.pmo, LARGE, sent),
        MQRC_NONE);
    ASSERT_REASON(REASON_OF(MQGET, scene.connection, scene.out.object, &letter.md, &letter.gmo,
                            LARGE, received, &letter.length),
                  MQRC_NONE);
    ck_assert(letter.length == LARGE && memcmp(sent, received, LARGE) == 0);
    scene_stop(&scene);
}

TEST(a_report_carries_the_whole_envelope_or_no_data)
{
    struct scene scene = scene_start(OVER_SOCKET);
    struct letter letter = letter_of("secret");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.Report = MQRO_COA_WITH_DATA | MQRO_COD_WITH_FULL_DATA;
    TEXT_TO_FIELD(letter.md.ReplyToQ, "B");
    ASSERT_REASON(try_put(scene.in, &letter), MQRC_NONE);
    ck_assert_str_eq(get_text(scene.out, 0), "secret");
    mqsc(&scene.venue.daemon, "SET POLICY(B) " BOTH " TOLERATE");
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get B"), "\nsecret\n");
    scene_stop(&scene);
}

static const char *heard = "";

static void on_call(MQHCONN connection, PMQVOID descriptor, PMQVOID options, PMQVOID buffer,
                    MQCBC *context)
{
    (void)descriptor, (void)options;
    heard = context->Reason == MQRC_NONE
                ? format("%s%.*s,", heard, context->DataLength, (char *)buffer)
                : format("%s(%d),", heard, context->Reason);
    if (context->Reason == MQRC_NO_MSG_AVAILABLE)
        ASSERT_REASON(try_control(connection, MQOP_STOP), MQRC_NONE);
}

static const MQLONG consuming[] = {0, MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT};

TEST_EACH(a_callback_hears_of_a_failure_and_goes_on, consuming)
{
    struct scene scene = scene_start(OVER_SOCKET);
    output_of("ferry put RAW forged");
    put_text(scene.in, "secret 1", 0);
    put_text(scene.in, "secret 2", 0);
    consume(scene.out, callback_of(on_call, 0), consuming[_i], 1);
    ASSERT_REASON(try_control(scene.connection, MQOP_START_WAIT), MQRC_NONE);
    ck_assert_str_eq(heard, "(2063),secret 1,secret 2,(2033),");
    ck_assert_int_eq(depth_of(&scene.venue.daemon, ERROR_QUEUE), consuming[_i] == 0);
    scene_stop(&scene);
}

TEST(competing_getters_share_the_messages_and_one_that_dies_loses_none)
{
    struct scene scene = scene_start(OVER_SOCKET);
    pid_t doomed = spawn("FERRY_KEYS=bob exec ferry get A --wait 30");
    AWAIT(text_equal(shown(&scene.venue.daemon, "QLOCAL(A)", "IPPROCS"), "2"));
    kill(doomed, SIGSTOP);
    output_of("seq 60 >sent && ferry put A <sent");
    kill(doomed, SIGKILL);
    await_exit(doomed);
    AWAIT(text_equal(shown(&scene.venue.daemon, "QLOCAL(A)", "IPPROCS"), "1"));
    output_of("export FERRY_KEYS=bob; ferry get A >one & ferry get A >two; wait; "
              "sort -n one two | cmp - sent");
    scene_stop(&scene);
}
