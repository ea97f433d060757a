/* The verbs about units of work, and about puts that had no reply. */
#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/opened.h"
#include "api/client/reconnect/reconnection.h"
#include "api/client/structure.h"
#include "api/client/transfer/fetch.h"
#include "api/client/verbs.h"
#include "base/text.h"
#include "message/reason.h"

/* A back-out sends what was read ahead back to its queue, behind the messages that came before. */
static MQLONG end_unit(MQHCONN connection, enum mqi_frame type)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    struct reader reply;
    struct writer *frame = &line_begin(&conversation->line, type)->own;
    struct opened *hungry = type == MQI_COMMIT ? fetch_ask_for_more(conversation, frame) : NULL;
    reason = line_call(&conversation->line, &reply);
    conversation->has_work = false;
    struct span more = read_rest(&reply);
    if (hungry != NULL)
        write_bytes(&hungry->ahead, more.bytes, more.length);
    if (type == MQI_BACK_OUT || reason != MQRC_NONE)
        LIST_EACH (opened, &conversation->opened, struct opened, node)
            opened_forget_ahead(opened);
    conversation_leave(conversation);
    return reason;
}

MQLONG verb_commit(MQHCONN connection)
{
    return end_unit(connection, MQI_COMMIT);
}

MQLONG verb_back_out(MQHCONN connection)
{
    return end_unit(connection, MQI_BACK_OUT);
}

static MQLONG begin(struct line *line, void *their_options)
{
    MQBO options = {MQBO_DEFAULT};
    MQLONG reason = their_options == NULL
                        ? MQRC_NONE
                        : structure_read(&mqbo_structure, their_options, &options);
    if (reason == MQRC_NONE && options.Options != MQBO_NONE)
        reason = refuse(MQRC_OPTIONS_ERROR, "MQBEGIN has no options");
    struct probe probe = {0};
    if (reason == MQRC_NONE)
        reason = line_probe(line, &probe);
    if (reason != MQRC_NONE)
        return reason;
    if (probe.has_open_unit)
        return refuse(MQRC_UOW_IN_PROGRESS, "a unit of work is already open");
    return refuse(MQRC_NO_EXTERNAL_PARTICIPANTS, "the unit of work covers ferry's queues alone");
}

MQLONG verb_begin(MQHCONN connection, void *options)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = begin(&conversation->line, options);
    conversation_leave(conversation);
    return reason;
}

static void fill_status(const struct mqi_status *tally, MQSTS *status)
{
    status->CompCode = reason_completion(tally->reason);
    status->Reason = reason_code(tally->reason);
    status->PutSuccessCount = tally->successes;
    status->PutWarningCount = tally->warnings;
    status->PutFailureCount = tally->failures;
    status->ObjectType = MQOT_Q;
    status->OpenOptions = tally->open_options;
    status->ObjectString.VSLength = status->SubName.VSLength = status->SubOptions = 0;
    TEXT_TO_FIELD(status->ObjectName, tally->names.queue);
    TEXT_TO_FIELD(status->ObjectQMgrName, tally->names.qmgr);
    TEXT_TO_FIELD(status->ResolvedObjectName, tally->resolved.queue);
    TEXT_TO_FIELD(status->ResolvedQMgrName, tally->resolved.qmgr);
}

static MQLONG report_status(struct conversation *conversation, MQLONG type, void *theirs)
{
    struct line *line = &conversation->line;
    MQSTS status;
    struct mqi_status tally = {0};
    MQLONG reason = structure_read(&mqsts_structure, theirs, &status);
    if (reason != MQRC_NONE)
        return reason;
    if (type < MQSTAT_TYPE_ASYNC_ERROR || type > MQSTAT_TYPE_RECONNECTION_ERROR)
        return refuse(MQRC_STAT_TYPE_ERROR, "%d is no type of status", type);
    if (type == MQSTAT_TYPE_ASYNC_ERROR) {
        struct reader reply;
        line_begin(line, MQI_STATUS);
        reason = line_call(line, &reply);
        layout_decode(&mqi_status_layout, &reply, &tally);
        reason = reason == MQRC_NONE ? line_check_reply(line, &reply, reason) : reason;
    } else {
        tally = reconnection_status(conversation, type);
    }
    fill_status(&tally, &status);
    if (reason == MQRC_NONE)
        structure_write(&mqsts_structure, &status, theirs);
    return reason;
}

MQLONG verb_status(MQHCONN connection, MQLONG type, void *status)
{
    struct conversation *conversation = NULL;
    MQLONG reason = type == MQSTAT_TYPE_ASYNC_ERROR
                        ? conversation_enter(connection, &conversation)
                        : conversation_interrupt(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = report_status(conversation, type, status);
    conversation_leave(conversation);
    return reason;
}
