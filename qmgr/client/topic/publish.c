#include "qmgr/client/topic/publish.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "message/property/property.h"
#include "qmgr/client/put/complete.h"
#include "qmgr/client/put/report.h"
#include "qmgr/client/router.h"
#include "qmgr/client/topic/fan_out.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/routing/junction.h"
#include "qmgr/topic/retained.h"

#include <stdlib.h>

#define PUBLISHING_OPTIONS                                                           \
    (MQPMO_RETAIN | MQPMO_NOT_OWN_SUBS | MQPMO_SCOPE_QMGR | MQPMO_SUPPRESS_REPLYTO | \
     MQPMO_WARN_IF_NO_SUBS_MATCHED)

struct publish_request {
    const char *topic;
    const struct message *message;
    MQLONG options;
};

static MQLONG name_topic(struct handle *draft, const struct object *topic, struct span rest)
{
    struct client *client = draft->client;
    struct fault fault;
    MQLONG reason = topics_check_enabled(client->qmgr, &fault);
    if (reason == MQRC_NONE)
        reason = topic_join(topic, rest, &draft->topic, &fault);
    return reason == MQRC_NONE ? reason : client_refuse(client, reason, "%s", fault.text);
}

MQLONG publish_find_topic(struct handle *draft, const struct open_request *request)
{
    struct client *client = draft->client;
    struct qmgr *qmgr = client->qmgr;
    if (request->options & (OPEN_FOR_INPUT | MQOO_BROWSE | MQOO_INQUIRE | MQOO_SET))
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "a topic is opened only for output; MQSUB receives from one");
    if (!resolve_is_own_name(client, request->qmgr_name))
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_Q_MGR, "this is %s, not %s", qmgr->name,
                             request->qmgr_name);
    if (request->name[0] == '\0' && request->topic.length == 0)
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_NAME,
                             "a topic needs an ObjectName, or an ObjectString and MQOD_VERSION_4");
    struct object *topic = request->name[0] == '\0'
                               ? topic_root(qmgr)
                               : catalog_find(qmgr, FAMILY_TOPIC, request->name);
    if (topic == NULL)
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_NAME, "%s has no topic named %s",
                             qmgr->name, request->name);
    draft->path = (struct path){.objects = {topic}, .count = 1};
    return name_topic(draft, topic, request->topic);
}

MQLONG publish_follow_alias(struct handle *draft)
{
    if (draft->options & (OPEN_FOR_INPUT | MQOO_BROWSE))
        return client_refuse(draft->client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "%s stands for a topic; MQSUB receives from one",
                             path_first(&draft->path)->name);
    return name_topic(draft, path_last(&draft->path), span_of(NULL, 0));
}

static bool is_durable(const struct qmgr *qmgr, struct recipient recipient)
{
    if (recipient.subscription != NULL)
        return subscription_is_durable(recipient.subscription->object);
    const struct object *queue = catalog_find(qmgr, FAMILY_QUEUE, recipient.bound_queue);
    return queue != NULL && !broker_queue_is_transient(queue);
}

static bool is_indispensable(const struct qmgr *qmgr, const struct object *topic,
                             const struct publication *publication, struct recipient recipient)
{
    enum attribute_id id =
        message_is_persistent(publication->message) ? ATTR_PMSGDLV : ATTR_NPMSGDLV;
    MQLONG rule = topic_inherited(qmgr, topic, id).number;
    return rule == MQDLV_ALL || (rule == MQDLV_ALL_DUR && is_durable(qmgr, recipient));
}

/* A copy that its queue refuses is dead-lettered, or else fails the put, or else is dropped. */
static MQLONG serve(struct fan_out *fan_out, const struct object *topic,
                    const struct publication *publication, struct recipient recipient)
{
    struct client *client = fan_out->client;
    MQLONG reason = fan_out_add(fan_out, publication, recipient);
    if (reason == MQRC_NONE)
        return MQRC_NONE;
    struct fault why;
    bool is_bound = recipient.subscription == NULL;
    fault_set(&why, QM_INVALID, "%s %s cannot take it: %s (%d %s)",
              is_bound ? "the bound queue" : "subscription",
              is_bound ? recipient.bound_queue : recipient.subscription->object->name,
              client_cause(client), reason, reason_name(reason));
    if (topic_inherited(client->qmgr, topic, ATTR_TOPIC_USEDLQ).number == MQUSEDLQ_YES &&
        fan_out_add_dead(fan_out, publication, recipient, reason) == MQRC_NONE)
        return MQRC_NONE;
    if (is_indispensable(client->qmgr, topic, publication, recipient))
        return client_refuse(client, MQRC_PUBLICATION_FAILURE, "%s", why.text);
    log_warning(client->qmgr->name, "dropped a publication, as %s", why.text);
    return MQRC_NONE;
}

