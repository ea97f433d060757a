#include "qmgr/client/put.h"

#include "base/clock.h"
#include "base/text.h"
#include "message/transmission.h"
#include "qmgr/client/stamp.h"
#include "qmgr/client/triggering.h"
#include "qmgr/object/catalog.h"

#define SYNCPOINT_OPTIONS (MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT)
#define CONTEXT_OPTIONS (MQPMO_DEFAULT_CONTEXT | MQPMO_NO_CONTEXT | MQPMO_SET_ALL_CONTEXT)
#define KNOWN_OPTIONS                                                               \
    (SYNCPOINT_OPTIONS | CONTEXT_OPTIONS | MQPMO_NEW_MSG_ID | MQPMO_NEW_CORREL_ID | \
     MQPMO_FAIL_IF_QUIESCING | MQPMO_SYNC_RESPONSE | MQPMO_RESOLVE_LOCAL_Q)

/* The report options that ask something of programs, and nothing of the queue manager. */
#define KNOWN_REPORTS (MQRO_PAN | MQRO_NAN | MQRO_PASS_MSG_ID | MQRO_PASS_CORREL_ID)

MQLONG put_open_options(MQLONG options)
{
    return MQOO_OUTPUT | (options & MQPMO_SET_ALL_CONTEXT ? MQOO_SET_ALL_CONTEXT : 0);
}

unsigned put_lane(const struct queue *queue, MQLONG priority)
{
    if (object_number(queue->object, ATTR_MSGDLVSQ) == MQMDS_FIFO)
        priority = object_number(queue->object, ATTR_DEFPRTY);
    return (unsigned)QM_MIN(priority, PRIORITY_MAX);
}

static MQLONG check_options(struct handle *handle, MQLONG options)
{
    struct client *client = handle->client;
    if (!(handle->options & MQOO_OUTPUT))
        return client_refuse(client, MQRC_NOT_OPEN_FOR_OUTPUT, "the handle lacks MQOO_OUTPUT");
    if (options & ~KNOWN_OPTIONS)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "put options 0x%x are not supported",
                             (unsigned)(options & ~KNOWN_OPTIONS));
    if (options_clash(options, SYNCPOINT_OPTIONS) || options_clash(options, CONTEXT_OPTIONS))
        return client_refuse(client, MQRC_OPTIONS_ERROR, "the put options contradict each other");
    if (put_open_options(options) & ~handle->options)
        return client_refuse(client, MQRC_NOT_OPEN_FOR_SET_ALL,
                             "the handle lacks MQOO_SET_ALL_CONTEXT");
    return handle_check(handle);
}

static MQLONG check_descriptor(struct client *client, const MQMD *descriptor)
{
    bool needs_reply =
        descriptor->MsgType == MQMT_REQUEST || (descriptor->Report & (MQRO_PAN | MQRO_NAN));
    const struct {
        bool is_wrong;
        MQLONG reason;
        const char *why;
    } checks[] = {
        {descriptor->Report & ~KNOWN_REPORTS, MQRC_REPORT_OPTIONS_ERROR,
         "Report has an unsupported option"},
        {descriptor->MsgType < MQMT_SYSTEM_FIRST || descriptor->MsgType > MQMT_APPL_LAST,
         MQRC_MSG_TYPE_ERROR, "MsgType is out of range"},
        {descriptor->Expiry <= 0 && descriptor->Expiry != MQEI_UNLIMITED, MQRC_EXPIRY_ERROR,
         "Expiry must be above zero, or MQEI_UNLIMITED"},
        {descriptor->Feedback < MQFB_NONE || descriptor->Feedback > MQFB_APPL_LAST,
         MQRC_FEEDBACK_ERROR, "Feedback is out of range"},
        {descriptor->Priority < MQPRI_PRIORITY_AS_Q_DEF, MQRC_PRIORITY_ERROR,
         "Priority is negative"},
        {descriptor->Persistence < 0 || descriptor->Persistence > MQPER_PERSISTENCE_AS_Q_DEF,
         MQRC_PERSISTENCE_ERROR, "Persistence is out of range"},
        {needs_reply && text_field_length(descriptor->ReplyToQ, NAME_LENGTH) == 0,
         MQRC_MISSING_REPLY_TO_Q, "ReplyToQ is blank, though an answer is asked for"},
        {descriptor->MsgFlags != MQMF_NONE, MQRC_MSG_FLAGS_ERROR,
         "MsgFlags has an unsupported flag"},
    };
    for (size_t i = 0; i < QM_COUNT(checks); i++)
        if (checks[i].is_wrong)
            return client_refuse(client, checks[i].reason, "the MQMD's %s", checks[i].why);
    return MQRC_NONE;
}

