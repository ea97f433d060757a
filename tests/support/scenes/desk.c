#include "tests/support/scenes/desk.h"

#include "base/text.h"

struct desk desk_start(const char *script)
{
    struct desk desk = {.qmgr = daemon_start("QM", script)};
    desk.connection = mq_connect(&desk.qmgr);
    return desk;
}

void desk_stop(struct desk *desk)
{
    mq_disconnect(desk->connection);
    daemon_stop(&desk->qmgr);
}

void desk_restart(struct desk *desk, void (*end)(struct daemon *daemon))
{
    MQLONG completion, reason;
    end(&desk->qmgr);
    MQDISC(&desk->connection, &completion, &reason);
    daemon_resume(&desk->qmgr);
    desk->connection = mq_connect(&desk->qmgr);
}

MQOD object_at(const char *qmgr_name, const char *name)
{
    MQOD object = object_named(name);
    TEXT_TO_FIELD(object.ObjectQMgrName, qmgr_name);
    return object;
}

MQLONG reason_of_open(MQHCONN connection, MQOD object, MQLONG options)
{
    struct queue_handle queue;
    MQLONG reason = try_open(connection, &object, options, &queue);
    if (reason == MQRC_NONE)
        ASSERT_REASON(try_close(queue, MQCO_NONE), MQRC_NONE);
    return reason;
}

MQLONG try_put1(MQHCONN connection, MQOD *object, struct letter *letter)
{
    MQLONG reason;
    MQPUT1(connection, object, &letter->md, &letter->pmo, letter->length, letter->body,
           &letter->completion, &reason);
    return reason;
}

void put_reply(MQHCONN connection, const struct letter *request, const char *text)
{
    struct letter reply = letter_of(text);
    MQOD back = object_named("");
    memcpy(back.ObjectName, request->md.ReplyToQ, sizeof back.ObjectName);
    memcpy(back.ObjectQMgrName, request->md.ReplyToQMgr, sizeof back.ObjectQMgrName);
    memcpy(reply.md.CorrelId, request->md.MsgId, MQ_CORREL_ID_LENGTH);
    ASSERT_REASON(try_put1(connection, &back, &reply), MQRC_NONE);
}

MQLONG try_put_text(struct queue_handle queue, const char *text)
{
    struct letter letter = letter_of(text);
    return try_put(queue, &letter);
}

struct letter take_letter(struct queue_handle queue)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 30000;
    ASSERT_REASON(try_get(queue, &letter), MQRC_NONE);
    return letter;
}

MQLONG inquire_number(struct queue_handle queue, MQLONG selector)
{
    MQLONG number = 0, completion, reason;
    MQINQ(queue.connection, queue.object, 1, &selector, 1, &number, 0, NULL, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    return number;
}
