#include "qmgr/client/get/delivery.h"

#include "base/clock.h"
#include "message/reason.h"
#include "qmgr/client/get/holding.h"
#include "qmgr/client/get/inspection.h"
#include "qmgr/client/get/marks.h"
#include "qmgr/client/put/report.h"
#include "qmgr/exchange/correlation.h"

/* What a reserved message can be taken with. */
#define READ_AHEAD_OPTIONS                                                               \
    (MQGMO_WAIT | MQGMO_SYNCPOINT | MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT | \
     MQGMO_CONVERT | MQGMO_FAIL_IF_QUIESCING | MQGMO_ACCEPT_TRUNCATED_MSG |              \
     MQGMO_PROPERTIES_FORCE_MQRFH2 | MQGMO_NO_PROPERTIES | MQGMO_PROPERTIES_IN_HANDLE |  \
     MQGMO_PROPERTIES_COMPATIBILITY)

size_t delivery_length(const struct delivery *delivery)
{
    return delivery->presented.front.length + delivery->presented.body.length +
           delivery->omitted_bytes;
}

void delivery_free(struct delivery *delivery)
{
    message_release(delivery->message);
    writer_free(&delivery->presented.front);
    delivery->message = NULL;
}

/* Takes over the reference to the message. Returns the length that must fit the buffer. */
static size_t prepare(struct handle *handle, const struct get_request *request, struct place place,
                      struct message *message, struct delivery *out)
{
    out->message = message;
    correlation_note(handle->client, message);
    if (request->is_for_channel)
        return transmission_length(message);
    MQMD descriptor = message->descriptor;
    descriptor.BackoutCount = (MQLONG)place_backout_count(place);
    if (message->expires_at_ms != 0)
        descriptor.Expiry = message_expiry_left(message, clock_wall_ms());
    out->form = request_property_form(handle, request);
    present(message, &descriptor, handle->is_protected ? PROPERTIES_APART : out->form,
            handle->is_protected ? MQMD_VERSION_2 : request->descriptor_version, &out->presented);
    token_of(place, out->token);
    return delivery_length(out);
}

static void reveal(struct client *client, struct place place)
{
    const struct run *run = place.run;
    client_reveal_after(client, run->slots == NULL ? run->commit_index
                                                   : run->slots[place.slot].commit_index);
}

static void remember_context(struct handle *handle, const struct message *message)
{
    if (!(handle->options & MQOO_SAVE_ALL_CONTEXT))
        return;
    message_release(handle->context);
    handle->context =
        message == NULL ? NULL : message_new(&message->descriptor, span_of(NULL, 0), NULL);
}

static bool confirms_delivery(const struct message *message)
{
    return message != NULL && message->route == NULL && (message->descriptor.Report & MQRO_COD);
}

static struct offer offer_of(const struct holding *found)
{
    return (struct offer){found, 1, found->message, found->message->body.span.length};
}

static void remove_parts(struct handle *handle, MQLONG options, const struct offer *offer)
{
    struct client *client = handle->client;
    bool under_syncpoint = request_is_under_syncpoint(options, offer->whole);
    struct unit *unit = under_syncpoint ? client->syncpoint : client->instant;
    for (size_t i = 0; i < offer->count; i++) {
        unit_get(unit, offer->parts[i].place);
        if (confirms_delivery(offer->parts[i].message))
            report_event(client->qmgr, unit, offer->parts[i].message, MQFB_COD);
    }
    grouping_advance_undoably(&handle->getting, client, &offer->whole->descriptor,
                              offer->body_bytes, options & MQGMO_LOGICAL_ORDER, under_syncpoint);
    remember_context(handle, offer->whole);
}

/* What fails in logical order is only a warning for a get that drops it. */
static MQLONG check_order(struct handle *handle, MQLONG options, const MQMD *descriptor,
                          bool under_syncpoint)
{
    const struct grouping *grouping = &handle->getting.now;
    if (options & MQGMO_LOGICAL_ORDER)
        return grouping_check_syncpoint(grouping, handle->client, under_syncpoint);
    MQLONG reason = grouping_is_interrupted_by(grouping, descriptor)
                        ? grouping_check_syncpoint(grouping, handle->client, under_syncpoint)
                        : MQRC_NONE;
    return reason == MQRC_NONE ? grouping_warn_unfinished(grouping, handle->client)
                               : AS_WARNING(reason);
}

static MQLONG take(struct handle *handle, const struct get_request *request,
                   const struct offer *offer)
{
    struct client *client = handle->client;
    bool under_syncpoint = request_is_under_syncpoint(request->options, offer->whole);
    struct unit *unit = NULL;
    MQLONG reason = client_unit(client, under_syncpoint,
                                offer->count * (1 + confirms_delivery(offer->whole)), &unit);
    if (reason == MQRC_NONE)
        reason = check_order(handle, request->options, &offer->whole->descriptor, under_syncpoint);
    if (reason_completion(reason) != MQCC_FAILED) {
        remove_parts(handle, request->options, offer);
        client_end_call(client);
    }
    return reason;
}

