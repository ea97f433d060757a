/* What a put fills in, and what it refuses. */
#include "base/clock.h"
#include "base/text.h"
#include "tests/support/scenes/desk.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#define BOTH_WAYS (MQOO_INPUT_SHARED | MQOO_OUTPUT)

static struct desk desk;

static struct queue_handle start(const char *attributes)
{
    desk = desk_start(format("DEFINE QLOCAL(A) %s\n"
                             "DEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                             "DEFINE QALIAS(TO.A) TARGET(A) DEFPRTY(3) DEFPSIST(YES)\n"
                             "DEFINE QREMOTE(REMOTE) RNAME(R) RQMNAME(FAR) DEFPRTY(4)\n"
                             "DEFINE QALIAS(TO.REMOTE) TARGET(REMOTE)\n",
                             attributes));
    return mq_open(desk.connection, "A", BOTH_WAYS);
}

/* The descriptor as it comes off A. */
static MQMD carried(struct queue_handle queue, struct letter *letter)
{
    ASSERT_REASON(try_put(queue, letter), MQRC_NONE);
    return take_letter(mq_open(desk.connection, "A", MQOO_INPUT_SHARED)).md;
}

static MQLONG try_put_length(struct queue_handle queue, MQLONG length)
{
    struct letter letter = letter_of("");
    void *body = calloc(1, (size_t)length + 1);
    MQLONG reason;
    MQPUT(queue.connection, queue.object, &letter.md, &letter.pmo, length, body, &letter.completion,
          &reason);
    free(body);
    return reason;
}

TEST(the_default_descriptor_makes_a_plain_datagram)
{
    struct queue_handle queue = start("");
    struct letter letter = letter_of("");
    letter.md = (MQMD){MQMD_DEFAULT};
    MQMD got = carried(queue, &letter);
    ck_assert_int_eq(letter.md.Version, MQMD_VERSION_1);
    ck_assert_int_eq(letter.md.Priority, MQPRI_PRIORITY_AS_Q_DEF);
    ck_assert_int_eq(letter.md.Persistence, MQPER_PERSISTENCE_AS_Q_DEF);
    ck_assert_int_eq(got.MsgType, MQMT_DATAGRAM);
    ck_assert_int_eq(got.Expiry, MQEI_UNLIMITED);
    ck_assert_int_eq(got.Encoding, MQENC_NATIVE);
    ck_assert_int_eq(got.CodedCharSetId, 1208);
    ck_assert_int_eq(got.Priority, 0);
    ck_assert_int_eq(got.Persistence, MQPER_NOT_PERSISTENT);
    ASSERT_PADDED(got.Format, "");
    letter.md.CodedCharSetId = MQCCSI_INHERIT;
    ck_assert_int_eq(carried(queue, &letter).CodedCharSetId, 1208);
    desk_stop(&desk);
}

TEST(defaults_come_from_the_first_object_as_it_is_at_the_put)
{
    start("DEFPRTY(8)");
    struct queue_handle alias = mq_open(desk.connection, "TO.A", MQOO_OUTPUT);
    struct letter letter = letter_of("");
    MQMD got = carried(alias, &letter);
    ck_assert_int_eq(got.Priority, 3);
    ck_assert_int_eq(got.Persistence, MQPER_PERSISTENT);
    mqsc(&desk.qmgr, "ALTER QALIAS(TO.A) DEFPRTY(6) DEFPSIST(NO)");
    got = carried(alias, &letter);
    ck_assert_int_eq(got.Priority, 6);
    ck_assert_int_eq(got.Persistence, MQPER_NOT_PERSISTENT);
    ASSERT_REASON(try_put(mq_open(desk.connection, "REMOTE", MQOO_OUTPUT), &letter), MQRC_NONE);
    ck_assert_int_eq(take_letter(mq_open(desk.connection, "FAR", BOTH_WAYS)).md.Priority, 4);
    desk_stop(&desk);
}

