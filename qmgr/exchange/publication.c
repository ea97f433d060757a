#include "qmgr/exchange/publication.h"

#include "base/text.h"
#include "message/amqp/mapping.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/exchange/queue/death.h"
#include "qmgr/exchange/routing/junction.h"
#include "qmgr/exchange/routing/topology.h"

#include <string.h>

static MQLONG out_of_memory(struct client *client)
{
    return client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE, "the queue manager is out of memory");
}

/* The default exchange needs no right of its own, as each queue is asked for one. */
static MQLONG approve_exchange(struct session *session, struct span name, struct exchange **out)
{
    struct client *client = session->client;
    MQLONG reason = topology_find(client, name, out);
    if (reason != MQRC_NONE || name.length == 0)
        return reason;
    if ((*out)->spec.is_internal)
        return client_refuse(client, REFUSED_ACCESS,
                             "cannot publish to internal exchange '%s' in vhost '/'", (*out)->name);
    return session_check_exchange(session, *out);
}

static MQLONG check_properties(struct client *client, const struct heading *heading)
{
    static const char *const key_lists[] = {"CC", "BCC"};
    struct span user = heading->values[BASIC_USER_ID];
    int64_t life_ms;
    if (heading_has(heading, BASIC_USER_ID) && !span_says(user, client->proved_user))
        return client_refuse(client, REFUSED_PRECONDITION,
                             "user_id property set to '%.*s' but authenticated user was '%s'",
                             SPAN_FORMAT(user), client->proved_user);
    if (!heading_time_to_live(heading, &life_ms))
        return client_refuse(client, REFUSED_PRECONDITION, "invalid expiration '%.*s'",
                             SPAN_FORMAT(heading->values[BASIC_EXPIRATION]));
    for (size_t i = 0; heading_has(heading, BASIC_HEADERS) && i < QM_COUNT(key_lists); i++) {
        uint8_t tag = dictionary_find(heading->values[BASIC_HEADERS], key_lists[i]).tag;
        if (tag != 0 && tag != 'A')
            return client_refuse(client, REFUSED_PRECONDITION, "the header %s must be an array",
                                 key_lists[i]);
    }
    return MQRC_NONE;
}

MQLONG publication_check(struct session *session, const struct heading *heading)
{
    struct exchange *exchange = NULL;
    MQLONG reason = approve_exchange(session, heading->exchange, &exchange);
    return reason == MQRC_NONE ? check_properties(session->client, heading) : reason;
}

/* Many clients send no content type, and cannot know that a reply queue is temporary. */
static void suit(const struct handle *handle, struct message *message)
{
    const char *format = object_text(path_first(&handle->path), ATTR_AMQPFMT);
    if (dynamic_is_temporary(handle->queue->object))
        message->descriptor.Persistence = MQPER_NOT_PERSISTENT;
    if (format[0] == '\0')
        return;
    struct heading heading;
    heading_decode(message->heading.span, &heading);
    if (!heading_has(&heading, BASIC_CONTENT_TYPE))
        TEXT_TO_FIELD(message->descriptor.Format, format);
}

static MQLONG put_copy(struct handle *handle, struct message *original, bool is_last,
                       struct outcome_of_publication *out)
{
    struct message *message = is_last ? message_retain(original) : message_copy(original);
    if (message == NULL)
        return out_of_memory(handle->client);
    suit(handle, message);
    MQLONG reason =
        put_message(handle, MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT, MQHO_NONE, message);
    struct warden *warden = handle->queue->warden;
    bool is_rejected = reason == MQRC_Q_FULL && warden != NULL && warden_rejects(warden, message);
    if (is_rejected && warden->terms.overflow == OVERFLOW_REJECT_AND_DEAD_LETTER)
        death_of_newcomer(warden, message);
    int64_t wait_ms = object_take_token(handle->queue->object);
    out->wait_ms = QM_MAX(out->wait_ms, wait_ms);
    out->is_rejected |= is_rejected;
    message_release(message);
    return is_rejected || reason_completion(reason) != MQCC_FAILED ? MQRC_NONE : reason;
}

MQLONG publication_distribute(struct session *session, struct message *message,
                              struct outcome_of_publication *out)
{
    const struct itinerary *itinerary = &session->itinerary;
    MQLONG failure = MQRC_NONE;
    struct fault cause;
    for (size_t i = 0; i < itinerary->stops.count; i++) {
        struct handle *handle = NULL;
        MQLONG reason = session_outlet(session, itinerary->stops.items[i], &handle);
        if (reason == REFUSED_NOT_FOUND)
            continue;
        out->is_routed = true;
        if (reason == MQRC_NONE)
            reason = put_copy(handle, message, i + 1 == itinerary->stops.count, out);
        if (reason != MQRC_NONE && failure == MQRC_NONE) {
            failure = reason;
            TEXT_COPY(cause.text, client_cause(session->client));
        }
    }
    return failure == MQRC_NONE ? MQRC_NONE
                                : client_refuse(session->client, failure, "%s", cause.text);
}

static struct message *import_without_blind_copies(const struct heading *heading, struct span body,
                                                   struct blob *home)
{
    struct span headers = heading->values[BASIC_HEADERS], name;
    if (headers.length == 0 || dictionary_find(headers, "BCC").tag == 0)
        return mapping_import(heading, body, home);
    struct writer others = {0};
    struct reader in = reader_of(headers);
    for (struct datum datum; dictionary_next(&in, &name, &datum);)
        if (!span_says(name, "BCC"))
            dictionary_add(&others, name, datum);
    struct heading discreet = *heading;
    heading_set(&discreet, BASIC_HEADERS, writer_span(&others));
    struct message *message = others.failed ? NULL : mapping_import(&discreet, body, home);
    writer_free(&others);
    return message;
}

static void stamp(const struct client *client, const struct heading *heading, MQMD *descriptor)
{
    struct span given = heading->values[BASIC_APP_ID];
    char application[sizeof client->application] = "";
    if (given.length > 0)
        memcpy(application, given.bytes, QM_MIN(given.length, sizeof application - 1));
    stamp_identity(descriptor, &client->principal);
    stamp_origin(descriptor, MQAT_AMQP, given.length > 0 ? application : client->application);
}

MQLONG publication_send(struct session *session, const struct heading *heading, struct span body,
                        struct blob *home, struct outcome_of_publication *out)
{
    struct client *client = session->client;
    struct exchange *exchange = NULL;
    *out = (struct outcome_of_publication){0};
    MQLONG reason = approve_exchange(session, heading->exchange, &exchange);
    if (reason != MQRC_NONE)
        return reason;
    route_find(client->qmgr, exchange, heading, &session->itinerary);
    struct message *message = import_without_blind_copies(heading, body, home);
    if (message == NULL)
        return out_of_memory(client);
    stamp(client, heading, &message->descriptor);
    reason = junction_publish(session, message, &out->is_routed);
    if (reason == MQRC_NONE)
        reason = publication_distribute(session, message, out);
    message_release(message);
    return reason;
}
