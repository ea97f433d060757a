#include "qmgr/exchange/routing/junction.h"

#include "base/clock.h"
#include "message/amqp/mapping.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/put/put.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/routing/matcher.h"
#include "qmgr/topic/topics.h"

#include <string.h>

/* Makes a key of a topic string, or the other way round. `room` must be as long. */
static struct span swap(struct span text, uint8_t *room)
{
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = text.bytes[i];
        room[i] = byte == '.' || byte == '/' ? '.' + '/' - byte : byte;
    }
    return span_of(room, text.length);
}

MQLONG junction_check_binding(struct client *client, const char *key)
{
    uint8_t room[SHORT_STRING_LENGTH];
    struct span stem = swap(matcher_stem(key), room);
    MQLONG reason = authority_check_topic(client, &client->principal, stem, RIGHT_SUB);
    const struct object *topic = topic_nearest(client->qmgr, stem);
    if (reason == MQRC_NONE &&
        topic_inherited(client->qmgr, topic, ATTR_SUB).number == MQTA_SUB_INHIBITED)
        return client_refuse(client, REFUSED_PRECONDITION, "topic %s has or inherits SUB(DISABLED)",
                             topic->name);
    return reason;
}

/* Gives NULL for a key that no topic string can be made of, which the nearest topic governs. */
static MQLONG open_topic(struct session *session, struct span key, struct handle **out)
{
    struct client *client = session->client;
    *out = map_get(&session->topic_handles, key);
    if (*out != NULL)
        return MQRC_NONE;
    uint8_t room[SHORT_STRING_LENGTH];
    struct open_request request = {.object_type = MQOT_TOPIC,
                                   .name = "",
                                   .qmgr_name = "",
                                   .options = MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT,
                                   .topic = swap(key, room)};
    if (key.length == 0 || memchr(key.bytes, '\0', key.length) != NULL)
        return authority_check_topic(client, &client->principal, request.topic, RIGHT_PUB);
    MQLONG reason = handle_open(client, &request, out);
    if (reason == MQRC_NONE)
        map_add(&session->topic_handles, key, *out);
    return reason;
}

MQLONG junction_check_itinerary(struct session *session)
{
    const struct itinerary *itinerary = &session->itinerary;
    MQLONG reason = MQRC_NONE;
    struct handle *handle;
    for (size_t i = 0; itinerary->passes_tree && reason == MQRC_NONE && i < itinerary->keys.count;
         i++)
        reason = open_topic(session, itinerary->keys.items[i], &handle);
    return reason;
}

/* Only by its routing key: another would make a second publication, and show a BCC. */
MQLONG junction_publish(struct session *session, const struct message *message, bool *is_heard)
{
    struct handle *handle = NULL;
    MQLONG reason = junction_check_itinerary(session);
    if (reason == MQRC_NONE && session->itinerary.passes_tree)
        reason = open_topic(session, session->itinerary.keys.items[0], &handle);
    if (reason != MQRC_NONE || handle == NULL)
        return reason;
    struct message *copy = message_copy(message);
    if (copy == NULL)
        return client_refuse(session->client, MQRC_STORAGE_NOT_AVAILABLE,
                             "the queue manager is out of memory");
    copy->descriptor.Expiry = message_expiry_left(message, clock_wall_ms());
    reason =
        put_message(handle, MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT | MQPMO_WARN_IF_NO_SUBS_MATCHED,
                    MQHO_NONE, copy);
    message_release(copy);
    *is_heard = reason == MQRC_NONE;
    return reason == MQRC_NO_SUBS_MATCHED ? MQRC_NONE : reason;
}

bool junction_blocks(const struct qmgr *qmgr, struct span key, const struct binding *binding)
{
    uint8_t room[MQ_TOPIC_STR_LENGTH];
    return matcher_stem(binding->spec.key).length <
           topic_blocked_length(qmgr, topic_nearest(qmgr, swap(key, room)));
}

bool junction_is_in_use(const struct qmgr *qmgr)
{
    return qmgr->broker != NULL && qmgr->broker->exchanges->tree->bindings.count > 0;
}

static bool passes_headers_exchange(const struct itinerary *itinerary)
{
    for (size_t i = 0; i < itinerary->exchanges.count; i++)
        if (itinerary->exchanges.items[i]->spec.type == EXCHANGE_HEADERS)
            return true;
    return false;
}

/* At a whole character. */
static struct span cut_to_fit(struct span key)
{
    size_t length = QM_MIN(key.length, SHORT_STRING_LENGTH);
    while (length > 0 && length < key.length && (key.bytes[length] & 0xc0) == 0x80)
        length--;
    return span_of(key.bytes, length);
}

/* Its headers have to be made up, so that is left until an exchange turns out to want them. */
bool junction_route(struct qmgr *qmgr, const char *topic, struct message *message,
                    struct itinerary *out)
{
    uint8_t room[MQ_TOPIC_STR_LENGTH];
    struct span key = swap(span_of_text(topic), room);
    struct heading heading;
    heading_decode(message->heading.span, &heading);
    heading.exchange = span_of_text(TOPIC_TREE_EXCHANGE);
    heading.routing_key = cut_to_fit(key);
    if (!mapping_attach(message, &heading))
        return false;
    route_find_from_tree(qmgr, key, span_of(NULL, 0), out);
    if (!passes_headers_exchange(out))
        return true;
    struct rendition rendition;
    bool is_rendered =
        mapping_export(message, &(struct whereabouts){"", qmgr->name, ""}, &rendition);
    if (is_rendered)
        route_find_from_tree(qmgr, key, rendition.heading.values[BASIC_HEADERS], out);
    rendition_free(&rendition);
    return is_rendered;
}
