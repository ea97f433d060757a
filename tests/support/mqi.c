#include "tests/support/mqi.h"

#include "base/bytes.h"
#include "base/text.h"
#include "message/reason.h"

void assert_reason(MQLONG actual, MQLONG expected, const char *file, int line)
{
    if (actual != expected)
        ck_abort_msg("%s:%d: the reason is %d %s, not %d %s", file, line, actual,
                     reason_name(actual), expected, reason_name(expected));
}

MQHCONN mq_connect(const struct daemon *daemon)
{
    MQCNO options = {MQCNO_DEFAULT};
    options.Options = MQCNO_HANDLE_SHARE_BLOCK;
    MQHCONN connection;
    MQLONG completion, reason;
    MQCONNX((char *)daemon->name, &options, &connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    return connection;
}

void mq_disconnect(MQHCONN connection)
{
    MQLONG completion, reason;
    MQDISC(&connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
}

void mq_commit(MQHCONN connection)
{
    MQLONG completion, reason;
    MQCMIT(connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
}

void mq_back_out(MQHCONN connection)
{
    MQLONG completion, reason;
    MQBACK(connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
}

MQOD object_named(const char *name)
{
    MQOD object = {MQOD_DEFAULT};
    object.Version = MQOD_CURRENT_VERSION;
    TEXT_TO_FIELD(object.ObjectName, name);
    return object;
}

MQLONG try_open(MQHCONN connection, MQOD *object, MQLONG options, struct queue_handle *out)
{
    MQLONG completion, reason;
    out->connection = connection;
    MQOPEN(connection, object, options, &out->object, &completion, &reason);
    return reason;
}

struct queue_handle mq_open(MQHCONN connection, const char *name, MQLONG options)
{
    MQOD object = object_named(name);
    struct queue_handle queue;
    ASSERT_REASON(try_open(connection, &object, options, &queue), MQRC_NONE);
    return queue;
}

MQLONG try_close(struct queue_handle queue, MQLONG options)
{
    MQLONG completion, reason;
    MQCLOSE(queue.connection, &queue.object, options, &completion, &reason);
    return reason;
}

struct letter letter_of(const char *text)
{
    struct letter letter = {.md = {MQMD_DEFAULT}, .pmo = {MQPMO_DEFAULT}, .gmo = {MQGMO_DEFAULT}};
    letter.md.Version = MQMD_CURRENT_VERSION;
    letter.pmo.Version = MQPMO_CURRENT_VERSION;
    letter.gmo.Version = MQGMO_CURRENT_VERSION;
    TEXT_COPY(letter.body, text);
    letter.length = (MQLONG)strlen(letter.body);
    return letter;
}

MQLONG try_put(struct queue_handle queue, struct letter *letter)
{
    MQLONG reason;
    MQPUT(queue.connection, queue.object, &letter->md, &letter->pmo, letter->length, letter->body,
          &letter->completion, &reason);
    return reason;
}

MQLONG try_get(struct queue_handle queue, struct letter *letter)
{
    MQLONG reason, capacity = sizeof letter->body - 1;
    letter->length = 0;
    MQGET(queue.connection, queue.object, &letter->md, &letter->gmo, capacity, letter->body,
          &letter->length, &letter->completion, &reason);
    letter->body[QM_MIN(letter->length, capacity)] = '\0';
    return reason;
}

void put_text(struct queue_handle queue, const char *text, MQLONG options)
{
    struct letter letter = letter_of(text);
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.Options = options;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
}

const char *get_text(struct queue_handle queue, MQLONG options)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = options;
    letter.gmo.WaitInterval = 30000;
    MQLONG reason = try_get(queue, &letter);
    return reason == MQRC_NONE ? format("%s", letter.body) : format("(%d)", reason);
}

const char *drain(struct queue_handle queue)
{
    struct writer joined = {0};
    MQLONG reason = MQRC_NONE;
    for (const char *joint = ""; reason == MQRC_NONE; joint = ",") {
        struct letter letter = letter_of("");
        reason = try_get(queue, &letter);
        if (reason == MQRC_NONE)
            write_format(&joined, "%s%s", joint, letter.body);
    }
    ASSERT_REASON(reason, MQRC_NO_MSG_AVAILABLE);
    const char *text = format("%s", writer_text(&joined));
    writer_free(&joined);
    return text;
}
