#include "api/client/callback/round.h"

#include "api/client/conversation.h"
#include "base/clock.h"
#include "message/reason.h"

#include <stdlib.h>

enum { INHIBITED_RETRY_MS = 500 };

/* The earliest moment at which an inhibited consumer should try again; 0 if there is none. */
static int64_t next_retry_ms(const struct consumers *consumers, int64_t now_ms)
{
    int64_t earliest_ms = 0;
    LIST_EACH (consumer, &consumers->all, struct consumer, node)
        if (!consumer->is_suspended && consumer->retry_at_ms > now_ms &&
            (earliest_ms == 0 || consumer->retry_at_ms < earliest_ms))
            earliest_ms = consumer->retry_at_ms;
    return earliest_ms;
}

/* An inhibited consumer does not wait, so that it soon hears that it is enabled. */
static struct fetch fetch_for(const struct consumer *consumer, int64_t now_ms, int64_t retry_ms)
{
    struct fetch fetch = consumer->fetch;
    int64_t until_ms =
        consumer->idle_at_ms == 0 || (retry_ms != 0 && retry_ms < consumer->idle_at_ms)
            ? retry_ms
            : consumer->idle_at_ms;
    fetch.options.Options |= MQGMO_WAIT;
    fetch.options.WaitInterval =
        until_ms == 0 ? MQWI_UNLIMITED : (MQLONG)QM_MAX(until_ms - now_ms, 0);
    if (consumer->retry_at_ms != 0)
        fetch.options.WaitInterval = 0;
    if (fetch.options.Options & MQGMO_BROWSE_FIRST)
        fetch.options.Options &= ~MQGMO_BROWSE_NEXT;
    return fetch;
}

static size_t gather(const struct consumers *consumers, struct round *round, int64_t now_ms,
                     int64_t retry_ms)
{
    if (round->capacity < consumers->all.count) {
        struct fetch *fetches = reallocarray(round->fetches, consumers->all.count, sizeof *fetches);
        round->fetches = fetches == NULL ? round->fetches : fetches;
        round->capacity = fetches == NULL ? round->capacity : consumers->all.count;
    }
    size_t count = 0;
    LIST_EACH (consumer, &consumers->all, struct consumer, node)
        if (count < round->capacity && !consumer->is_suspended && consumer->retry_at_ms <= now_ms)
            round->fetches[count++] = fetch_for(consumer, now_ms, retry_ms);
    return count;
}

static void tell(struct conversation *conversation, const struct consumer *consumer, MQLONG reason,
                 MQLONG state)
{
    consumers_notify(conversation, &consumer->callback,
                     consumers_context(MQCBCT_EVENT_CALL, consumer->fetch.handle, reason, state));
}

/* The data is copied, because the callback may make calls that would overwrite it. */
static void give_message(struct conversation *conversation, struct consumer *consumer,
                         struct round *round, const struct fetched *fetched, MQLONG reason)
{
    struct fetch *fetch = &round->fetches[fetched->which];
    MQLONG *options = &consumer->fetch.options.Options;
    bool is_left = reason == MQRC_TRUNCATED_MSG_FAILED;
    bool browses = *options & (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT);
    fetch->options.Options = *options;
    fetch->options.WaitInterval = consumer->fetch.options.WaitInterval;
    if (!is_left && (*options & MQGMO_BROWSE_NEXT))
        *options &= ~MQGMO_BROWSE_FIRST;
    consumer->is_suspended = is_left;
    consumer->retry_at_ms = 0;
    round->body.length = 0;
    write_bytes(&round->body, fetched->data.bytes, fetched->data.length);
    void *buffer =
        round->body.failed ? (void *)fetched->data.bytes : (void *)writer_text(&round->body);
    MQCBC context =
        consumers_context(is_left || browses ? MQCBCT_MSG_NOT_REMOVED : MQCBCT_MSG_REMOVED,
                          fetch->handle, reason, is_left ? MQCS_SUSPENDED_USER_ACTION : MQCS_NONE);
    context.DataLength = fetched->data_length;
    context.BufferLength = (MQLONG)fetched->data.length;
    consumers_call(conversation, &consumer->callback, context, fetch, buffer);
    if (round->body.failed || round->body.capacity > MIB)
        writer_free(&round->body);
    consumer = consumers_find(&conversation->consumers, fetch->handle);
    if (consumer != NULL)
        consumer_restart_wait(consumer);
}

