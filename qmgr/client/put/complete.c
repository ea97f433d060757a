#include "qmgr/client/put/complete.h"

#include "base/clock.h"
#include "base/text.h"
#include "message/reason.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/report.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/object/catalog.h"

#include <string.h>

#define SYNCPOINT_OPTIONS (MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT)
#define RESPONSE_OPTIONS (MQPMO_SYNC_RESPONSE | MQPMO_ASYNC_RESPONSE)
#define PASSING_OPTIONS (MQPMO_PASS_IDENTITY_CONTEXT | MQPMO_PASS_ALL_CONTEXT)
#define CONTEXT_OPTIONS                                                                        \
    (PASSING_OPTIONS | MQPMO_DEFAULT_CONTEXT | MQPMO_NO_CONTEXT | MQPMO_SET_IDENTITY_CONTEXT | \
     MQPMO_SET_ALL_CONTEXT)
#define KNOWN_OPTIONS                                                                              \
    (SYNCPOINT_OPTIONS | RESPONSE_OPTIONS | CONTEXT_OPTIONS | MQPMO_NEW_MSG_ID |                   \
     MQPMO_NEW_CORREL_ID | MQPMO_FAIL_IF_QUIESCING | MQPMO_RESOLVE_LOCAL_Q | MQPMO_LOGICAL_ORDER | \
     MQPMO_ALTERNATE_USER_AUTHORITY | MQPMO_MD_FOR_OUTPUT_ONLY)

#define KNOWN_REPORTS                                                               \
    (REPORTS_ASKED | MQRO_PAN | MQRO_NAN | MQRO_PASS_MSG_ID | MQRO_PASS_CORREL_ID | \
     MQRO_DISCARD_MSG | MQRO_PASS_DISCARD_AND_EXPIRY)
#define KNOWN_FLAGS (GROUP_FLAGS | SEGMENT_FLAGS | MQMF_SEGMENTATION_ALLOWED)
enum { MAX_NUMBER = 999999999 };

/* Each right to context includes the lesser ones. */
static const struct {
    MQLONG put_option, open_option, implied_by, reason;
} context_rights[] = {
    {MQPMO_SET_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT, 0, MQRC_NOT_OPEN_FOR_SET_ALL},
    {MQPMO_SET_IDENTITY_CONTEXT, MQOO_SET_IDENTITY_CONTEXT, MQOO_SET_ALL_CONTEXT,
     MQRC_NOT_OPEN_FOR_SET_IDENT},
    {MQPMO_PASS_ALL_CONTEXT, MQOO_PASS_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT,
     MQRC_NOT_OPEN_FOR_PASS_ALL},
    {MQPMO_PASS_IDENTITY_CONTEXT, MQOO_PASS_IDENTITY_CONTEXT,
     MQOO_SET_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT | MQOO_PASS_ALL_CONTEXT,
     MQRC_NOT_OPEN_FOR_PASS_IDENT},
};

MQLONG put_open_options(MQLONG options)
{
    MQLONG open_options = MQOO_OUTPUT | MQOO_BIND_NOT_FIXED;
    for (size_t i = 0; i < QM_COUNT(context_rights); i++)
        if (options & context_rights[i].put_option)
            open_options |= context_rights[i].open_option;
    return open_options |
           (options & MQPMO_ALTERNATE_USER_AUTHORITY ? MQOO_ALTERNATE_USER_AUTHORITY : 0);
}

static MQLONG check_options(struct handle *handle, MQLONG options)
{
    struct client *client = handle->client;
    if (options & ~KNOWN_OPTIONS)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "0x%x are no options for such a put",
                             (unsigned)(options & ~KNOWN_OPTIONS));
    if (options_clash(options, SYNCPOINT_OPTIONS) || options_clash(options, CONTEXT_OPTIONS) ||
        options_clash(options, RESPONSE_OPTIONS))
        return client_refuse(client, MQRC_OPTIONS_ERROR, "the put options contradict each other");
    for (size_t i = 0; i < QM_COUNT(context_rights); i++)
        if ((options & context_rights[i].put_option) &&
            !(handle->options & (context_rights[i].open_option | context_rights[i].implied_by)))
            return client_refuse(client, context_rights[i].reason,
                                 "the handle lacks the open option for that context");
    return client_check_quiescing(client, options & MQPMO_FAIL_IF_QUIESCING);
}

/* What this queue manager does not know, a later one on the route may. */
static bool has_unknown_bits(MQLONG bits, MQLONG known, MQLONG rejected, MQLONG only_in_transit,
                             bool in_transit)
{
    return bits & ~known & (rejected | (in_transit ? 0 : only_in_transit));
}