/* Only what another member of a cluster has sent comes from a partner with that scope. */
static bool is_listening(const struct subscription *subscription, const struct client *client,
                         MQLONG options)
{
    if ((options & MQPMO_SCOPE_QMGR) && client->principal.partner[0] != '\0' &&
        !subscription_hears_cluster(subscription))
        return false;
    return object_number(subscription->object, ATTR_REQONLY) == MQRU_PUBLISH_ALL &&
           !((options & MQPMO_NOT_OWN_SUBS) && subscription->holder == client);
}

static MQLONG serve_bound(struct fan_out *fan_out, const struct publish_request *request,
                          const struct object *topic, struct publication *publication,
                          size_t *matched)
{
    struct client *client = fan_out->client;
    struct itinerary itinerary = {0};
    MQLONG reason = MQRC_NONE;
    if (!junction_route(client->qmgr, request->topic, publication->message, &itinerary))
        reason =
            client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE, "the queue manager is out of memory");
    for (size_t i = 0; reason == MQRC_NONE && i < itinerary.stops.count; i++, ++*matched) {
        const char *queue = (const char *)itinerary.stops.items[i].address.bytes;
        reason = serve(fan_out, topic, publication, (struct recipient){.bound_queue = queue});
    }
    itinerary_free(&itinerary);
    return reason;
}

/* What an AMQP client publishes has been through amq.topic already. */
static MQLONG serve_all(struct fan_out *fan_out, const struct publish_request *request,
                        const struct object *topic, size_t *matched)
{
    struct client *client = fan_out->client;
    struct topic_matches matches = {0};
    subscriptions_match(client->qmgr, span_of_text(request->topic), &matches);
    bool goes_to_exchange = !client->speaks_amqp && junction_is_in_use(client->qmgr);
    if (matches.count == 0 && !goes_to_exchange)
        return MQRC_NONE;
    struct publication publication;
    MQLONG reason = publication_make(client, request->topic, request->message, false, &publication);
    for (size_t i = 0; reason == MQRC_NONE && i < matches.count; i++) {
        if (!is_listening(matches.items[i], client, request->options) ||
            !publication_suits(&publication, matches.items[i]))
            continue;
        ++*matched;
        reason = serve(fan_out, topic, &publication, (struct recipient){matches.items[i], NULL});
    }
    if (reason == MQRC_NONE && goes_to_exchange)
        reason = serve_bound(fan_out, request, topic, &publication, matched);
    message_release(publication.message);
    free(matches.items);
    return reason;
}

static MQLONG publish_in_unit(struct client *client, struct unit *unit,
                              const struct publish_request *request, size_t *matched)
{
    struct qmgr *qmgr = client->qmgr;
    const struct object *topic = topic_nearest(qmgr, span_of_text(request->topic));
    struct fault fault;
    *matched = 0;
    if (topics_check_enabled(qmgr, &fault) != MQRC_NONE)
        return client_refuse(client, MQRC_PUBSUB_INHIBITED, "%s", fault.text);
    if (topic_inherited(qmgr, topic, ATTR_PUB).number == MQTA_PUB_INHIBITED)
        return client_refuse(client, MQRC_PUT_INHIBITED, "topic %s has or inherits PUB(DISABLED)",
                             topic->name);
    struct fan_out fan_out = {.client = client};
    MQLONG reason = serve_all(&fan_out, request, topic, matched);
    if (reason == MQRC_NONE && qmgr->router != NULL && !(request->options & MQPMO_SCOPE_QMGR))
        reason = qmgr->router->broadcast(qmgr->router, &fan_out, request->topic, request->message,
                                         matched);
    if (reason == MQRC_NONE)
        reason = fan_out_check_space(&fan_out);
    if (reason == MQRC_NONE && (request->options & MQPMO_RETAIN) &&
        (reason = retained_set(qmgr, unit, request->topic, request->message, &fault)) != MQRC_NONE)
        client_keep_cause(client, "%s", fault.text);
    fan_out_finish(&fan_out, reason == MQRC_NONE ? unit : NULL);
    return reason;
}

static MQLONG inherited(const struct handle *handle, enum attribute_id id)
{
    const struct qmgr *qmgr = handle->client->qmgr;
    return topic_inherited(qmgr, topic_nearest(qmgr, span_of_text(handle->topic)), id).number;
}

static bool is_through_alias(const struct handle *handle)
{
    return handle->path.count > 1;
}

bool publish_is_asynchronous(const struct handle *handle)
{
    return !is_through_alias(handle) &&
           inherited(handle, ATTR_TOPIC_DEFPRESP) == MQPRT_ASYNC_RESPONSE;
}