/* With a WaitInterval of 0 it hears once that the queue is empty, and not again until it has had a
 * message. */
static void give_no_message(struct conversation *conversation, struct consumer *consumer)
{
    bool was_inhibited = consumer->retry_at_ms != 0;
    consumer->retry_at_ms = 0;
    if (!was_inhibited && (consumer->idle_at_ms == 0 || clock_steady_ms() < consumer->idle_at_ms))
        return;
    consumer_restart_wait(consumer);
    if (!was_inhibited && consumer->fetch.options.WaitInterval == 0)
        consumer->idle_at_ms = 0;
    tell(conversation, consumer,
         was_inhibited ? AS_WARNING(MQRC_GET_ENABLED) : MQRC_NO_MSG_AVAILABLE, MQCS_NONE);
}

static void give_rejection(struct conversation *conversation, struct consumer *consumer,
                           MQLONG reason)
{
    MQLONG *options = &consumer->fetch.options.Options;
    if (*options & MQGMO_BROWSE_NEXT)
        *options &= ~MQGMO_BROWSE_FIRST;
    consumer->retry_at_ms = 0;
    tell(conversation, consumer, reason, MQCS_NONE);
}

static void give_failure(struct conversation *conversation, struct consumer *consumer,
                         MQLONG reason)
{
    if (reason == MQRC_GET_INHIBITED) {
        bool is_news = consumer->retry_at_ms == 0;
        consumer->retry_at_ms = clock_steady_ms() + INHIBITED_RETRY_MS;
        if (is_news)
            tell(conversation, consumer, reason, MQCS_SUSPENDED_TEMPORARY);
        return;
    }
    consumer->is_suspended = true;
    tell(conversation, consumer, reason,
         reason == MQRC_SYNCPOINT_LIMIT_REACHED ? MQCS_SUSPENDED_USER_ACTION : MQCS_SUSPENDED);
    if (reason == MQRC_Q_MGR_QUIESCING)
        consumers_notify(conversation, &conversation->consumers.event_handler,
                         consumers_context(MQCBCT_EVENT_CALL, MQHO_NONE, reason, MQCS_NONE));
}

static void tell_all_of_break(struct conversation *conversation, const struct round *round,
                              size_t count, MQLONG reason)
{
    for (size_t i = 0; i < count; i++) {
        const struct consumer *consumer =
            consumers_find(&conversation->consumers, round->fetches[i].handle);
        if (consumer != NULL)
            tell(conversation, consumer, reason, MQCS_STOPPED);
    }
    if (reason == MQRC_CONNECTION_BROKEN) /* It has heard of a failed reconnection already. */
        consumers_notify(conversation, &conversation->consumers.event_handler,
                         consumers_context(MQCBCT_EVENT_CALL, MQHO_NONE, reason, MQCS_STOPPED));
}

MQLONG round_play(struct conversation *conversation, struct round *round)
{
    struct consumers *consumers = &conversation->consumers;
    int64_t now_ms = clock_steady_ms();
    int64_t retry_ms = next_retry_ms(consumers, now_ms);
    size_t count = gather(consumers, round, now_ms, retry_ms);
    if (count == 0 && retry_ms != 0)
        conversation_wait(conversation, retry_ms - now_ms);
    if (count == 0)
        return retry_ms == 0 ? MQRC_NO_CALLBACKS_ACTIVE : MQRC_NONE;

    struct fetched fetched;
    MQLONG reason = fetch_any(conversation, round->fetches, count, consumers->bell, &fetched);
    bool is_broken = reason == MQRC_CONNECTION_BROKEN || reason == MQRC_RECONNECT_FAILED;
    if (is_broken)
        tell_all_of_break(conversation, round, count, reason);
    if (is_broken || reason == MQI_CANCELLED)
        return reason == MQI_CANCELLED ? MQRC_NONE : reason;
    struct consumer *consumer = consumers_find(consumers, round->fetches[fetched.which].handle);
    list_remove(&consumer->node);
    list_append(&consumers->all, &consumer->node);
    if (fetched.has_message)
        give_message(conversation, consumer, round, &fetched, reason);
    else if (fetched.is_passed_over)
        give_rejection(conversation, consumer, reason);
    else if (reason == MQRC_NO_MSG_AVAILABLE)
        give_no_message(conversation, consumer);
    else
        give_failure(conversation, consumer, reason);
    return MQRC_NONE;
}

void round_free(struct round *round)
{
    free(round->fetches);
    writer_free(&round->body);
}
