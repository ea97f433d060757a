#include "message/message.h"

#include <stdlib.h>
#include <string.h>

enum { ALLOCATOR_OVERHEAD_BYTES = 64 };
enum {
    HAS_ROUTE = 1,
    HAS_DELIVERER = 2,
    IS_HARDENED = 4,
    HAS_HEADING = 8,
    IS_MOVABLE = 16,
    ALL_FLAGS = 31
};

struct message *message_new(const MQMD *descriptor, struct span body, struct blob *home)
{
    struct message *message = malloc(sizeof *message);
    if (message == NULL)
        return NULL;
    *message = (struct message){.references = 1, .descriptor = *descriptor};
    if (slice_keep(&message->body, body, home))
        return message;
    free(message);
    return NULL;
}

struct message *message_copy(const struct message *original)
{
    struct message *copy = message_new(&original->descriptor, span_of(NULL, 0), NULL);
    if (copy == NULL)
        return NULL;
    copy->expires_at_ms = original->expires_at_ms;
    copy->heading = slice_part(original->heading, 0, original->heading.span.length);
    copy->properties = slice_part(original->properties, 0, original->properties.span.length);
    copy->body = slice_part(original->body, 0, original->body.span.length);
    if (message_set_route(copy, original->route) &&
        message_set_deliverer(copy, original->deliverer))
        return copy;
    message_release(copy);
    return NULL;
}

struct message *message_retain(struct message *message)
{
    atomic_fetch_add_explicit(&message->references, 1, memory_order_relaxed);
    return message;
}

void message_release(struct message *message)
{
    if (message == NULL ||
        atomic_fetch_sub_explicit(&message->references, 1, memory_order_acq_rel) != 1)
        return;
    blob_release(message->heading.blob);
    blob_release(message->properties.blob);
    blob_release(message->body.blob);
    free(message->route);
    free(message->deliverer);
    free(message);
}

bool message_set_route(struct message *message, const struct route *route)
{
    struct route *copy = NULL;
    if (route != NULL) {
        copy = malloc(sizeof *copy);
        if (copy == NULL)
            return false;
        *copy = *route;
    }
    free(message->route);
    message->route = copy;
    return true;
}

bool message_set_deliverer(struct message *message, const char *deliverer)
{
    free(message->deliverer);
    message->deliverer = deliverer == NULL ? NULL : strdup(deliverer);
    return deliverer == NULL || message->deliverer != NULL;
}

void message_encode_head(const struct message *message, struct writer *out)
{
    descriptor_encode(&message->descriptor, out);
    write_u8(out, (message->route != NULL ? HAS_ROUTE : 0) |
                      (message->deliverer != NULL ? HAS_DELIVERER : 0) |
                      (message->is_hardened ? IS_HARDENED : 0) |
                      (message->is_movable ? IS_MOVABLE : 0) |
                      (message->heading.span.length > 0 ? HAS_HEADING : 0));
    if (message->route != NULL) {
        write_text(out, message->route->queue);
        write_text(out, message->route->qmgr);
        write_u8(out, message->hops);
    }
    if (message->deliverer != NULL)
        write_text(out, message->deliverer);
    if (message->heading.span.length > 0)
        write_span(out, message->heading.span);
    write_number(out, (uint64_t)message->expires_at_ms);
    write_span(out, message->properties.span);
    write_number(out, message->body.span.length);
}

void message_encode(const struct message *message, struct writer *out)
{
    message_encode_head(message, out);
    write_bytes(out, message->body.span.bytes, message->body.span.length);
}

struct message *message_decode(struct reader *in, struct blob *home)
{
    MQMD descriptor;
    descriptor_decode(in, &descriptor);
    struct route route;
    uint8_t hops = 0;
    uint64_t flags = read_number_up_to(in, ALL_FLAGS);
    if (flags & HAS_ROUTE) {
        READ_TEXT(in, route.queue);
        READ_TEXT(in, route.qmgr);
        hops = read_u8(in);
    }
    struct span deliverer = flags & HAS_DELIVERER ? read_span(in) : span_of(NULL, 0);
    /* Cut short at a NUL, it would name someone else. */
    in->failed |= deliverer.length > 0 && memchr(deliverer.bytes, 0, deliverer.length) != NULL;
    struct span heading = flags & HAS_HEADING ? read_span(in) : span_of(NULL, 0);
    int64_t expires_at_ms = (int64_t)read_number_up_to(in, INT64_MAX);
    struct span properties = read_span(in);
    struct span body = read_span(in);
    struct message *message = in->failed ? NULL : message_new(&descriptor, body, home);
    if (message == NULL)
        return NULL;
    message->expires_at_ms = expires_at_ms;
    message->hops = hops;
    message->is_hardened = flags & IS_HARDENED;
    message->is_movable = flags & IS_MOVABLE;
    if (deliverer.length > 0)
        message->deliverer = strndup((const char *)deliverer.bytes, deliverer.length);
    if (slice_keep(&message->properties, properties, NULL) &&
        slice_keep(&message->heading, heading, NULL) &&
        message_set_route(message, flags & HAS_ROUTE ? &route : NULL) &&
        (deliverer.length == 0 || message->deliverer != NULL))
        return message;
    message_release(message);
    return NULL;
}

bool message_is_persistent(const struct message *message)
{
    return message->descriptor.Persistence == MQPER_PERSISTENT;
}

bool message_is_durable(const struct message *message)
{
    return message_is_persistent(message) || message->is_hardened;
}

bool message_has_expired(const struct message *message, int64_t now_ms)
{
    return message->expires_at_ms != 0 && message->expires_at_ms <= now_ms;
}

MQLONG message_expiry_left(const struct message *message, int64_t now_ms)
{
    if (message->expires_at_ms == 0)
        return MQEI_UNLIMITED;
    int64_t tenths = QM_MAX((message->expires_at_ms - now_ms + 99) / 100, 1);
    return (MQLONG)QM_MIN(tenths, INT32_MAX);
}

size_t message_footprint(const struct message *message)
{
    return sizeof *message + ALLOCATOR_OVERHEAD_BYTES + message->body.span.length +
           message->heading.span.length + message->properties.span.length +
           (message->route == NULL ? 0 : sizeof(struct route));
}
