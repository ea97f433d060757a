/* Consumers: each takes messages for as long as its prefetch limit and its connection allow. */
#include "amqp/channel.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/exchange/queue/consumer.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CONSUMERS = 16384 };

struct amqp_consumer {
    struct queue_consumer member;
    struct amqp_channel *channel; /* NULL once it has ended, and only its deliveries remain. */
    struct get get;
    struct task pump;
    bool needs_acks, takes_replies;
    size_t prefetch, prefetched;
    struct span tag;
};

static void on_pump(struct task *task);

static void wake(struct amqp_consumer *consumer)
{
    struct duct *duct = &consumer->channel->connection->duct;
    loop_defer(duct->qmgr->loop, &consumer->pump, on_pump);
    duct_expect_more(duct);
}

static void wake_all(struct amqp_channel *channel)
{
    struct map_cursor cursor = {0};
    for (struct amqp_consumer *consumer;
         (consumer = map_next(&channel->consumers, &cursor)) != NULL;)
        wake(consumer);
}

static void end_consumer(struct amqp_consumer *consumer)
{
    struct amqp_channel *channel = consumer->channel;
    get_cancel(&consumer->get);
    loop_cancel_deferred(&consumer->pump);
    handle_free(consumer->member.handle);
    consumer_leave(&consumer->member);
    if (consumer->takes_replies)
        channel->reply_queue[0] = '\0';
    map_remove(&channel->consumers, consumer->tag);
    channel->connection->consumer_count--;
    free((void *)consumer->tag.bytes);
    consumer->channel = NULL;
    if (consumer->prefetched == 0)
        free(consumer);
}

void consuming_stop(struct amqp_channel *channel)
{
    struct map_cursor cursor = {0};
    for (struct amqp_consumer *consumer;
         (consumer = map_next(&channel->consumers, &cursor)) != NULL;)
        end_consumer(consumer);
    map_free(&channel->consumers);
}

static size_t prefetch_of(const struct amqp_channel *channel)
{
    return channel->channel_prefetch == 0 ? channel->connection->amqp->most_prefetch
                                          : channel->channel_prefetch;
}

void consuming_note_settled(struct amqp_channel *channel, struct amqp_consumer *consumer)
{
    if (channel->prefetched-- == prefetch_of(channel))
        wake_all(channel);
    bool was_at_limit = consumer->prefetched-- == consumer->prefetch;
    if (consumer->channel == NULL && consumer->prefetched == 0)
        free(consumer);
    else if (consumer->channel != NULL && was_at_limit)
        wake(consumer);
}

static bool is_within_prefetch(const struct amqp_consumer *consumer)
{
    return (consumer->prefetch == 0 || consumer->prefetched < consumer->prefetch) &&
           consumer->channel->prefetched < prefetch_of(consumer->channel);
}

/* If not, whatever stands in the way will wake it. */
static bool has_turn(struct amqp_consumer *consumer)
{
    struct amqp_channel *channel = consumer->channel;
    bool is_ready =
        amqp_channel_is_open(channel) && (!consumer->needs_acks || is_within_prefetch(consumer));
    if (is_ready && duct_is_full(&channel->connection->duct)) {
        is_ready = false;
        loop_cancel_deferred(&consumer->pump);
        consumer->pump.run = on_pump;
        list_append(&channel->connection->stalled, &consumer->pump.node);
    }
    return consumer_has_turn(&consumer->member, is_ready);
}

static void cancel(struct amqp_consumer *consumer)
{
    struct amqp_connection *connection = consumer->channel->connection;
    if (connection->abilities.cancel)
        amqp_channel_send(consumer->channel, &(struct method){METHOD_BASIC_CANCEL, .no_wait = true,
                                                              .consumer_tag = consumer->tag});
    end_consumer(consumer);
}

/* Returns false, having failed the channel, if the get did. A deletion brings a cancel instead. */
static bool deliver_found(struct amqp_consumer *consumer)
{
    struct amqp_channel *channel = consumer->channel;
    if (consumer->get.reason == MQRC_Q_DELETED || !amqp_succeeds(channel, consumer->get.reason))
        return false;
    consumer->prefetched += consumer->needs_acks;
    channel->prefetched += consumer->needs_acks;
    delivering_send(channel, &consumer->get,
                    &(struct method){METHOD_BASIC_DELIVER, .consumer_tag = consumer->tag},
                    consumer->needs_acks, consumer);
    delivery_free(&consumer->get.delivery);
    return true;
}

/* Its turn may have passed while it waited. The message is then left for another. */
static void on_found(struct get *get)
{
    struct amqp_consumer *consumer = QM_OWNER(get, struct amqp_consumer, get);
    if (get->reason == MQRC_NONE && !has_turn(consumer))
        delivery_free(&get->delivery);
    else if (deliver_found(consumer))
        wake(consumer);
    amqp_end_batch(consumer->channel->connection);
}

/* Where a queue has several consumers, each goes to the back of the line after every message. */
static void on_pump(struct task *task)
{
    struct amqp_consumer *consumer = QM_OWNER(task, struct amqp_consumer, pump);
    struct handle *handle = consumer->member.handle;
    while (has_turn(consumer) && !get_is_parked(&consumer->get) &&
           lease_seek(&consumer->get, handle, true, on_found) && deliver_found(consumer)) {
        if (handle->queue->input_handles > 1) {
            wake(consumer);
            break;
        }
    }
    amqp_end_batch(consumer->channel->connection);
}

