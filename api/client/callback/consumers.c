#include "api/client/callback/consumers.h"

#include "api/client/callback/dispatcher.h"
#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/opened.h"
#include "api/client/structure.h"
#include "api/client/verbs.h"
#include "base/clock.h"
#include "message/reason.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KNOWN_OPTIONS                                                                       \
    (MQCBDO_START_CALL | MQCBDO_STOP_CALL | MQCBDO_REGISTER_CALL | MQCBDO_DEREGISTER_CALL | \
     MQCBDO_FAIL_IF_QUIESCING | MQCBDO_EVENT_CALL | MQCBDO_MC_EVENT_CALL)

void consumers_free(struct consumers *consumers)
{
    for (struct consumer *consumer;
         (consumer = LIST_POP(&consumers->all, struct consumer, node)) != NULL;)
        free(consumer);
    if (consumers->bell >= 0)
        close(consumers->bell);
    pthread_cond_destroy(&consumers->changed);
}

struct consumer *consumers_find(struct consumers *consumers, MQHOBJ handle)
{
    LIST_EACH (consumer, &consumers->all, struct consumer, node)
        if (consumer->fetch.handle == handle)
            return consumer;
    return NULL;
}

MQCBC consumers_context(MQLONG call_type, MQHOBJ handle, MQLONG reason, MQLONG state)
{
    MQCBC context = {.Version = MQCBC_VERSION_2,
                     .CallType = call_type,
                     .Hobj = handle,
                     .CompCode = reason_completion(reason),
                     .Reason = reason_code(reason),
                     .State = state};
    memcpy(context.StrucId, MQCBC_STRUC_ID, sizeof context.StrucId);
    return context;
}

/* What the callback leaves in its two areas is what it finds there next time. */
MQCBC consumers_call(struct conversation *conversation, const MQCBD *callback, MQCBC context,
                     struct fetch *fetch, void *buffer)
{
    struct consumers *consumers = &conversation->consumers;
    MQCBD called = *callback;
    MQCB_FUNCTION *function;
    memcpy(&function, &called.CallbackFunction, sizeof function);
    MQHOBJ handle = context.Hobj;
    context.CallbackArea = called.CallbackArea;
    context.ConnectionArea = consumers->connection_area;
    conversation->callbacks++;
    function(conversation->handle, fetch == NULL ? NULL : &fetch->descriptor,
             fetch == NULL ? NULL : &fetch->options, buffer, &context);
    conversation->callbacks--;
    struct consumer *consumer = consumers_find(consumers, handle);
    MQCBD *registered = consumer == NULL ? &consumers->event_handler : &consumer->callback;
    if ((consumer != NULL || handle == MQHO_NONE) &&
        registered->CallbackArea == called.CallbackArea)
        registered->CallbackArea = context.CallbackArea;
    consumers->connection_area = context.ConnectionArea;
    return context;
}

void consumers_notify(struct conversation *conversation, const MQCBD *callback, MQCBC context)
{
    static const MQLONG asking_options[] = {
        [MQCBCT_START_CALL] = MQCBDO_START_CALL,
        [MQCBCT_STOP_CALL] = MQCBDO_STOP_CALL,
        [MQCBCT_REGISTER_CALL] = MQCBDO_REGISTER_CALL,
        [MQCBCT_DEREGISTER_CALL] = MQCBDO_DEREGISTER_CALL,
    };
    if (callback->CallbackFunction != NULL &&
        (context.CallType == MQCBCT_EVENT_CALL ||
         (callback->Options & asking_options[context.CallType])))
        consumers_call(conversation, callback, context, NULL, NULL);
}

void consumer_restart_wait(struct consumer *consumer)
{
    const MQGMO *options = &consumer->fetch.options;
    bool has_limit = (options->Options & MQGMO_WAIT) && options->WaitInterval != MQWI_UNLIMITED;
    consumer->idle_at_ms = has_limit ? clock_steady_ms() + options->WaitInterval : 0;
}