/* An alias has defaults of its own. */
static void take_defaults(const struct handle *handle, MQMD *descriptor)
{
    MQLONG cap = inherited(handle, ATTR_TOPIC_CAPEXPRY);
    if (cap != MQCEX_NOLIMIT && (descriptor->Expiry == MQEI_UNLIMITED || descriptor->Expiry > cap))
        descriptor->Expiry = cap;
    if (is_through_alias(handle))
        return;
    if (descriptor->Priority == MQPRI_PRIORITY_AS_TOPIC_DEF)
        descriptor->Priority = inherited(handle, ATTR_TOPIC_DEFPRTY);
    if (descriptor->Persistence == MQPER_PERSISTENCE_AS_TOPIC_DEF)
        descriptor->Persistence = inherited(handle, ATTR_TOPIC_DEFPSIST);
}

static MQLONG check_message(struct handle *handle, MQLONG options, const struct message *message)
{
    struct client *client = handle->client;
    const struct object *inhibitor = path_inhibitor(&handle->path, ATTR_PUT);
    const struct object *limits = catalog_qmgr(client->qmgr);
    if (inhibitor != NULL)
        return client_refuse(client, MQRC_PUT_INHIBITED, "%s has PUT(DISABLED)", inhibitor->name);
    if ((options & MQPMO_LOGICAL_ORDER) ||
        (message->descriptor.MsgFlags & (GROUP_FLAGS | SEGMENT_FLAGS)))
        return client_refuse(client, MQRC_MSG_NOT_ALLOWED_IN_GROUP,
                             "a publication is neither part of a group nor a segment");
    if ((options & MQPMO_SUPPRESS_REPLYTO) && (message->descriptor.MsgType == MQMT_REQUEST ||
                                               (message->descriptor.Report & REPORTS_ASKED)))
        return client_refuse(client, MQRC_MISSING_REPLY_TO_Q,
                             "ReplyToQ is suppressed, though an answer is asked for");
    if (message->body.span.length > (size_t)object_number(limits, ATTR_QMGR_MAXMSGL))
        return client_refuse(client, MQRC_MSG_TOO_BIG_FOR_Q_MGR,
                             "%zu bytes is more than the queue manager's MAXMSGL(%d)",
                             message->body.span.length, object_number(limits, ATTR_QMGR_MAXMSGL));
    if (message->properties.span.length >
        QM_MIN((size_t)object_number(limits, ATTR_MAXPROPL), PROPERTIES_MAX_BYTES))
        return client_refuse(client, MQRC_PROPERTIES_TOO_BIG,
                             "%zu bytes of properties is more than MAXPROPL allows",
                             message->properties.span.length);
    if (!properties_are_valid(message->properties.span))
        return client_refuse(client, MQRC_PROPERTY_TYPE_ERROR, "the properties are malformed");
    return MQRC_NONE;
}

/* A unit of work with room for one message takes all the copies, however many there are. */
static MQLONG publish_complete(struct handle *handle, MQLONG options, struct message *message)
{
    struct client *client = handle->client;
    if (options & MQPMO_SUPPRESS_REPLYTO) {
        TEXT_TO_FIELD(message->descriptor.ReplyToQ, "");
        TEXT_TO_FIELD(message->descriptor.ReplyToQMgr, "");
    }
    struct publish_request request = {handle->topic, message, options};
    struct unit *unit = NULL;
    size_t matched = 0;
    MQLONG reason = client_unit(client, options & MQPMO_SYNCPOINT, 1, &unit);
    if (reason == MQRC_NONE)
        reason = publish_in_unit(client, unit, &request, &matched);
    if (reason != MQRC_NONE)
        return reason;
    client_end_call(client);
    handle->publication_count++;
    handle->last_publication_ms = clock_wall_ms();
    if (matched == 0 && (options & MQPMO_WARN_IF_NO_SUBS_MATCHED))
        return client_refuse(client, MQRC_NO_SUBS_MATCHED, "no subscription matches");
    return MQRC_NONE;
}

MQLONG publish_message(struct handle *handle, MQLONG options, MQHOBJ context,
                       struct message *message)
{
    MQLONG reason = check_message(handle, options, message);
    if (reason != MQRC_NONE || !message_set_route(message, NULL))
        return reason;
    take_defaults(handle, &message->descriptor);
    MQLONG warning = complete_message(handle, options & ~PUBLISHING_OPTIONS, context, message);
    if (reason_completion(warning) == MQCC_FAILED)
        return warning;
    reason = publish_complete(handle, options, message);
    return reason == MQRC_NONE ? warning : reason;
}
