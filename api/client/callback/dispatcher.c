#include "api/client/callback/dispatcher.h"

#include "api/client/background.h"
#include "api/client/callback/round.h"
#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/structure.h"
#include "api/client/verbs.h"
#include "message/reason.h"

#include <sys/eventfd.h>

/* Tells one consumer of the change, as its callback may alter the list; false once all know. */
static bool mark_one(struct conversation *conversation, bool is_started)
{
    LIST_EACH (consumer, &conversation->consumers.all, struct consumer, node) {
        if (consumer->is_started != is_started) {
            consumer_mark_started(conversation, consumer, is_started);
            return true;
        }
    }
    return false;
}

/* The bell is cleared before `callers` is read, so a caller either is seen or rings afterwards. */
static bool should_make_way(struct consumers *consumers)
{
    eventfd_t rings;
    if (consumers->was_rung) {
        consumers->was_rung = false;
        eventfd_read(consumers->bell, &rings);
    }
    return consumers->state == CONSUMPTION_SUSPENDED || consumers->callers > 0;
}

/* A thread of our own waits for consumers to come back; the program's own thread returns to it. */
static MQLONG dispatch(struct conversation *conversation, bool is_own_thread)
{
    struct consumers *consumers = &conversation->consumers;
    struct round round = {0};
    MQLONG reason = MQRC_NONE;
    consumers_notify(conversation, &consumers->event_handler,
                     consumers_context(MQCBCT_START_CALL, MQHO_NONE, MQRC_NONE, MQCS_NONE));
    while (reason == MQRC_NONE && consumers->state != CONSUMPTION_STOPPED) {
        if (!is_own_thread && consumers->state == CONSUMPTION_SUSPENDED)
            reason = AS_WARNING(MQRC_CONNECTION_SUSPENDED);
        else if (should_make_way(consumers))
            conversation_wait(conversation, -1);
        else if (!mark_one(conversation, true))
            reason = round_play(conversation, &round);
        if (reason == MQRC_NO_CALLBACKS_ACTIVE && is_own_thread) {
            reason = MQRC_NONE;
            conversation_wait(conversation, -1);
        }
    }
    round_free(&round);
    consumers->state = CONSUMPTION_STOPPED;
    while (mark_one(conversation, false))
        continue;
    consumers_notify(conversation, &consumers->event_handler,
                     consumers_context(MQCBCT_STOP_CALL, MQHO_NONE, MQRC_NONE, MQCS_STOPPED));
    consumers->has_dispatcher = false;
    if (reason_code(reason) == MQRC_CONNECTION_SUSPENDED)
        return refuse(reason, "MQOP_SUSPEND has ended the wait; start again to go on");
    return reason == MQRC_NO_CALLBACKS_ACTIVE
               ? refuse(reason, "no consumer is left that is not suspended")
               : reason;
}

static void *run_dispatcher(void *conversation)
{
    conversation_enter_retained(conversation);
    dispatch(conversation, true);
    conversation_leave(conversation);
    return NULL;
}

static MQLONG start_thread(struct conversation *conversation)
{
    pthread_t thread;
    MQLONG reason = background_start(&thread, run_dispatcher, conversation);
    if (reason == MQRC_NONE) {
        conversation_retain(conversation); /* It cannot enter before we have left. */
        pthread_detach(thread);
    }
    return reason;
}

static MQLONG start(struct conversation *conversation, const MQCTLO *options, bool in_this_thread)
{
    struct consumers *consumers = &conversation->consumers;
    if (conversation->callbacks > 0)
        return refuse(MQRC_ENVIRONMENT_ERROR, "a callback cannot start the delivery of callbacks");
    if (consumers->state == CONSUMPTION_STOPPED)
        dispatcher_stop(conversation);
    if (consumers->has_dispatcher)
        return refuse(MQRC_HCONN_ASYNC_ACTIVE, "callbacks have already been started");
    if (consumers->all.count == 0 && consumers->event_handler.CallbackFunction == NULL)
        return refuse(MQRC_NO_CALLBACKS_ACTIVE, "no callback is registered");
    if (consumers->bell < 0)
        consumers->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (consumers->bell < 0)
        return refuse(MQRC_RESOURCE_PROBLEM, "the program has no file descriptor to spare");
    MQLONG reason = in_this_thread ? MQRC_NONE : start_thread(conversation);
    if (reason != MQRC_NONE)
        return reason;
    consumers->connection_area = options->ConnectionArea;
    consumers->has_dispatcher = true;
    consumers->state = CONSUMING;
    return in_this_thread ? dispatch(conversation, false) : MQRC_NONE;
}

/* It counts as a caller, or a delivery that another thread starts meanwhile would keep it out. */
void dispatcher_stop(struct conversation *conversation)
{
    struct consumers *consumers = &conversation->consumers;
    consumers->state = CONSUMPTION_STOPPED;
    consumers->callers++;
    while (consumers->has_dispatcher && conversation->callbacks == 0) {
        consumers->state = CONSUMPTION_STOPPED;
        pthread_cond_broadcast(&consumers->changed);
        conversation_wait(conversation, -1);
    }
    consumers->callers--;
}

MQLONG dispatcher_check_quiescing(struct conversation *conversation, bool asked)
{
    struct probe probe = {0};
    MQLONG reason = asked ? line_probe(&conversation->line, &probe) : MQRC_NONE;
    return probe.is_quiescing
               ? refuse(MQRC_Q_MGR_QUIESCING, "%s is stopping", conversation->qmgr_name)
               : reason;
}

static MQLONG control(struct conversation *conversation, MQLONG operation,
                      const void *their_options)
{
    struct consumers *consumers = &conversation->consumers;
    MQCTLO options;
    MQLONG reason = structure_read(&mqctlo_structure, their_options, &options);
    if (reason != MQRC_NONE)
        return reason;
    if (options.Options & ~(MQCTLO_THREAD_AFFINITY | MQCTLO_FAIL_IF_QUIESCING))
        return refuse(MQRC_OPTIONS_ERROR, "the MQCTLO has an unknown option");
    if (operation == MQOP_START || operation == MQOP_START_WAIT) {
        reason =
            dispatcher_check_quiescing(conversation, options.Options & MQCTLO_FAIL_IF_QUIESCING);
        return reason == MQRC_NONE ? start(conversation, &options, operation == MQOP_START_WAIT)
                                   : reason;
    }
    if (operation == MQOP_STOP)
        dispatcher_stop(conversation);
    else if (operation != MQOP_SUSPEND && operation != MQOP_RESUME)
        return refuse(MQRC_OPERATION_ERROR, "%d is no operation of MQCTL", operation);
    else if (consumers->state == CONSUMPTION_STOPPED)
        return refuse(MQRC_OPERATION_NOT_ALLOWED, "callbacks have not been started");
    else
        consumers->state = operation == MQOP_SUSPEND ? CONSUMPTION_SUSPENDED : CONSUMING;
    return MQRC_NONE;
}

MQLONG verb_control(MQHCONN connection, MQLONG operation, void *options)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_interrupt(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = control(conversation, operation, options);
    conversation_leave(conversation);
    return reason;
}