static const struct {
    const char *attributes;
    MQLONG order[3];
} sequences[] = {{"MSGDLVSQ(PRIORITY)", {9, 12, 1}}, {"MSGDLVSQ(FIFO)", {1, 9, 12}}};

TEST_EACH(priority_counts_up_to_nine_and_its_field_is_kept, sequences)
{
    static const MQLONG priorities[] = {1, 9, 12};
    struct queue_handle queue = start(sequences[_i].attributes);
    for (size_t i = 0; i < QM_COUNT(priorities); i++) {
        struct letter letter = letter_of("");
        bool is_high = priorities[i] > 9;
        letter.md.Priority = priorities[i];
        ASSERT_REASON(try_put(queue, &letter), is_high ? MQRC_PRIORITY_EXCEEDS_MAXIMUM : MQRC_NONE);
        ck_assert_int_eq(letter.completion, is_high ? MQCC_WARNING : MQCC_OK);
    }
    for (size_t i = 0; i < QM_COUNT(priorities); i++)
        ck_assert_int_eq(take_letter(queue).md.Priority, sequences[_i].order[i]);
    desk_stop(&desk);
}

TEST(a_wrong_descriptor_or_option_puts_nothing)
{
    static const struct {
        size_t offset;
        MQLONG value, reason;
    } rows[] = {
        {offsetof(struct letter, md.Priority), -2, MQRC_PRIORITY_ERROR},
        {offsetof(struct letter, md.Persistence), 3, MQRC_PERSISTENCE_ERROR},
        {offsetof(struct letter, md.Expiry), 0, MQRC_EXPIRY_ERROR},
        {offsetof(struct letter, md.Feedback), -1, MQRC_FEEDBACK_ERROR},
        {offsetof(struct letter, md.MsgType), 0, MQRC_MSG_TYPE_ERROR},
        {offsetof(struct letter, md.MsgType), MQMT_REQUEST, MQRC_MISSING_REPLY_TO_Q},
        {offsetof(struct letter, md.Report), MQRO_COD, MQRC_MISSING_REPLY_TO_Q},
        {offsetof(struct letter, md.Report), MQRO_NAN, MQRC_MISSING_REPLY_TO_Q},
        {offsetof(struct letter, md.Report), 0x40000, MQRC_REPORT_OPTIONS_ERROR},
        {offsetof(struct letter, md.MsgFlags), 0x800, MQRC_MSG_FLAGS_ERROR},
        {offsetof(struct letter, pmo.RecsPresent), 1, MQRC_RECS_PRESENT_ERROR},
        {offsetof(struct letter, pmo.Options), MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT,
         MQRC_OPTIONS_ERROR},
        {offsetof(struct letter, pmo.Options), MQPMO_NO_CONTEXT | MQPMO_DEFAULT_CONTEXT,
         MQRC_OPTIONS_ERROR},
        {offsetof(struct letter, pmo.Options), MQPMO_SYNC_RESPONSE | MQPMO_ASYNC_RESPONSE,
         MQRC_OPTIONS_ERROR},
        {offsetof(struct letter, pmo.Options), MQPMO_RETAIN, MQRC_OPTIONS_ERROR},
    };
    struct queue_handle queue = start("");
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct letter letter = letter_of("wrong");
        memcpy((char *)&letter + rows[i].offset, &rows[i].value, sizeof(MQLONG));
        ASSERT_REASON(try_put(queue, &letter), rows[i].reason);
    }
    ck_assert_str_eq(drain(queue), "");
    desk_stop(&desk);
}