static void on_woken(struct queue_consumer *member)
{
    wake(QM_OWNER(member, struct amqp_consumer, member));
}

static void on_cancelled(struct queue_consumer *member)
{
    cancel(QM_OWNER(member, struct amqp_consumer, member));
}

void serve_qos(struct amqp_channel *channel, const struct method *method)
{
    if (method->prefetch_size != 0)
        amqp_fail_connection(channel->connection, REPLY_NOT_IMPLEMENTED, "prefetch_size!=0 (%u)",
                             (unsigned)method->prefetch_size);
    else if (method->global || channel->connection->abilities.qos_is_for_channel)
        channel->channel_prefetch = method->prefetch_count;
    else
        channel->consumer_prefetch = method->prefetch_count;
    amqp_channel_send(channel, &(struct method){.id = METHOD_BASIC_QOS_OK});
    wake_all(channel);
}

static bool read_priority(struct amqp_channel *channel, struct span arguments, int64_t *priority)
{
    struct reader in = reader_of(arguments);
    struct span name;
    for (struct datum datum; dictionary_next(&in, &name, &datum);) {
        bool is_priority = span_says(name, "x-priority") && datum_family(datum) == FAMILY_INTEGER;
        bool is_harmless = name.length < 2 || memcmp(name.bytes, "x-", 2) != 0 ||
                           span_says(name, "x-cancel-on-ha-failover");
        if (is_priority)
            *priority = datum_integer(datum);
        else if (!is_harmless)
            amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                              "invalid arg '%.*s': a consumer may have only a whole x-priority",
                              SPAN_FORMAT(name));
    }
    return amqp_channel_is_open(channel);
}

/* Direct replies come through a queue that lasts as long as their consumer. */
static bool make_reply_queue(struct amqp_channel *channel, const struct method *method, char *name)
{
    if (!method->no_ack || channel->reply_queue[0] != '\0') {
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED, "reply consumer %s",
                          method->no_ack ? "already set" : "cannot acknowledge");
        return false;
    }
    declaration_make_name(DIRECT_REPLY_QUEUE ".", name);
    TEXT_COPY(channel->reply_queue, name);
    struct declaration declaration = {
        .name = name, .is_exclusive = true, .is_auto_delete = true, .is_server_named = true};
    return amqp_succeeds(channel, declaration_apply(channel->connection->session, &declaration,
                                                    &(struct queue_counts){0}));
}

static void add_consumer(struct amqp_channel *channel, const struct method *method,
                         struct amqp_consumer *consumer)
{
    char made_up[NAME_BYTES];
    struct span tag = method->consumer_tag;
    if (tag.length == 0) {
        declaration_make_name("amq.ctag-", made_up);
        tag = span_of_text(made_up);
    }
    consumer->channel = channel;
    consumer->tag = span_of(memory_copy(tag.bytes, tag.length), tag.length);
    consumer->needs_acks = !method->no_ack;
    consumer->prefetch = channel->consumer_prefetch;
    map_add(&channel->consumers, tag, consumer);
    channel->connection->consumer_count++;
    amqp_answer(channel, method, &(struct method){METHOD_BASIC_CONSUME_OK, .consumer_tag = tag});
    wake(consumer);
}

static bool may_consume(struct amqp_channel *channel, const struct method *method)
{
    struct amqp_connection *connection = channel->connection;
    if (map_get(&channel->consumers, method->consumer_tag) != NULL)
        amqp_fail_connection(connection, REPLY_NOT_ALLOWED, "attempt to reuse consumer tag '%.*s'",
                             SPAN_FORMAT(method->consumer_tag));
    else if (method->no_local)
        amqp_fail_connection(connection, REPLY_NOT_IMPLEMENTED, "no_local=true");
    else if (connection->consumer_count == MAX_CONSUMERS)
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED, "a connection may have %d consumers",
                          MAX_CONSUMERS);
    return amqp_channel_is_open(channel);
}

void serve_consume(struct amqp_channel *channel, const struct method *method)
{
    char queue[SHORT_STRING_BYTES];
    if (!may_consume(channel, method))
        return;
    struct amqp_consumer *consumer = NEW(struct amqp_consumer);
    consumer->member = (struct queue_consumer){
        .is_exclusive = method->exclusive, .woken = on_woken, .cancelled = on_cancelled};
    consumer->takes_replies = span_says(method->queue, DIRECT_REPLY_QUEUE);
    if (read_priority(channel, method->table, &consumer->member.priority) &&
        (consumer->takes_replies ? make_reply_queue(channel, method, queue)
                                 : amqp_read_queue(channel, method->queue, queue)) &&
        amqp_succeeds(channel,
                      consumer_join(&consumer->member, channel->connection->session, queue)))
        add_consumer(channel, method, consumer);
    else
        free(consumer);
}

void serve_cancel_consumer(struct amqp_channel *channel, const struct method *method)
{
    struct amqp_consumer *consumer = map_get(&channel->consumers, method->consumer_tag);
    if (consumer != NULL)
        end_consumer(consumer);
    amqp_answer(channel, method,
                &(struct method){METHOD_BASIC_CANCEL_OK, .consumer_tag = method->consumer_tag});
}
