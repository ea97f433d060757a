#include "api/client/property/carriage.h"

#include "api/client/cause.h"
#include "api/client/property/arguments.h"
#include "api/client/property/handles.h"
#include "message/descriptor.h"

#include <string.h>

/* The copy option that lets a property of the original into the new message. A new message takes
 * them all, because programs commonly pass their only handle as OriginalMsgHandle. */
static const MQLONG copy_option_for[] = {
    [MQACTP_NEW] = MQCOPY_NONE,
    [MQACTP_FORWARD] = MQCOPY_FORWARD,
    [MQACTP_REPLY] = MQCOPY_REPLY,
    [MQACTP_REPORT] = MQCOPY_REPORT,
};

#define COPY_FIELD(target, source, field) \
    memcpy(&(target)->field, &(source)->field, sizeof((target)->field))

/* Turns a message's descriptor into that of its reply or report, as its Report options ask. */
static void turn_round(MQMD *descriptor, MQLONG action)
{
    const MQMD initial = descriptor_initial();
    MQLONG report = descriptor->Report;
    bool passes_expiry = (report & MQRO_PASS_DISCARD_AND_EXPIRY) != 0;
    descriptor->Report = passes_expiry ? report & MQRO_DISCARD_MSG : MQRO_NONE;
    descriptor->MsgType = action == MQACTP_REPLY ? MQMT_REPLY : MQMT_REPORT;
    descriptor->Expiry = passes_expiry ? descriptor->Expiry : MQEI_UNLIMITED;
    descriptor->Feedback = MQFB_NONE;
    descriptor->BackoutCount = 0;
    if ((report & MQRO_PASS_CORREL_ID) == 0)
        memcpy(descriptor->CorrelId, descriptor->MsgId, sizeof descriptor->CorrelId);
    if ((report & MQRO_PASS_MSG_ID) == 0)
        COPY_FIELD(descriptor, &initial, MsgId);
    COPY_FIELD(descriptor, &initial, ReplyToQ);
    COPY_FIELD(descriptor, &initial, ReplyToQMgr);
    if (action == MQACTP_REPLY) {
        COPY_FIELD(descriptor, &initial, GroupId);
        COPY_FIELD(descriptor, &initial, MsgSeqNumber);
        COPY_FIELD(descriptor, &initial, Offset);
        COPY_FIELD(descriptor, &initial, MsgFlags);
        COPY_FIELD(descriptor, &initial, OriginalLength);
    }
}

static MQLONG load_original(MQHCONN connection, const MQPMO *options, MQMD *composed,
                            struct writer *inherited)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, options->OriginalMsgHandle, &reason);
    if (holder == NULL)
        return reason;
    MQLONG wanted = copy_option_for[options->Action];
    for (size_t i = 0; i < holder->count; i++)
        if (wanted == MQCOPY_NONE ||
            (holder->properties[i]->copy_options & (wanted | MQCOPY_ALL)) != 0)
            property_write(inherited, holder->properties[i]);
    *composed = holder->descriptor;
    holder->cursor.pattern.length = 0;
    handles_leave(holder);
    if (options->Action == MQACTP_REPLY || options->Action == MQACTP_REPORT)
        turn_round(composed, options->Action);
    return arguments_check_memory(inherited);
}

/* What the new handle states takes the place of what was inherited. */
static MQLONG load_new(MQHCONN connection, MQHMSG handle, struct span inherited, MQMD *composed,
                       struct writer *properties)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    struct reader in = reader_of(inherited);
    for (struct property property; property_read(&in, &property);)
        if (holder_find(holder, property.name) == holder->count)
            property_write(properties, &property);
    for (size_t i = 0; i < holder->count; i++)
        property_write(properties, holder->properties[i]);
    for (size_t field = 0; field < FIELD_COUNT; field++)
        if ((holder->stated_fields >> field & 1) != 0)
            fields_copy(composed, &holder->descriptor, field);
    holder->cursor.pattern.length = 0;
    handles_leave(holder);
    return MQRC_NONE;
}

MQLONG carriage_load(MQHCONN connection, const MQPMO *options, bool has_descriptor,
                     MQMD *descriptor, struct writer *properties)
{
    bool has_original = options->OriginalMsgHandle != MQHM_NONE,
         has_new = options->NewMsgHandle != MQHM_NONE;
    if (options->Action < 0 || options->Action >= (MQLONG)QM_COUNT(copy_option_for))
        return refuse(MQRC_ACTION_ERROR, "the MQPMO's Action is %d", options->Action);
    if (!has_descriptor && !has_original && !has_new)
        return refuse(MQRC_MD_ERROR, "there is neither an MQMD nor a message handle");
    MQMD composed = descriptor_initial();
    struct writer inherited = {0};
    MQLONG reason = MQRC_NONE;
    if (has_original)
        reason = load_original(connection, options, &composed, has_new ? &inherited : properties);
    if (has_new && reason == MQRC_NONE)
        reason = load_new(connection, options->NewMsgHandle, writer_span(&inherited), &composed,
                          properties);
    writer_free(&inherited);
    if (reason != MQRC_NONE)
        return reason;
    if (properties->length > PROPERTIES_MAX_BYTES)
        return refuse(MQRC_PROPERTIES_TOO_BIG, "the properties exceed %zu bytes",
                      PROPERTIES_MAX_BYTES);
    if (!has_descriptor || (options->Options & MQPMO_MD_FOR_OUTPUT_ONLY) != 0)
        *descriptor = composed;
    return arguments_check_memory(properties);
}

/* The fields do not count as stated, so that the next put with this handle gets ids of its own. */
void carriage_note_put(MQHCONN connection, const MQPMO *options, const MQMD *descriptor)
{
    if (options->NewMsgHandle == MQHM_NONE)
        return;
    struct holder *holder = handles_enter(connection, options->NewMsgHandle, &(MQLONG){0});
    if (holder == NULL)
        return;
    MQMD *shown = &holder->descriptor;
    COPY_FIELD(shown, descriptor, MsgId);
    COPY_FIELD(shown, descriptor, CorrelId);
    /* The context and the place in a group are adjacent. */
    size_t start = offsetof(MQMD, UserIdentifier), end = offsetof(MQMD, MsgFlags);
    memcpy((char *)shown + start, (const char *)descriptor + start, end - start);
    handles_leave(holder);
}

MQLONG carriage_check(MQHCONN connection, MQHMSG handle, MQMD *descriptor)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    if (descriptor != NULL)
        *descriptor = holder->descriptor;
    handles_leave(holder);
    return MQRC_NONE;
}

MQLONG carriage_unload(MQHCONN connection, MQHMSG handle, const MQMD *descriptor,
                       struct span properties)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    holder_clear(holder);
    reason = holder_receive(holder, descriptor, properties);
    handles_leave(holder);
    return reason;
}

void carriage_forget(MQHCONN connection)
{
    handles_delete_all(connection);
}