TEST(ids_are_made_only_when_missing_or_asked_for)
{
    struct queue_handle queue = start("");
    struct letter letter = letter_of("");
    MQMD first = carried(queue, &letter);
    ck_assert_mem_eq(first.MsgId, "AMQ QM          ", 16);
    ck_assert_mem_eq(first.MsgId, letter.md.MsgId, MQ_MSG_ID_LENGTH);
    ck_assert_mem_eq(first.CorrelId, MQCI_NONE, MQ_CORREL_ID_LENGTH);

    memcpy(letter.md.CorrelId, "\xc1\0 \xff", 4);
    MQMD repeated = carried(queue, &letter);
    ck_assert_mem_eq(repeated.MsgId, first.MsgId, MQ_MSG_ID_LENGTH);
    ck_assert_mem_eq(repeated.CorrelId, "\xc1\0 \xff", 5);

    letter.pmo.Options = MQPMO_NEW_MSG_ID | MQPMO_NEW_CORREL_ID;
    MQMD renewed = carried(queue, &letter);
    ck_assert_mem_ne(renewed.MsgId, first.MsgId, MQ_MSG_ID_LENGTH);
    ck_assert_mem_ne(renewed.CorrelId, renewed.MsgId, MQ_MSG_ID_LENGTH);
    ck_assert_mem_eq(renewed.CorrelId, "AMQ QM", 6);
    ck_assert_mem_eq(renewed.CorrelId, letter.md.CorrelId, MQ_CORREL_ID_LENGTH);
    desk_stop(&desk);
}

enum {
    IDENTITY = offsetof(MQMD, UserIdentifier),
    ORIGIN = offsetof(MQMD, PutApplType),
    CONTEXT_END = offsetof(MQMD, GroupId),
};

static struct letter with_context(char filler, MQLONG options)
{
    struct letter letter = letter_of("");
    memset((char *)&letter.md + IDENTITY, filler, CONTEXT_END - IDENTITY);
    letter.pmo.Options = options;
    return letter;
}

/* The filler of that part of the descriptor, or '-' if it holds anything else. */
static char filler_of(const MQMD *descriptor, size_t start, size_t end)
{
    const char *part = (const char *)descriptor + start;
    if (memcmp(part, part + 1, end - start - 1) != 0)
        return '-';
    return part[0];
}

static const char *utc_now(void)
{
    char text[16];
    struct tm parts = clock_utc(clock_wall_ms());
    strftime(text, sizeof text, "%Y%m%d%H%M%S", &parts);
    return format("%s", text);
}

TEST(default_context_overwrites_and_no_context_blanks)
{
    setenv("TZ", "EAST-5", 1);
    struct queue_handle queue = start("");
    struct letter letter = with_context('x', 0);
    const char *before = utc_now();
    MQMD got = carried(queue, &letter);
    const char *stamp = format("%.8s%.6s", got.PutDate, got.PutTime), *after = utc_now();
    ck_assert_str_ge(stamp, before);
    ck_assert_str_le(stamp, after);
    ck_assert_mem_eq(got.UserIdentifier, format("%-12s", getpwuid(getuid())->pw_name), 12);
    ck_assert_int_eq(got.AccountingToken[31], MQACTT_UNIX_NUMERIC_ID);
    ck_assert_int_eq(got.PutApplType, MQAT_UNIX);
    ASSERT_PADDED(got.PutApplName, "test_put");
    ASSERT_PADDED(got.ApplIdentityData, "");
    ASSERT_PADDED(got.ApplOriginData, "");
    ck_assert_mem_eq((char *)&got + IDENTITY, (char *)&letter.md + IDENTITY,
                     CONTEXT_END - IDENTITY);

    letter = with_context('x', MQPMO_NO_CONTEXT);
    got = carried(queue, &letter);
    ASSERT_PADDED(got.UserIdentifier, "");
    ck_assert_mem_eq(got.AccountingToken, MQACT_NONE, MQ_ACCOUNTING_TOKEN_LENGTH);
    ck_assert_int_eq(got.PutApplType, MQAT_NO_CONTEXT);
    ck_assert_int_eq(filler_of(&got, offsetof(MQMD, PutApplName), CONTEXT_END), ' ');
    desk_stop(&desk);
}