void consumer_mark_started(struct conversation *conversation, struct consumer *consumer,
                           bool is_started)
{
    if (consumer->is_started == is_started)
        return;
    consumer->is_started = is_started;
    consumer_restart_wait(consumer);
    if (!is_started)
        fetch_release(conversation, consumer->fetch.handle);
    consumers_notify(conversation, &consumer->callback,
                     consumers_context(is_started ? MQCBCT_START_CALL : MQCBCT_STOP_CALL,
                                       consumer->fetch.handle, MQRC_NONE,
                                       is_started ? MQCS_NONE : MQCS_STOPPED));
}

void consumers_deregister(struct conversation *conversation, MQHOBJ handle)
{
    struct consumer *consumer = consumers_find(&conversation->consumers, handle);
    if (consumer == NULL)
        return;
    list_remove(&consumer->node);
    consumer_mark_started(conversation, consumer, false);
    consumers_notify(conversation, &consumer->callback,
                     consumers_context(MQCBCT_DEREGISTER_CALL, handle, MQRC_NONE, MQCS_NONE));
    free(consumer);
}

static void deregister_event_handler(struct conversation *conversation)
{
    MQCBD handler = conversation->consumers.event_handler;
    conversation->consumers.event_handler.CallbackFunction = NULL;
    consumers_notify(conversation, &handler,
                     consumers_context(MQCBCT_DEREGISTER_CALL, MQHO_NONE, MQRC_NONE, MQCS_NONE));
}

void consumers_dismiss(struct conversation *conversation)
{
    dispatcher_stop(conversation);
    for (struct consumer *consumer;
         (consumer = LIST_HEAD_OF(&conversation->consumers.all, struct consumer, node)) != NULL;)
        consumers_deregister(conversation, consumer->fetch.handle);
    deregister_event_handler(conversation);
}

static MQLONG check_callback(struct conversation *conversation, const MQCBD *callback)
{
    if (callback->CallbackType != MQCBT_MESSAGE_CONSUMER &&
        callback->CallbackType != MQCBT_EVENT_HANDLER)
        return refuse(MQRC_CALLBACK_TYPE_ERROR, "the MQCBD's CallbackType is unknown");
    if (callback->Options & ~KNOWN_OPTIONS)
        return refuse(MQRC_CBD_OPTIONS_ERROR, "the MQCBD has an unknown option");
    if (callback->CallbackFunction == NULL)
        return refuse(MQRC_CALLBACK_ROUTINE_ERROR,
                      "give the callback as CallbackFunction; ferry loads none by name");
    if (callback->MaxMsgLength < MQCBD_FULL_MSG_LENGTH)
        return refuse(MQRC_MAX_MSG_LENGTH_ERROR, "the MQCBD's MaxMsgLength is negative");
    return dispatcher_check_quiescing(conversation, callback->Options & MQCBDO_FAIL_IF_QUIESCING);
}

/* Registering again replaces the earlier terms, and is no news to the callback. */
static MQLONG register_consumer(struct conversation *conversation, const MQCBD *callback,
                                const struct fetch *fetch, bool is_suspended)
{
    struct opened *opened = NULL;
    MQLONG reason = opened_find(&conversation->opened, fetch->handle, &opened);
    if (reason != MQRC_NONE)
        return reason;
    bool browses = fetch->options.Options & (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT);
    if (!(opened->options &
          (browses ? MQOO_BROWSE : MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE)))
        return refuse(browses ? MQRC_NOT_OPEN_FOR_BROWSE : MQRC_NOT_OPEN_FOR_INPUT,
                      "the handle was not opened for that");
    if ((fetch->options.Options & MQGMO_WAIT) && fetch->options.WaitInterval < MQWI_UNLIMITED)
        return refuse(MQRC_WAIT_INTERVAL_ERROR, "WaitInterval is negative");
    struct consumer *consumer = consumers_find(&conversation->consumers, fetch->handle);
    bool is_new = consumer == NULL;
    if (is_new && (conversation->consumers.all.count >= MQI_MAX_GETS ||
                   (consumer = calloc(1, sizeof *consumer)) == NULL))
        return refuse(MQRC_STORAGE_NOT_AVAILABLE,
                      "there is no room for another consumer; the limit is %d", MQI_MAX_GETS);
    fetch_release(conversation, fetch->handle); /* It was read ahead on other terms. */
    consumer->callback = *callback;
    consumer->fetch = *fetch;
    consumer->fetch.buffer_bytes =
        callback->MaxMsgLength == MQCBD_FULL_MSG_LENGTH ? INT32_MAX : callback->MaxMsgLength;
    consumer->is_suspended = is_suspended;
    consumer_restart_wait(consumer);
    if (is_new) {
        list_append(&conversation->consumers.all, &consumer->node);
        consumers_notify(
            conversation, callback,
            consumers_context(MQCBCT_REGISTER_CALL, fetch->handle, MQRC_NONE, MQCS_NONE));
    }
    return MQRC_NONE;
}

