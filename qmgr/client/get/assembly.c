#include "qmgr/client/get/assembly.h"

#include "message/reason.h"
#include "qmgr/client/put/report.h"

#include <stdlib.h>
#include <string.h>

/* Headers decide how a message is presented, and so how long it is, however short the buffer. */
#define LEAST_KEPT_BYTES (64 * KIB)

struct assembly {
    const struct get_request *request;
    ARRAY(const struct member *) segments;
    bool has_gap;
    MQLONG difference; /* Why the segments stop short of the last; or MQRC_NONE. */
    size_t length, kept_length;

    struct holdings parts; /* One for each segment that it has come to. */
    size_t passed_bytes;
};

/* Segments can be joined only as far as they share a character set and an encoding. */
static MQLONG difference_between(const struct member *first, const struct member *next)
{
    if (next->ccsid != first->ccsid)
        return MQRC_INCONSISTENT_CCSIDS;
    return next->encoding == first->encoding ? MQRC_NONE : MQRC_INCONSISTENT_ENCODINGS;
}

struct assembly *assembly_new(const struct census *census, const struct get_request *request)
{
    struct assembly *assembly = NEW(struct assembly);
    assembly->request = request;
    const struct member *first = census_segment(census, 0), *next = first;
    for (size_t offset = 0; next != NULL; next = census_segment(census, offset)) {
        assembly->difference = difference_between(first, next);
        if (assembly->difference != MQRC_NONE)
            break;
        *ARRAY_ADD(&assembly->segments) = next;
        assembly->length += next->body_bytes;
        if ((next->flags & SEGMENT_FLAGS) != MQMF_SEGMENT)
            break;
        offset += QM_MAX(next->length, 1);
    }
    assembly->has_gap = next == NULL;
    assembly->kept_length =
        QM_MIN(assembly->length, QM_MAX(request->buffer_bytes, LEAST_KEPT_BYTES));
    return assembly;
}

void assembly_free(struct assembly *assembly)
{
    if (assembly == NULL)
        return;
    for (size_t i = 0; i < assembly->parts.count; i++)
        message_release(assembly->parts.items[i].message);
    free(assembly->parts.items);
    free(assembly->segments.items);
    free(assembly);
}

/* A segment beyond the buffer is read only for the report that it asks for. */
static enum search_result gather_next(struct assembly *assembly, struct queue *queue)
{
    const struct member *segment = assembly->segments.items[assembly->parts.count];
    bool is_kept = assembly->passed_bytes <= assembly->kept_length;
    bool is_confirmed = segment->asks_for_cod && !(assembly->request->options & BROWSE_OPTIONS) &&
                        (assembly->request->options & MQGMO_ACCEPT_TRUNCATED_MSG);
    struct holding found = {0};
    if (is_kept || is_confirmed) {
        enum search_result result =
            search_advance(&(struct search){.only = segment->cursor}, queue, &found);
        if (result != SEARCH_FOUND)
            return result;
        found.message = is_kept ? message_retain(found.message) : report_excerpt(found.message);
    }
    *ARRAY_ADD(&assembly->parts) = found;
    assembly->passed_bytes += segment->body_bytes;
    return SEARCH_FOUND;
}

enum search_result assembly_advance(struct assembly *assembly, struct queue *queue)
{
    enum search_result result = assembly->has_gap ? SEARCH_EXHAUSTED : SEARCH_FOUND;
    while (result == SEARCH_FOUND && assembly->parts.count < assembly->segments.count)
        result = gather_next(assembly, queue);
    /* Others may have had the core since the first was gathered. */
    for (size_t i = 0; result == SEARCH_FOUND && i < assembly->parts.count; i++) {
        struct cursor at = assembly->segments.items[i]->cursor;
        struct place *place = &assembly->parts.items[i].place;
        if (!queue_find(queue, at.priority, at.number, place) ||
            bitmap_has(&place->run->hidden, place->slot))
            result = SEARCH_EXHAUSTED;
    }
    return result;
}

/* NULL for want of memory. */
static struct message *join(const struct assembly *assembly)
{
    const struct holding *parts = assembly->parts.items;
    struct blob *body = blob_new(assembly->kept_length);
    struct message *whole = body == NULL ? NULL : message_copy(parts[0].message);
    if (whole == NULL) {
        blob_release(body);
        return NULL;
    }
    blob_release(whole->body.blob);
    whole->body = (struct slice){body, span_of(body->bytes, body->length)};
    for (size_t i = 0, filled = 0; filled < body->length; i++) {
        struct span part = parts[i].message->body.span;
        size_t length = QM_MIN(part.length, body->length - filled);
        if (length > 0)
            memcpy(body->bytes + filled, part.bytes, length);
        filled += length;
    }
    whole->descriptor.MsgFlags |= assembly->segments.items[assembly->segments.count - 1]->flags &
                                  (MQMF_LAST_MSG_IN_GROUP | MQMF_LAST_SEGMENT);
    whole->descriptor.OriginalLength = (MQLONG)QM_MIN(assembly->length, (size_t)INT32_MAX);
    return whole;
}

MQLONG assembly_deliver(struct assembly *assembly, struct handle *handle, struct delivery *out)
{
    size_t count = assembly->parts.count;
    struct offer offer = {assembly->parts.items, count,
                          count == 1 ? message_retain(assembly->parts.items[0].message)
                                     : join(assembly),
                          assembly->length};
    if (offer.whole == NULL)
        return client_refuse(handle->client, MQRC_STORAGE_NOT_AVAILABLE,
                             "the queue manager is out of memory");
    MQLONG reason = deliver(handle, assembly->request, &offer, out);
    message_release(offer.whole);
    if (reason != MQRC_NONE || assembly->difference == MQRC_NONE)
        return reason;
    return client_refuse(handle->client, AS_WARNING(assembly->difference),
                         "only the first %zu segments are alike; get the rest one by one", count);
}