TEST(context_is_set_or_passed_as_far_as_the_handle_allows)
{
    static const struct {
        MQLONG option, enough, too_little, reason;
        char identity, origin;
    } rows[] = {
        {MQPMO_SET_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT, MQOO_SET_IDENTITY_CONTEXT,
         MQRC_NOT_OPEN_FOR_SET_ALL, 's', 's'},
        {MQPMO_SET_IDENTITY_CONTEXT, MQOO_SET_IDENTITY_CONTEXT, MQOO_PASS_ALL_CONTEXT,
         MQRC_NOT_OPEN_FOR_SET_IDENT, 's', '-'},
        {MQPMO_PASS_ALL_CONTEXT, MQOO_PASS_ALL_CONTEXT, MQOO_SET_IDENTITY_CONTEXT,
         MQRC_NOT_OPEN_FOR_PASS_ALL, 'p', 'p'},
        {MQPMO_PASS_IDENTITY_CONTEXT, MQOO_PASS_ALL_CONTEXT, 0, MQRC_NOT_OPEN_FOR_PASS_IDENT, 'p',
         '-'},
    };
    start("");
    struct queue_handle source =
        mq_open(desk.connection, "A", BOTH_WAYS | MQOO_SAVE_ALL_CONTEXT | MQOO_SET_ALL_CONTEXT);
    struct letter letter = with_context('p', MQPMO_SET_ALL_CONTEXT);
    ASSERT_REASON(try_put(source, &letter), MQRC_NONE);
    take_letter(source);
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        MQOD object = object_named("A");
        letter = with_context('s', rows[i].option);
        letter.pmo.Context = source.object;
        struct letter once = letter;
        ASSERT_REASON(
            try_put(mq_open(desk.connection, "A", MQOO_OUTPUT | rows[i].too_little), &letter),
            rows[i].reason);
        MQMD got = carried(mq_open(desk.connection, "A", MQOO_OUTPUT | rows[i].enough), &letter);
        ck_assert_int_eq(filler_of(&got, IDENTITY, ORIGIN), rows[i].identity);
        ck_assert_int_eq(filler_of(&got, ORIGIN, CONTEXT_END), rows[i].origin);
        ASSERT_REASON(try_put1(desk.connection, &object, &once), MQRC_NONE);
        got = take_letter(mq_open(desk.connection, "A", BOTH_WAYS)).md;
        ck_assert_int_eq(filler_of(&got, IDENTITY, ORIGIN), rows[i].identity);
    }
    desk_stop(&desk);
}

TEST(context_passes_only_from_a_saving_handle_after_a_destructive_get)
{
    struct queue_handle plain = start("");
    struct queue_handle saving =
        mq_open(desk.connection, "A",
                BOTH_WAYS | MQOO_BROWSE | MQOO_SAVE_ALL_CONTEXT | MQOO_PASS_ALL_CONTEXT);
    struct letter letter = with_context('x', MQPMO_PASS_ALL_CONTEXT);
    ASSERT_REASON(try_put(saving, &letter), MQRC_CONTEXT_HANDLE_ERROR);
    letter.pmo.Context = plain.object;
    ASSERT_REASON(try_put(saving, &letter), MQRC_CONTEXT_HANDLE_ERROR);
    letter.pmo.Context = saving.object;
    ASSERT_REASON(try_put(saving, &letter), MQRC_CONTEXT_NOT_AVAILABLE);
    put_text(plain, "text", 0);
    ck_assert_str_eq(get_text(saving, MQGMO_BROWSE_FIRST), "text");
    ASSERT_REASON(try_put(saving, &letter), MQRC_CONTEXT_NOT_AVAILABLE);
    take_letter(saving);
    ASSERT_REASON(try_put(saving, &letter), MQRC_NONE);
    desk_stop(&desk);
}

