/* MQSUB and MQSUBRQ. */
#include "api/client/cause.h"
#include "api/client/property/charv.h"
#include "api/client/reconnect/keepsake.h"
#include "api/client/structure.h"
#include "api/client/verbs.h"
#include "api/client/verbs/object.h"
#include "wire/subscription.h"

#include <string.h>

/* The options that say what a subscription is, rather than what one call is to do. */
#define LASTING_OPTIONS                                                  \
    (MQSO_DURABLE | MQSO_MANAGED | MQSO_ANY_USERID | MQSO_FIXED_USERID | \
     MQSO_PUBLICATIONS_ON_REQUEST | MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC | MQSO_SCOPE_QMGR)

static const struct structure mqsd_structure = STRUCTURE(MQSD, MQRC_SD_ERROR, MQSD_LENGTH_1);
static const struct structure mqsro_structure = STRUCTURE(MQSRO, MQRC_SRO_ERROR, MQSRO_LENGTH_1);

/* One call of MQSUB. */
struct call {
    struct conversation *conversation;
    MQSD descriptor;
    void *theirs;
    MQHOBJ *queue, *subscription;
};

static MQCHARV *text_in(MQSD *descriptor, enum subscription_text text)
{
    return (MQCHARV *)((char *)descriptor + subscription_text_defs[text].offset);
}

static MQLONG ask(struct call *call, struct reader *reply)
{
    MQSD *descriptor = &call->descriptor;
    struct mqi_subscription asked = {.options = descriptor->Options,
                                     .queue = *call->queue,
                                     .expiry = descriptor->SubExpiry,
                                     .priority = descriptor->PubPriority,
                                     .level = descriptor->SubLevel};
    memcpy(asked.topic_name, descriptor->ObjectName, sizeof asked.topic_name);
    memcpy(asked.alternate_user, descriptor->AlternateUserId, sizeof asked.alternate_user);
    memcpy(asked.correlation_id, descriptor->SubCorrelId, sizeof asked.correlation_id);
    memcpy(asked.accounting_token, descriptor->PubAccountingToken, sizeof asked.accounting_token);
    memcpy(asked.identity_data, descriptor->PubApplIdentityData, sizeof asked.identity_data);
    struct writer texts[SUBSCRIPTION_TEXT_COUNT] = {0};
    MQLONG reason = MQRC_NONE;
    for (enum subscription_text text = 0; reason == MQRC_NONE && text < QM_COUNT(texts); text++) {
        reason = charv_read_text(text_in(descriptor, text), call->theirs,
                                 subscription_text_defs[text].name,
                                 subscription_text_defs[text].reason, &texts[text]);
        asked.texts[text] = writer_span(&texts[text]);
    }
    if (reason == MQRC_NONE) {
        mqi_encode_subscription(&asked, &line_begin(&call->conversation->line, MQI_SUBSCRIBE)->own);
        reason = line_call(&call->conversation->line, reply);
    }
    for (enum subscription_text text = 0; text < QM_COUNT(texts); text++)
        writer_free(&texts[text]);
    return reason;
}

/* A text with no VSBufSize may be a constant, so it is left alone. */
static void tell_terms(struct call *call, const struct mqi_subscription *terms)
{
    MQSD *descriptor = &call->descriptor;
    descriptor->Options = (descriptor->Options & ~LASTING_OPTIONS) | terms->options;
    descriptor->SubExpiry = terms->expiry;
    descriptor->PubPriority = terms->priority;
    memcpy(descriptor->ObjectName, terms->topic_name, sizeof terms->topic_name);
    memcpy(descriptor->PubAccountingToken, terms->accounting_token, sizeof terms->accounting_token);
    memcpy(descriptor->PubApplIdentityData, terms->identity_data, sizeof terms->identity_data);
    for (enum subscription_text text = 0; text < SUBSCRIPTION_TEXT_COUNT; text++)
        if (text != SUBSCRIPTION_NAME && text_in(descriptor, text)->VSBufSize > 0)
            charv_write_text(text_in(descriptor, text), call->theirs, terms->texts[text]);
}