static MQLONG check_descriptor(struct client *client, const struct message *message)
{
    const MQMD *descriptor = &message->descriptor;
    bool in_transit = message->route != NULL;
    bool needs_reply = descriptor->MsgType == MQMT_REQUEST ||
                       (descriptor->Report & (REPORTS_ASKED | MQRO_PAN | MQRO_NAN));
    const struct {
        bool is_wrong;
        MQLONG reason;
        const char *why;
    } checks[] = {
        {has_unknown_bits(descriptor->Report, KNOWN_REPORTS, MQRO_REJECT_UNSUP_MASK,
                          MQRO_ACCEPT_UNSUP_IF_XMIT_MASK, in_transit),
         MQRC_REPORT_OPTIONS_ERROR, "Report has an unknown option"},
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
        {has_unknown_bits(descriptor->MsgFlags, KNOWN_FLAGS, MQMF_REJECT_UNSUP_MASK,
                          MQMF_ACCEPT_UNSUP_IF_XMIT_MASK, in_transit),
         MQRC_MSG_FLAGS_ERROR, "MsgFlags has an unknown flag"},
    };
    for (size_t i = 0; i < QM_COUNT(checks); i++)
        if (checks[i].is_wrong)
            return client_refuse(client, checks[i].reason, "the MQMD's %s", checks[i].why);
    return MQRC_NONE;
}

static MQLONG find_context(struct client *client, MQHOBJ number, const MQMD **out)
{
    const struct handle *source = map_get(&client->handles, MAP_KEY(number));
    if (source == NULL || !(source->options & MQOO_SAVE_ALL_CONTEXT))
        return client_refuse(
            client, MQRC_CONTEXT_HANDLE_ERROR,
            "the MQPMO's Context must be a handle opened with MQOO_SAVE_ALL_CONTEXT");
    if (source->context == NULL)
        return client_refuse(client, MQRC_CONTEXT_NOT_AVAILABLE,
                             "the Context handle's last call took no message");
    *out = &source->context->descriptor;
    return MQRC_NONE;
}

static MQLONG complete_context(struct client *client, MQLONG options, MQHOBJ context,
                               MQMD *descriptor)
{
    const MQMD *passed = NULL;
    MQLONG reason = options & PASSING_OPTIONS ? find_context(client, context, &passed) : MQRC_NONE;
    if (reason != MQRC_NONE || (options & MQPMO_SET_ALL_CONTEXT))
        return reason;
    if (passed != NULL)
        stamp_identity_from(descriptor, passed);
    else if (!(options & MQPMO_SET_IDENTITY_CONTEXT))
        stamp_identity(descriptor, &client->principal);
    if (options & MQPMO_NO_CONTEXT)
        stamp_no_context(descriptor);
    else if (passed != NULL && (options & MQPMO_PASS_ALL_CONTEXT))
        stamp_origin_from(descriptor, passed);
    else
        stamp_origin(descriptor, MQAT_UNIX, client->application);
    return MQRC_NONE;
}

static void complete_reply_to(struct qmgr *qmgr, MQMD *descriptor)
{
    if (text_field_length(descriptor->ReplyToQMgr, NAME_LENGTH) > 0)
        return;
    char name[NAME_BYTES];
    TEXT_FROM_FIELD(name, descriptor->ReplyToQ);
    const struct object *alias = name[0] == '\0' ? NULL : catalog_find(qmgr, FAMILY_QUEUE, name);
    const char *qmgr_name = "";
    if (alias != NULL && alias->kind == KIND_QREMOTE) {
        TEXT_TO_FIELD(descriptor->ReplyToQ, object_text(alias, ATTR_RNAME));
        qmgr_name = object_text(alias, ATTR_RQMNAME);
    }
    TEXT_TO_FIELD(descriptor->ReplyToQMgr, qmgr_name[0] == '\0' ? qmgr->name : qmgr_name);
}

void complete_expiry(const struct path *path, struct message *message)
{
    MQLONG *expiry = &message->descriptor.Expiry;
    for (size_t i = 0; i < path->count; i++) {
        MQLONG cap = object_number(path->objects[i], ATTR_CAPEXPRY);
        if (cap != MQCEX_NOLIMIT && (*expiry == MQEI_UNLIMITED || *expiry > cap))
            *expiry = cap;
    }
    message->expires_at_ms =
        *expiry == MQEI_UNLIMITED ? 0 : clock_wall_ms() + *expiry * INT64_C(100);
}

static void complete_defaults(struct handle *handle, MQLONG options, MQMD *descriptor)
{
    struct qmgr *qmgr = handle->client->qmgr;
    if (descriptor->Priority == MQPRI_PRIORITY_AS_Q_DEF)
        descriptor->Priority = object_number(path_first(&handle->path), ATTR_DEFPRTY);
    if (descriptor->Persistence == MQPER_PERSISTENCE_AS_Q_DEF)
        descriptor->Persistence = object_number(path_first(&handle->path), ATTR_DEFPSIST);
    if (descriptor->CodedCharSetId == MQCCSI_Q_MGR || descriptor->CodedCharSetId == MQCCSI_INHERIT)
        descriptor->CodedCharSetId = object_number(catalog_qmgr(qmgr), ATTR_CCSID);
    if ((options & MQPMO_NEW_MSG_ID) || span_is_zero(span_of(descriptor->MsgId, MQ_MSG_ID_LENGTH)))
        stamp_new_id(qmgr, descriptor->MsgId);
    if (options & MQPMO_NEW_CORREL_ID)
        stamp_new_id(qmgr, descriptor->CorrelId);
    descriptor->BackoutCount = 0;
    complete_reply_to(qmgr, descriptor);
}