TEST(an_alternate_user_does_not_change_the_context)
{
    struct queue_handle queue = start("");
    MQOD object = object_named("A");
    struct letter own = letter_of(""), alternate = own;
    mqsc(&desk.qmgr, "SET AUTHREC PROFILE(**) OBJTYPE(QUEUE) PRINCIPAL('somebody') AUTHADD(PUT)");
    TEXT_TO_FIELD(object.AlternateUserId, "somebody");
    alternate.pmo.Options = MQPMO_ALTERNATE_USER_AUTHORITY;
    ASSERT_REASON(try_put1(desk.connection, &object, &alternate), MQRC_NONE);
    ASSERT_REASON(try_put(queue, &own), MQRC_NONE);
    ck_assert_mem_eq(alternate.md.UserIdentifier, own.md.UserIdentifier, MQ_USER_ID_LENGTH);
    desk_stop(&desk);
}

TEST(a_full_queue_refuses_puts_but_not_a_back_out)
{
    struct queue_handle queue = start("MAXDEPTH(1)");
    put_text(queue, "one", 0);
    ASSERT_REASON(try_put_text(queue, "refused"), MQRC_Q_FULL);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "one");
    put_text(queue, "two", 0);
    mq_back_out(desk.connection);
    ck_assert_str_eq(drain(queue), "one,two");
    desk_stop(&desk);
}

TEST(length_is_limited_by_the_queue_and_the_queue_manager)
{
    struct queue_handle queue = start("MAXMSGL(100)");
    struct queue_handle remote = mq_open(desk.connection, "REMOTE", MQOO_OUTPUT);
    ASSERT_REASON(try_put_length(queue, 0), MQRC_NONE);
    ASSERT_REASON(try_put_length(queue, 100), MQRC_NONE);
    ASSERT_REASON(try_put_length(queue, 101), MQRC_MSG_TOO_BIG_FOR_Q);
    mqsc(&desk.qmgr, "ALTER QMGR MAXMSGL(32768)\nALTER QLOCAL(A) MAXMSGL(40000)\n"
                     "ALTER QLOCAL(FAR) MAXMSGL(500)");
    ASSERT_REASON(try_put_length(queue, 32768), MQRC_NONE);
    ASSERT_REASON(try_put_length(queue, 32769), MQRC_MSG_TOO_BIG_FOR_Q_MGR);
    ASSERT_REASON(try_put_length(queue, 104857601), MQRC_MSG_TOO_BIG_FOR_Q_MGR);
    ASSERT_REASON(try_put_length(remote, 500 - 428), MQRC_NONE);
    ASSERT_REASON(try_put_length(remote, 501 - 428), MQRC_MSG_TOO_BIG_FOR_Q);
    desk_stop(&desk);
}

TEST(any_object_on_the_path_can_inhibit_a_put)
{
    static const char *const objects[] = {"QALIAS(TO.REMOTE)", "QREMOTE(REMOTE)", "QLOCAL(FAR)"};
    start("");
    struct queue_handle queue = mq_open(desk.connection, "TO.REMOTE", MQOO_OUTPUT);
    for (size_t i = 0; i < QM_COUNT(objects); i++) {
        mqsc(&desk.qmgr, "ALTER %s PUT(DISABLED)", objects[i]);
        ASSERT_REASON(try_put_text(queue, ""), MQRC_PUT_INHIBITED);
        mqsc(&desk.qmgr, "ALTER %s PUT(ENABLED)", objects[i]);
        ASSERT_REASON(try_put_text(queue, ""), MQRC_NONE);
    }
    desk_stop(&desk);
}

static const struct {
    const char *attributes, *left;
} classes[] = {{"NPMCLASS(NORMAL)", "lasting"}, {"NPMCLASS(HIGH)", "fleeting,lasting"}};

TEST_EACH(a_restart_drops_non_persistent_messages_unless_their_class_is_high, classes)
{
    struct queue_handle queue = start(classes[_i].attributes);
    ASSERT_REASON(try_put_text(queue, "fleeting"), MQRC_NONE);
    put_text(queue, "lasting", 0);
    desk_restart(&desk, daemon_stop);
    ck_assert_str_eq(drain(mq_open(desk.connection, "A", BOTH_WAYS)), classes[_i].left);
    desk_stop(&desk);
}