static void complete_descriptor(struct handle *handle, MQLONG options, struct message *message)
{
    struct client *client = handle->client;
    MQMD *descriptor = &message->descriptor;
    if (descriptor->Priority == MQPRI_PRIORITY_AS_Q_DEF)
        descriptor->Priority = object_number(path_first(&handle->path), ATTR_DEFPRTY);
    if (descriptor->Persistence == MQPER_PERSISTENCE_AS_Q_DEF)
        descriptor->Persistence = object_number(path_first(&handle->path), ATTR_DEFPSIST);
    if (descriptor->CodedCharSetId == MQCCSI_Q_MGR)
        descriptor->CodedCharSetId = object_number(catalog_qmgr(client->qmgr), ATTR_CCSID);
    if (text_field_length(descriptor->ReplyToQMgr, NAME_LENGTH) == 0)
        TEXT_TO_FIELD(descriptor->ReplyToQMgr, client->qmgr->name);
    if ((options & MQPMO_NEW_MSG_ID) || span_is_zero(span_of(descriptor->MsgId, MQ_MSG_ID_LENGTH)))
        stamp_new_id(client->qmgr, descriptor->MsgId);
    if (options & MQPMO_NEW_CORREL_ID)
        stamp_new_id(client->qmgr, descriptor->CorrelId);
    descriptor->BackoutCount = 0;
    message->expires_at_ms = descriptor->Expiry == MQEI_UNLIMITED
                                 ? 0
                                 : clock_wall_ms() + descriptor->Expiry * INT64_C(100);

    if (options & MQPMO_NO_CONTEXT) {
        stamp_no_context(descriptor);
    } else if (!(options & MQPMO_SET_ALL_CONTEXT)) {
        stamp_identity(descriptor, client->principal.name);
        stamp_origin(descriptor, MQAT_UNIX, client->application);
    }
}

static MQLONG check_room(struct handle *handle, const struct message *message)
{
    struct client *client = handle->client;
    const struct object *queue = handle->queue->object;
    const struct object *inhibitor = path_inhibitor(&handle->path, ATTR_PUT);
    size_t length = transmission_length(message);
    MQLONG qmgr_limit = object_number(catalog_qmgr(client->qmgr), ATTR_QMGR_MAXMSGL);
    if (inhibitor != NULL)
        return client_refuse(client, MQRC_PUT_INHIBITED, "%s has PUT(DISABLED)", inhibitor->name);
    if (message->body.span.length > (size_t)qmgr_limit)
        return client_refuse(client, MQRC_MSG_TOO_BIG_FOR_Q_MGR,
                             "%zu bytes is more than the queue manager's MAXMSGL(%d)",
                             message->body.span.length, qmgr_limit);
    if (length > (size_t)object_number(queue, ATTR_MAXMSGL))
        return client_refuse(client, MQRC_MSG_TOO_BIG_FOR_Q,
                             "%zu bytes is more than MAXMSGL(%d) of %s", length,
                             object_number(queue, ATTR_MAXMSGL), queue->name);
    if (handle->queue->depth >= (size_t)object_number(queue, ATTR_MAXDEPTH))
        return client_refuse(client, MQRC_Q_FULL, "%s has reached MAXDEPTH(%d)", queue->name,
                             object_number(queue, ATTR_MAXDEPTH));
    return MQRC_NONE;
}

/* Every message on a transmission queue has a route: from the path, or from its own MQXQH. */
static MQLONG give_route(struct handle *handle, struct message *message)
{
    struct client *client = handle->client;
    if (!message_set_route(message, handle->path.is_remote ? &handle->path.route : NULL))
        return client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    if (message->route != NULL ||
        object_number(handle->queue->object, ATTR_USAGE) != MQUS_TRANSMISSION)
        return MQRC_NONE;
    if (!transmission_unwrap(message))
        return client_refuse(client, MQRC_XQH_ERROR,
                             "%s is a transmission queue, and the message has no valid MQXQH",
                             handle->queue->object->name);
    return MQRC_NONE;
}

MQLONG put_message(struct handle *handle, MQLONG options, struct message *message)
{
    struct client *client = handle->client;
    struct unit *unit = NULL;
    MQLONG reason = check_options(handle, options);
    if (reason == MQRC_NONE)
        reason = give_route(handle, message);
    if (reason == MQRC_NONE)
        reason = check_descriptor(client, &message->descriptor);
    if (reason == MQRC_NONE)
        reason = check_room(handle, message);
    if (reason == MQRC_NONE)
        reason = client_unit(client, options & MQPMO_SYNCPOINT, &unit);
    if (reason != MQRC_NONE)
        return reason;

    complete_descriptor(handle, options, message);
    MQLONG priority = message->descriptor.Priority;
    unsigned lane = put_lane(handle->queue, priority);
    unit_put(unit, handle->queue, lane, message);
    triggering_after_put(handle->queue, lane, unit);
    client_end_call(client);
    if (priority > PRIORITY_MAX)
        return client_refuse(client, MQRC_PRIORITY_EXCEEDS_MAXIMUM, "priority %d counts as 9",
                             priority);
    return MQRC_NONE;
}
