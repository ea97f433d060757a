/* MQPUT and MQPUT1. */
#include "api/client/cause.h"
#include "api/client/structure.h"
#include "api/client/transfer/distribution.h"
#include "api/client/verbs/object.h"
#include "message/reason.h"

#include <string.h>

#define RESPONSE_OPTIONS (MQPMO_SYNC_RESPONSE | MQPMO_ASYNC_RESPONSE)

/* A message of a group always waits, as the program needs to hear its place in it. So does
 * one that a reconnection could lose with no commit to say so. */
static MQLONG send_one(struct conversation *conversation, struct outgoing *outgoing,
                       const struct opened *opened, const struct mqi_open *open,
                       struct mqi_names *resolved)
{
    MQPMO *options = &outgoing->options;
    MQLONG asked = options->Options;
    if (options->RecsPresent != 0)
        return refuse(MQRC_RECS_PRESENT_ERROR,
                      "the MQPMO has records, and this is no distribution list");
    if ((asked & RESPONSE_OPTIONS) == RESPONSE_OPTIONS)
        return refuse(MQRC_OPTIONS_ERROR, "the put options contradict each other");
    if ((options->PubLevel < 1 || options->PubLevel > 9) &&
        (opened == NULL ? open->object_type == MQOT_TOPIC : opened->facts.is_topic))
        return refuse(MQRC_PMO_ERROR, "PubLevel must be from 1 to 9, as every SubLevel is 1");
    if (!(asked & RESPONSE_OPTIONS) && opened != NULL && opened->facts.puts_asynchronously)
        options->Options |= MQPMO_ASYNC_RESPONSE;
    if (outgoing->descriptor.MsgFlags != MQMF_NONE ||
        (conversation->reconnection != NULL && !(asked & MQPMO_SYNCPOINT)))
        options->Options &= ~MQPMO_ASYNC_RESPONSE;
    MQLONG reason = outgoing_send(
        conversation, outgoing, opened == NULL ? MQHO_NONE : opened->facts.handle, open, resolved);
    options->Options = asked;
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    memcpy(options->ResolvedQName, resolved->queue, sizeof resolved->queue);
    memcpy(options->ResolvedQMgrName, resolved->qmgr, sizeof resolved->qmgr);
    options->KnownDestCount =
        memcmp(resolved->qmgr, conversation->terms.qmgr, sizeof resolved->qmgr) == 0;
    options->UnknownDestCount = !options->KnownDestCount;
    options->InvalidDestCount = 0;
    outgoing_write_back(conversation, outgoing);
    return reason;
}

static MQLONG put(struct conversation *conversation, MQHOBJ handle, struct outgoing *outgoing)
{
    struct opened *opened = NULL;
    MQLONG reason = opened_find(&conversation->opened, handle, &opened);
    if (reason != MQRC_NONE)
        return reason;
    if (opened->destinations != NULL)
        return distribution_put(conversation, opened, outgoing);
    struct mqi_names resolved = opened->facts.resolved;
    return send_one(conversation, outgoing, opened, NULL, &resolved);
}

static MQLONG put1(struct conversation *conversation, void *theirs, struct outgoing *outgoing)
{
    MQOD object;
    MQLONG reason = structure_read(&mqod_structure, theirs, &object);
    if (reason != MQRC_NONE)
        return reason;
    if (outgoing->options.Options & MQPMO_LOGICAL_ORDER)
        return refuse(MQRC_OPTIONS_ERROR, "MQPUT1 keeps no handle to follow a logical order with");
    if (object.RecsPresent != 0)
        return distribution_put1(conversation, &object, theirs, outgoing);
    struct mqi_open open = object_request(&object, 0);
    struct mqi_names resolved;
    memset(&resolved, ' ', sizeof resolved);
    struct writer topic = {0};
    outgoing->topic = span_of(NULL, 0);
    reason = object_read_topic(&object, theirs, &topic, &open);
    if (reason == MQRC_NONE)
        reason = send_one(conversation, outgoing, NULL, &open, &resolved);
    writer_free(&topic);
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    object.KnownDestCount = outgoing->options.KnownDestCount;
    object.UnknownDestCount = outgoing->options.UnknownDestCount;
    object.InvalidDestCount = 0;
    object_write_descriptor(&object, &resolved, outgoing->topic, theirs);
    return reason;
}

/* With `is_put1` it goes to the object, and otherwise to the handle. */
static MQLONG call(MQHCONN connection, bool is_put1, MQHOBJ handle, void *object,
                   const struct message_arguments *message)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    struct outgoing outgoing;
    reason = outgoing_read(conversation, message, &outgoing);
    if (reason == MQRC_NONE)
        reason =
            is_put1 ? put1(conversation, object, &outgoing) : put(conversation, handle, &outgoing);
    outgoing_free(&outgoing);
    conversation_leave(conversation);
    return reason;
}

MQLONG verb_put(MQHCONN connection, MQHOBJ handle, const struct message_arguments *message)
{
    return call(connection, false, handle, NULL, message);
}

MQLONG verb_put1(MQHCONN connection, void *object, const struct message_arguments *message)
{
    return call(connection, true, MQHO_NONE, object, message);
}