struct callback_arguments {
    MQLONG operation;
    void *callback;
    MQHOBJ handle;
    void *descriptor, *options;
};

static MQLONG register_callback(struct conversation *conversation,
                                const struct callback_arguments *theirs)
{
    MQCBD callback;
    MQLONG reason = structure_read(&mqcbd_structure, theirs->callback, &callback);
    if (reason == MQRC_NONE)
        reason = check_callback(conversation, &callback);
    if (reason != MQRC_NONE)
        return reason;
    if (callback.CallbackType == MQCBT_EVENT_HANDLER) {
        conversation->consumers.event_handler = callback;
        consumers_notify(conversation, &callback,
                         consumers_context(MQCBCT_REGISTER_CALL, MQHO_NONE, MQRC_NONE, MQCS_NONE));
        return MQRC_NONE;
    }
    struct fetch fetch = {.handle = theirs->handle};
    MQMD any = {MQMD_DEFAULT};
    any.Version = MQMD_VERSION_2;
    reason = fetch_read(conversation, theirs->descriptor == NULL ? &any : theirs->descriptor,
                        theirs->options, &fetch);
    return reason == MQRC_NONE ? register_consumer(conversation, &callback, &fetch,
                                                   theirs->operation & MQOP_SUSPEND)
                               : reason;
}

static bool means_event_handler(const struct callback_arguments *theirs)
{
    MQCBD callback;
    return theirs->callback == NULL
               ? theirs->handle == MQHO_NONE
               : structure_read(&mqcbd_structure, theirs->callback, &callback) == MQRC_NONE &&
                     callback.CallbackType == MQCBT_EVENT_HANDLER;
}

static MQLONG operate(struct conversation *conversation, const struct callback_arguments *theirs)
{
    MQLONG operation = theirs->operation;
    if (operation == MQOP_REGISTER || operation == (MQOP_REGISTER | MQOP_SUSPEND) ||
        operation == (MQOP_REGISTER | MQOP_RESUME))
        return register_callback(conversation, theirs);
    if (operation != MQOP_DEREGISTER && operation != MQOP_SUSPEND && operation != MQOP_RESUME)
        return refuse(MQRC_OPERATION_ERROR, "%d is no operation of MQCB", operation);
    if (operation == MQOP_DEREGISTER && means_event_handler(theirs) &&
        conversation->consumers.event_handler.CallbackFunction != NULL) {
        deregister_event_handler(conversation);
        return MQRC_NONE;
    }
    struct consumer *consumer = consumers_find(&conversation->consumers, theirs->handle);
    if (consumer == NULL)
        return refuse(MQRC_CALLBACK_NOT_REGISTERED, "object handle %d has no callback",
                      theirs->handle);
    consumer->is_suspended = operation == MQOP_SUSPEND;
    consumer_restart_wait(consumer);
    if (operation != MQOP_RESUME)
        fetch_release(conversation, theirs->handle);
    if (operation == MQOP_DEREGISTER)
        consumers_deregister(conversation, theirs->handle);
    return MQRC_NONE;
}

MQLONG verb_callback(MQHCONN connection, MQLONG operation, void *callback, MQHOBJ handle,
                     void *descriptor, void *options)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = operate(conversation, &(struct callback_arguments){operation, callback, handle,
                                                                descriptor, options});
    conversation_leave(conversation);
    return reason;
}
