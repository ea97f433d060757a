/* The methods of the classes exchange and queue. */
#include "amqp/channel.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/exchange/routing/topology.h"

/* NULL once the channel has failed. */
static json_t *read_arguments(struct amqp_channel *channel, const struct method *method)
{
    json_t *arguments = arguments_from_dictionary(method->table);
    if (arguments == NULL)
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                          "an argument may not be bytes, a decimal, or text that is not UTF-8");
    return arguments;
}

void serve_exchange_declare(struct amqp_channel *channel, const struct method *method)
{
    struct exchange_spec spec = {exchange_type_named(method->type), method->durable,
                                 method->auto_delete, method->internal, NULL};
    char name[SHORT_STRING_BYTES];
    if (spec.type == EXCHANGE_TYPE_COUNT && !method->passive) {
        amqp_fail_connection(channel->connection, REPLY_COMMAND_INVALID,
                             "unknown exchange type '%.*s'", SPAN_FORMAT(method->type));
        return;
    }
    json_t *arguments = read_arguments(channel, method);
    if (arguments != NULL && amqp_read_name(channel, method->exchange, name) &&
        amqp_succeeds(channel, topology_declare(channel->connection->session, name,
                                                method->passive ? NULL : &spec, arguments)))
        amqp_answer(channel, method, &(struct method){.id = METHOD_EXCHANGE_DECLARE_OK});
    json_decref(arguments);
}

void serve_exchange_delete(struct amqp_channel *channel, const struct method *method)
{
    char name[SHORT_STRING_BYTES];
    if (amqp_read_name(channel, method->exchange, name) &&
        amqp_succeeds(channel,
                      topology_delete(channel->connection->session, name, method->if_unused)))
        amqp_answer(channel, method, &(struct method){.id = METHOD_EXCHANGE_DELETE_OK});
}

/* With neither a queue nor a key, both are the queue that was last declared. */
static bool read_key(struct amqp_channel *channel, const struct method *method, bool is_to_exchange,
                     char key[SHORT_STRING_BYTES])
{
    bool is_implied = !is_to_exchange && method->queue.length + method->routing_key.length == 0;
    if (long_name_is_valid(method->routing_key))
        return amqp_read_name(
            channel, is_implied ? span_of_text(channel->last_queue) : method->routing_key, key);
    amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                      "a binding's key must be UTF-8, with no control character");
    return false;
}

/* Each one's answer follows it in the table of methods. */
void serve_binding(struct amqp_channel *channel, const struct method *method)
{
    bool is_to_exchange =
        method->id == METHOD_EXCHANGE_BIND || method->id == METHOD_EXCHANGE_UNBIND;
    bool binds = method->id == METHOD_EXCHANGE_BIND || method->id == METHOD_QUEUE_BIND;
    char source[SHORT_STRING_BYTES], destination[SHORT_STRING_BYTES], key[SHORT_STRING_BYTES];
    struct binding_spec spec = {source, destination, is_to_exchange, key, NULL};
    json_t *arguments = read_arguments(channel, method);
    if (arguments != NULL && amqp_read_name(channel, method->exchange, source) &&
        (is_to_exchange ? amqp_read_name(channel, method->destination, destination)
                        : amqp_read_queue(channel, method->queue, destination)) &&
        read_key(channel, method, is_to_exchange, key) &&
        amqp_succeeds(channel, (binds ? topology_bind : topology_unbind)(
                                   channel->connection->session, spec, arguments)))
        amqp_answer(channel, method, &(struct method){.id = method->id + 1});
    json_decref(arguments);
}

/* Clients declare the direct reply queue to learn whether the server has it. */
void serve_queue_declare(struct amqp_channel *channel, const struct method *method)
{
    char name[SHORT_STRING_BYTES];
    struct queue_counts counts = {.consumers = 1};
    struct declaration declaration = {.name = name,
                                      .is_passive = method->passive,
                                      .is_durable = method->durable,
                                      .is_exclusive = method->exclusive,
                                      .is_auto_delete = method->auto_delete};
    if (!(method->passive ? amqp_read_queue : amqp_read_name)(channel, method->queue, name))
        return;
    declaration.is_server_named = name[0] == '\0';
    if (declaration.is_server_named)
        declaration_make_name(SERVER_NAMED_PREFIX, name);
    json_t *arguments = read_arguments(channel, method);
    declaration.arguments = arguments;
    if (arguments != NULL && (text_equal(name, DIRECT_REPLY_QUEUE) ||
                              amqp_succeeds(channel, declaration_apply(channel->connection->session,
                                                                       &declaration, &counts)))) {
        TEXT_COPY(channel->last_queue, name);
        amqp_answer(channel, method,
                    &(struct method){METHOD_QUEUE_DECLARE_OK, .queue = span_of_text(name),
                                     .message_count = counts.messages,
                                     .consumer_count = counts.consumers});
    }
    json_decref(arguments);
}

void serve_queue_purge(struct amqp_channel *channel, const struct method *method)
{
    char name[SHORT_STRING_BYTES];
    if (!amqp_read_queue(channel, method->queue, name) ||
        !amqp_succeeds(channel,
                       declaration_purge(channel->connection->session, name, &channel->purge)))
        return;
    if (channel->purge.left > 0) {
        amqp_hold_for(channel->connection, HOLD_FRAME_AGAIN, 0);
        return;
    }
    amqp_answer(channel, method,
                &(struct method){METHOD_QUEUE_PURGE_OK, .message_count = channel->purge.removed});
    channel->purge = (struct purge){0};
}

void serve_queue_delete(struct amqp_channel *channel, const struct method *method)
{
    char name[SHORT_STRING_BYTES];
    size_t messages = 0;
    if (amqp_read_queue(channel, method->queue, name) &&
        amqp_succeeds(channel, declaration_delete(channel->connection->session, name,
                                                  method->if_unused, method->if_empty, &messages)))
        amqp_answer(channel, method,
                    &(struct method){METHOD_QUEUE_DELETE_OK, .message_count = messages});
}