static MQLONG check_consistent(struct handle *handle, MQLONG options, const MQMD *descriptor)
{
    const struct grouping *grouping = &handle->putting.now;
    MQLONG reason = grouping_check_persistence(grouping, handle->client, descriptor);
    return reason == MQRC_NONE
               ? grouping_check_syncpoint(grouping, handle->client, options & MQPMO_SYNCPOINT)
               : reason;
}

static MQLONG follow_logical_order(struct handle *handle, MQLONG options, MQMD *descriptor)
{
    const struct grouping *grouping = &handle->putting.now;
    bool goes_on = grouping_is_open(grouping);
    if ((grouping->in_message && !(descriptor->MsgFlags & SEGMENT_FLAGS)) ||
        (goes_on && grouping->in_group != ((descriptor->MsgFlags & GROUP_FLAGS) != 0)))
        return grouping_check_finished(grouping, handle->client);
    memcpy(descriptor->GroupId, goes_on ? grouping->id : (const MQBYTE *)MQGI_NONE,
           MQ_GROUP_ID_LENGTH);
    descriptor->MsgSeqNumber = goes_on ? grouping->next_sequence : 1;
    descriptor->Offset = goes_on ? grouping->next_offset : 0;
    return check_consistent(handle, options, descriptor);
}

static MQLONG complete_group(struct client *client, struct message *message)
{
    MQMD *descriptor = &message->descriptor;
    MQLONG flags = descriptor->MsgFlags;
    MQLONG length = (MQLONG)message->body.span.length;
    descriptor->MsgFlags |=
        (flags & GROUP_FLAGS ? MQMF_MSG_IN_GROUP : 0) | (flags & SEGMENT_FLAGS ? MQMF_SEGMENT : 0);
    if (!(flags & KNOWN_FLAGS))
        memset(descriptor->GroupId, 0, MQ_GROUP_ID_LENGTH);
    else if (span_is_zero(span_of(descriptor->GroupId, MQ_GROUP_ID_LENGTH)))
        stamp_new_id(client->qmgr, descriptor->GroupId);
    if (!(flags & GROUP_FLAGS))
        descriptor->MsgSeqNumber = 1;
    if (!(flags & SEGMENT_FLAGS))
        descriptor->Offset = 0;
    if (descriptor->MsgType != MQMT_REPORT)
        descriptor->OriginalLength = flags & SEGMENT_FLAGS ? length : MQOL_UNDEFINED;
    if (descriptor->MsgSeqNumber < 1 || descriptor->MsgSeqNumber > MAX_NUMBER)
        return client_refuse(client, MQRC_MSG_SEQ_NUMBER_ERROR,
                             "the MQMD's MsgSeqNumber is out of range");
    if (descriptor->Offset < 0 || descriptor->Offset > MAX_NUMBER)
        return client_refuse(client, MQRC_OFFSET_ERROR, "the MQMD's Offset is out of range");
    if ((flags & SEGMENT_FLAGS) == MQMF_SEGMENT && length == 0 &&
        descriptor->MsgType != MQMT_REPORT)
        return client_refuse(client, MQRC_SEGMENT_LENGTH_ZERO,
                             "only the last segment may be empty");
    return MQRC_NONE;
}

static MQLONG find_warning(struct handle *handle, MQLONG options, const MQMD *descriptor)
{
    if (descriptor->Priority > PRIORITY_MAX)
        return client_refuse(handle->client, MQRC_PRIORITY_EXCEEDS_MAXIMUM,
                             "priority %d counts as 9", descriptor->Priority);
    if (descriptor->Report & ~KNOWN_REPORTS)
        return client_refuse(handle->client, MQRC_UNKNOWN_REPORT_OPTION,
                             "ferry makes no reports of kind 0x%x",
                             (unsigned)(descriptor->Report & ~KNOWN_REPORTS));
    if (options & MQPMO_LOGICAL_ORDER)
        return MQRC_NONE;
    MQLONG reason = grouping_is_interrupted_by(&handle->putting.now, descriptor)
                        ? check_consistent(handle, options, descriptor)
                        : MQRC_NONE;
    return reason == MQRC_NONE ? grouping_warn_unfinished(&handle->putting.now, handle->client)
                               : AS_WARNING(reason);
}

MQLONG complete_message(struct handle *handle, MQLONG options, MQHOBJ context,
                        struct message *message)
{
    struct client *client = handle->client;
    MQLONG reason = check_options(handle, options);
    if (reason == MQRC_NONE)
        reason = check_descriptor(client, message);
    if (reason == MQRC_NONE)
        reason = complete_context(client, options, context, &message->descriptor);
    if (reason != MQRC_NONE)
        return reason;
    complete_defaults(handle, options, &message->descriptor);
    complete_expiry(&handle->path, message);
    if (options & MQPMO_LOGICAL_ORDER)
        reason = follow_logical_order(handle, options, &message->descriptor);
    if (reason == MQRC_NONE)
        reason = complete_group(client, message);
    return reason == MQRC_NONE ? find_warning(handle, options, &message->descriptor) : reason;
}
