/* MQMHBUF and MQBUFMH: between a message handle and an MQRFH2 in the program's buffer. */
#include "api/client/cause.h"
#include "api/client/property/arguments.h"
#include "api/client/property/handles.h"
#include "api/client/verbs.h"
#include "message/property/naming.h"
#include "message/property/rfh2.h"

#include <string.h>

static const struct structure mqmhbo_structure =
    STRUCTURE(MQMHBO, MQRC_MHBO_ERROR, MQMHBO_LENGTH_1);
static const struct structure mqbmho_structure =
    STRUCTURE(MQBMHO, MQRC_BMHO_ERROR, MQBMHO_LENGTH_1);

struct exchange {
    const struct message_arguments *message;
    MQMD descriptor;
    struct writer pattern, properties, front;
};

static MQLONG read_message(struct exchange *exchange)
{
    const struct message_arguments *message = exchange->message;
    MQLONG reason = structure_read(&mqmd_structure, message->descriptor, &exchange->descriptor);
    return reason != MQRC_NONE ? reason : arguments_check_buffer(message->buffer, message->length);
}

static void free_exchange(struct exchange *exchange)
{
    writer_free(&exchange->pattern);
    writer_free(&exchange->properties);
    writer_free(&exchange->front);
}

static MQLONG build_header(const struct holder *holder, struct exchange *exchange)
{
    for (size_t i = 0; i < holder->count; i++)
        if (naming_matches(writer_span(&exchange->pattern), holder->properties[i]->name))
            property_write(&exchange->properties, holder->properties[i]);
    struct span body = {0};
    rfh2_present(&exchange->descriptor, &body, &exchange->front,
                 writer_span(&exchange->properties));
    exchange->front.failed |= exchange->properties.failed;
    return arguments_check_memory(&exchange->front);
}

static MQLONG fill_buffer(struct holder *holder, struct exchange *exchange, const void *name,
                          MQLONG *data_length)
{
    const struct message_arguments *message = exchange->message;
    if (data_length == NULL)
        return refuse(MQRC_DATA_LENGTH_ERROR, "the pointer to DataLength is NULL");
    MQMHBO options;
    MQLONG reason = arguments_read_options(&mqmhbo_structure, message->options, &options,
                                           MQMHBO_PROPERTIES_IN_MQRFH2 | MQMHBO_DELETE_PROPERTIES);
    if (reason == MQRC_NONE)
        reason = arguments_read_name(name, true, &exchange->pattern);
    if (reason == MQRC_NONE)
        reason = read_message(exchange);
    if (reason == MQRC_NONE)
        reason = build_header(holder, exchange);
    if (reason != MQRC_NONE)
        return reason;
    *data_length = (MQLONG)exchange->front.length;
    if (exchange->front.length == 0)
        return refuse(MQRC_PROPERTY_NOT_AVAILABLE, "no property matches the name");
    if (*data_length > message->length)
        return refuse(MQRC_PROPERTY_VALUE_TOO_BIG, "the MQRFH2 needs %d bytes", *data_length);
    memcpy(message->buffer, exchange->front.bytes, exchange->front.length);
    structure_write(&mqmd_structure, &exchange->descriptor, message->descriptor);
    if ((options.Options & MQMHBO_DELETE_PROPERTIES) != 0)
        holder_remove_matching(holder, writer_span(&exchange->pattern));
    return MQRC_NONE;
}

MQLONG verb_handle_to_buffer(MQHCONN connection, MQHMSG handle, void *name,
                             const struct message_arguments *message, MQLONG *data_length)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    struct exchange exchange = {.message = message};
    reason = fill_buffer(holder, &exchange, name, data_length);
    handles_leave(holder);
    free_exchange(&exchange);
    return reason;
}

static MQLONG fill_handle(struct holder *holder, struct exchange *exchange, MQLONG *data_length)
{
    const struct message_arguments *message = exchange->message;
    if (data_length == NULL)
        return refuse(MQRC_DATA_LENGTH_ERROR, "the pointer to DataLength is NULL");
    MQBMHO options;
    MQLONG reason = arguments_read_options(&mqbmho_structure, message->options, &options,
                                           MQBMHO_DELETE_PROPERTIES);
    if (reason == MQRC_NONE)
        reason = read_message(exchange);
    if (reason != MQRC_NONE)
        return reason;
    struct span body = span_of(message->buffer, (size_t)message->length);
    struct writer *front = &exchange->front;
    struct fault fault;
    MQMD stripped = exchange->descriptor;
    reason = rfh2_absorb(&stripped, &body, front, &exchange->properties, &fault);
    if (reason != MQRC_NONE)
        return refuse(reason, "%s", fault.text);
    bool strips = options.Options == MQBMHO_DELETE_PROPERTIES && body.bytes != message->buffer;
    reason = holder_receive(holder, strips ? &stripped : &exchange->descriptor,
                            writer_span(&exchange->properties));
    *data_length = message->length;
    if (reason != MQRC_NONE || !strips)
        return reason;
    memmove((uint8_t *)message->buffer + front->length, body.bytes, body.length);
    if (front->length > 0)
        memcpy(message->buffer, front->bytes, front->length);
    *data_length = (MQLONG)(front->length + body.length);
    structure_write(&mqmd_structure, &stripped, message->descriptor);
    return MQRC_NONE;
}

MQLONG verb_buffer_to_handle(MQHCONN connection, MQHMSG handle,
                             const struct message_arguments *message, MQLONG *data_length)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    struct exchange exchange = {.message = message};
    reason = fill_handle(holder, &exchange, data_length);
    handles_leave(holder);
    free_exchange(&exchange);
    return reason;
}