static MQLONG remember(struct call *call, const struct mqi_subscribed *answer)
{
    struct conversation *conversation = call->conversation;
    MQHOBJ subscription = answer->handle, queue = answer->queue.handle;
    struct opened *opened =
        opened_add(&conversation->opened, &(struct mqi_opened){.handle = subscription}, 0);
    MQLONG queue_options = MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE;
    if (opened != NULL && keepsake_add_subscription(conversation, answer) == MQRC_NONE &&
        (queue == MQHO_NONE ||
         opened_add(&conversation->opened, &answer->queue, queue_options) != NULL)) {
        *call->subscription = subscription;
        *call->queue = queue == MQHO_NONE ? *call->queue : queue;
        return MQRC_NONE;
    }
    if (opened != NULL)
        opened_remove(opened);
    object_close(conversation, subscription, MQCO_NONE);
    if (queue != MQHO_NONE)
        object_close(conversation, queue, MQCO_NONE);
    return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
}

static MQLONG subscribe(struct call *call)
{
    struct reader reply;
    MQLONG reason = ask(call, &reply);
    if (reason != MQRC_NONE)
        return reason;
    struct mqi_subscribed answer;
    mqi_decode_subscribed(&reply, &answer);
    if ((reason = line_check_reply(&call->conversation->line, &reply, reason)) != MQRC_NONE)
        return reason;
    MQSD *descriptor = &call->descriptor;
    if ((descriptor->Options & (MQSO_RESUME | MQSO_ALTER)) == MQSO_RESUME)
        tell_terms(call, &answer.terms);
    memcpy(descriptor->SubCorrelId, answer.terms.correlation_id, sizeof descriptor->SubCorrelId);
    charv_write_text(&descriptor->ResObjectString, call->theirs, answer.pattern);
    structure_write(&mqsd_structure, descriptor, call->theirs);
    return remember(call, &answer);
}

MQLONG verb_subscribe(MQHCONN connection, void *theirs, MQHOBJ *queue, MQHOBJ *subscription)
{
    if (queue == NULL || subscription == NULL)
        return refuse(MQRC_HOBJ_ERROR, "the pointer to Hobj or to Hsub is NULL");
    *subscription = MQHO_UNUSABLE_HOBJ;
    struct call call = {.theirs = theirs, .queue = queue, .subscription = subscription};
    MQLONG reason = conversation_enter(connection, &call.conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = structure_read(&mqsd_structure, theirs, &call.descriptor);
    if (reason == MQRC_NONE)
        reason = subscribe(&call);
    conversation_leave(call.conversation);
    return reason;
}

static MQLONG request_retained(struct line *line, MQHOBJ subscription, void *theirs)
{
    MQSRO options = {MQSRO_DEFAULT};
    MQLONG reason = theirs == NULL ? MQRC_NONE : structure_read(&mqsro_structure, theirs, &options);
    if (reason != MQRC_NONE)
        return reason;
    struct writer *frame = &line_begin(line, MQI_RETAINED)->own;
    write_signed(frame, subscription);
    write_signed(frame, options.Options);
    struct reader reply;
    reason = line_call(line, &reply);
    options.NumPubs = reason == MQRC_NONE ? (MQLONG)read_number_up_to(&reply, INT32_MAX) : 0;
    if (theirs != NULL)
        structure_write(&mqsro_structure, &options, theirs);
    return reason == MQRC_NONE ? line_check_reply(line, &reply, reason) : reason;
}

MQLONG verb_request_retained(MQHCONN connection, MQHOBJ subscription, MQLONG action, void *options)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = action == MQSR_ACTION_PUBLICATION
                 ? request_retained(&conversation->line, subscription, options)
                 : refuse(MQRC_OPTIONS_ERROR, "the only Action is MQSR_ACTION_PUBLICATION");
    conversation_leave(conversation);
    return reason;
}