static void browse(struct handle *handle, const struct get_request *request, struct cursor at,
                   const struct offer *offer)
{
    MQLONG options = request->options;
    if (!(options & MQGMO_BROWSE_MSG_UNDER_CURSOR)) {
        handle->cursor = at;
        if (request_open_group(handle, request) == NULL)
            handle->anchor = handle->cursor;
        grouping_advance(&handle->browsing, &offer->whole->descriptor, offer->body_bytes,
                         options & MQGMO_LOGICAL_ORDER);
    }
    for (size_t i = 0; i < offer->count; i++) {
        marks_apply(handle, options, offer->parts[i].place);
        if (options & MQGMO_LOCK)
            holdings_add(&handle->locked, offer->parts[i]);
    }
    remember_context(handle, NULL);
}

MQLONG delivery_conclude(struct handle *handle, const struct get_request *request, struct cursor at,
                         const struct offer *offer)
{
    if (!(request->options & BROWSE_OPTIONS))
        return take(handle, request, offer);
    browse(handle, request, at, offer);
    return MQRC_NONE;
}

static MQLONG hand_over(struct handle *handle, const struct get_request *request,
                        const struct offer *offer, struct delivery *out)
{
    struct client *client = handle->client;
    out->omitted_bytes = offer->body_bytes - offer->whole->body.span.length;
    size_t length =
        prepare(handle, request, offer->parts[0].place, message_retain(offer->whole), out);
    if (out->presented.front.failed)
        return client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE,
                             "the queue manager is out of memory");
    bool fits = length <= request->buffer_bytes;
    if (!fits && !(request->options & MQGMO_ACCEPT_TRUNCATED_MSG))
        return client_refuse(client, MQRC_TRUNCATED_MSG_FAILED,
                             "the message has %zu bytes, and was left on the queue", length);
    if (handle->is_protected) {
        inspection_begin(handle, request, offer);
        return MQRC_NONE;
    }
    MQLONG reason = delivery_conclude(handle, request, cursor_at(offer->parts[0].place), offer);
    if (!fits && reason_completion(reason) != MQCC_FAILED)
        return client_refuse(client, MQRC_TRUNCATED_MSG_ACCEPTED, "the message had %zu bytes",
                             length);
    return reason;
}

MQLONG deliver(struct handle *handle, const struct get_request *request, const struct offer *offer,
               struct delivery *out)
{
    if (request->is_for_channel && offer->parts[0].message->route == NULL)
        return client_refuse(handle->client, MQRC_XQH_ERROR,
                             "the next message on %s has no destination",
                             handle->queue->object->name);
    for (size_t i = 0; i < offer->count; i++)
        reveal(handle->client, offer->parts[i].place);
    if (request->is_for_lease) {
        out->message = message_retain(offer->whole);
        out->place = offer->parts[0].place;
        return MQRC_NONE;
    }
    MQLONG reason = hand_over(handle, request, offer, out);
    if (reason_completion(reason) == MQCC_FAILED)
        delivery_free(out);
    return reason;
}

MQLONG deliver_one(struct handle *handle, const struct get_request *request, struct holding found,
                   struct delivery *out)
{
    struct offer offer = offer_of(&found);
    return deliver(handle, request, &offer, out);
}

/* A message is not read ahead if it could expire meanwhile, or its removal must be durable first.
 */
static bool can_wait_in_library(struct handle *handle, MQLONG options,
                                const struct message *message)
{
    struct unit *unit = NULL;
    bool under_syncpoint = request_is_under_syncpoint(options, message);
    return message->expires_at_ms == 0 && !confirms_delivery(message) &&
           (under_syncpoint || !message_is_durable(message)) &&
           client_unit(handle->client, under_syncpoint, holdings_count(&handle->reserved) + 1,
                       &unit) == MQRC_NONE;
}

bool delivery_reserve(struct handle *handle, const struct get_request *request,
                      struct delivery *out)
{
    struct search search;
    struct holding found;
    bool others_wait = handle->queue->general_gets.count > 0;
    if ((request->options & ~READ_AHEAD_OPTIONS) || others_wait || handle->is_protected ||
        request_begin_search(handle, request, &search) != MQRC_NONE ||
        search.match.options != MQMO_NONE ||
        search_advance(&search, handle->queue, &found) != SEARCH_FOUND ||
        !can_wait_in_library(handle, request->options, found.message))
        return false;
    if (prepare(handle, request, found.place, message_retain(found.message), out) >
            request->buffer_bytes ||
        out->presented.front.failed) {
        delivery_free(out);
        return false;
    }
    reveal(handle->client, found.place);
    holdings_add(&handle->reserved, found);
    handle->reserved_options = request->options;
    return true;
}

static bool release_reserved(struct handle *handle, bool takes_under_syncpoint)
{
    struct holding holding;
    if (!holdings_release_first(&handle->reserved, &holding))
        return false;
    struct offer offer = offer_of(&holding);
    if (takes_under_syncpoint ||
        !request_is_under_syncpoint(handle->reserved_options, holding.message))
        remove_parts(handle, handle->reserved_options, &offer);
    client_commit_call(handle->client);
    message_release(holding.message);
    return true;
}

void delivery_take_reserved(struct handle *handle)
{
    release_reserved(handle, true);
}

void delivery_forfeit_reserved(struct handle *handle)
{
    while (release_reserved(handle, false))
        continue;
}
