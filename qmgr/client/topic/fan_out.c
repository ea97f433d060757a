#include "qmgr/client/topic/fan_out.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "message/property/property.h"
#include "message/property/selector.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/put/complete.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/report.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/client/router.h"
#include "qmgr/state/space.h"
#include "qmgr/topic/retained.h"

#include <stdlib.h>
#include <string.h>

#define USER_DATA_PROPERTY "mqps.Sud"
#define RETAINED_PROPERTY "mqps.Ret"

static MQLONG out_of_memory(struct client *client)
{
    return client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE, "the queue manager is out of memory");
}

static void add_property(struct writer *out, const char *name, MQLONG type, struct span value)
{
    property_write(out, &(struct property){span_of_text(name), type, MQPD_SUPPORT_OPTIONAL,
                                           MQPD_NO_CONTEXT, MQCOPY_DEFAULT, value});
}

/* A publisher does not speak for the queue manager. */
static bool is_passed_on(const struct property *property)
{
    return (property->copy_options & (MQCOPY_PUBLISH | MQCOPY_ALL)) &&
           !span_equal(property->name, span_of_text(TOPIC_PROPERTY)) &&
           !span_equal(property->name, span_of_text(USER_DATA_PROPERTY)) &&
           !span_equal(property->name, span_of_text(RETAINED_PROPERTY));
}

/* Frees the writer. */
static bool replace_properties(struct message *message, struct writer *properties)
{
    blob_release(message->properties.blob);
    bool is_kept =
        slice_keep(&message->properties, writer_span(properties), NULL) && !properties->failed;
    writer_free(properties);
    return is_kept;
}

MQLONG publication_make(struct client *client, const char *topic, const struct message *original,
                        bool is_retained, struct publication *out)
{
    struct qmgr *qmgr = client->qmgr;
    *out = (struct publication){
        .message = message_copy(original),
        .blocked_length = topic_blocked_length(qmgr, topic_nearest(qmgr, span_of_text(topic)))};
    if (out->message == NULL)
        return out_of_memory(client);
    out->message->hops = original->hops;
    struct writer properties = {0};
    struct reader in = reader_of(original->properties.span);
    for (struct property property; property_read(&in, &property);)
        if (is_passed_on(&property))
            property_write(&properties, &property);
    out->publishers_property_bytes = properties.length;
    add_property(&properties, TOPIC_PROPERTY, MQTYPE_STRING, span_of_text(topic));
    if (is_retained) {
        add_property(&properties, RETAINED_PROPERTY, MQTYPE_BOOLEAN, span_of("\1\0\0\0", 4));
        out->message->descriptor.Report &= ~REPORTS_ASKED; /* The publisher is long gone. */
        out->message->descriptor.Expiry = message_expiry_left(original, clock_wall_ms());
    }
    return replace_properties(out->message, &properties) ? MQRC_NONE : out_of_memory(client);
}

static bool owner_may_subscribe(struct subscription *subscription)
{
    struct qmgr *qmgr = subscription->qmgr;
    if (subscription->object->creator == NULL)
        return true;
    if (subscription->judged_generation == qmgr->authority_generation)
        return subscription->owner_may_subscribe;
    struct principal owner = subscription_owner(subscription->object);
    subscription->judged_generation = qmgr->authority_generation;
    subscription->owner_may_subscribe =
        authority_rule_on_topic(qmgr, &owner, subscription->stem, RIGHT_SUB).held & RIGHT_SUB ||
        authority_rule_on_topic(qmgr, &owner, subscription->stem, RIGHT_RESUME).held & RIGHT_RESUME;
    if (!subscription->owner_may_subscribe)
        log_warning(qmgr->name, "subscription %s gets nothing while %s lacks SUB on its topic",
                    subscription->object->name, owner.name);
    return subscription->owner_may_subscribe;
}

bool publication_suits(const struct publication *publication, struct subscription *subscription)
{
    const struct message *message = publication->message;
    return subscription->stem.length >= publication->blocked_length &&
           (subscription->selector == NULL ||
            selector_matches(subscription->selector, &message->descriptor,
                             message->properties.span)) &&
           owner_may_subscribe(subscription);
}

/* All zeros, or nothing, leaves the publisher's. */
static void overwrite_bytes(MQBYTE *field, size_t field_bytes, const char *digits)
{
    if (digits[strspn(digits, "0")] != '\0')
        text_to_bytes(digits, field, field_bytes);
}

static bool fit_properties(struct message *copy, const struct publication *publication,
                           const struct object *subscription)
{
    const char *user_data = object_text(subscription, ATTR_SUBSCRIPTION_USERDATA);
    if (object_number(subscription, ATTR_PSPROP) == MQPSPROP_NONE) {
        copy->properties.span.length = publication->publishers_property_bytes;
        return true;
    }
    if (user_data[0] == '\0')
        return true;
    struct writer properties = {0};
    write_bytes(&properties, copy->properties.span.bytes, copy->properties.span.length);
    add_property(&properties, USER_DATA_PROPERTY, MQTYPE_STRING, span_of_text(user_data));
    return replace_properties(copy, &properties);
}

static void fit_descriptor(MQMD *descriptor, const struct object *subscription)
{
    overwrite_bytes(descriptor->CorrelId, MQ_CORREL_ID_LENGTH,
                    object_text(subscription, ATTR_DESTCORL));
    overwrite_bytes(descriptor->AccountingToken, MQ_ACCOUNTING_TOKEN_LENGTH,
                    object_text(subscription, ATTR_PUBACCT));
    if (object_text(subscription, ATTR_PUBAPPID)[0] != '\0')
        TEXT_TO_FIELD(descriptor->ApplIdentityData, object_text(subscription, ATTR_PUBAPPID));
    if (object_number(subscription, ATTR_PUBPRTY) >= 0)
        descriptor->Priority = object_number(subscription, ATTR_PUBPRTY);
}

/* The subscription may be NULL. Gives NULL for want of memory. */
static struct message *copy_for(struct qmgr *qmgr, const struct publication *publication,
                                const struct subscription *subscription)
{
    struct message *copy = message_copy(publication->message);
    if (copy == NULL ||
        (subscription != NULL && !fit_properties(copy, publication, subscription->object))) {
        message_release(copy);
        return NULL;
    }
    copy->hops = publication->message->hops;
    stamp_new_id(qmgr, copy->descriptor.MsgId);
    if (subscription != NULL)
        fit_descriptor(&copy->descriptor, subscription->object);
    return copy;
}

static struct route destination_of(struct recipient recipient)
{
    struct route destination = {0};
    if (recipient.subscription == NULL) {
        TEXT_COPY(destination.queue, recipient.bound_queue);
        return destination;
    }
    TEXT_COPY(destination.queue, object_text(recipient.subscription->object, ATTR_DEST));
    TEXT_COPY(destination.qmgr, object_text(recipient.subscription->object, ATTR_DESTQMGR));
    return destination;
}

static MQLONG find_queue(struct client *client, const char *qmgr_name, const char *name,
                         struct path *path)
{
    MQLONG reason = resolve_queue(client, qmgr_name, name, path);
    if (reason == MQRC_NONE && path_last(path)->queue == NULL)
        return client_refuse(client, MQRC_Q_TYPE_ERROR, "%s is a model, or stands for a topic",
                             name);
    if (reason == MQRC_NONE && path->hosts != NULL)
        return client->qmgr->router->steer(client, path, STEER_LOOSE);
    return reason;
}

static struct handle handle_for(struct client *client, const struct path *path)
{
    return (struct handle){.client = client, .path = *path, .queue = path_last(path)->queue};
}

/* Takes the message. Until the end it counts in its queue's depth, so that later ones see it. */
static MQLONG plan(struct fan_out *fan_out, struct planned_copy copy)
{
    struct handle handle = handle_for(fan_out->client, &copy.path);
    if (copy.message == NULL)
        return out_of_memory(fan_out->client);
    if (dynamic_is_temporary(handle.queue->object))
        copy.message->descriptor.Persistence = MQPER_NOT_PERSISTENT;
    complete_expiry(&copy.path, copy.message);
    MQLONG reason = put_admit(&handle, copy.message);
    if (reason != MQRC_NONE) {
        message_release(copy.message);
        return reason;
    }
    handle.queue->depth++;
    *ARRAY_ADD(&fan_out->copies) = copy;
    return MQRC_NONE;
}

static MQLONG check_path(struct client *client, const struct publication *publication,
                         const struct object *subscription, const struct path *path)
{
    struct qmgr *qmgr = client->qmgr;
    if (path->is_remote &&
        publication->message->hops >= object_number(catalog_qmgr(qmgr), ATTR_MAXHOPS))
        return client_refuse(client, MQFB_MAX_ACTIVITIES,
                             "it has crossed MAXHOPS channels; look for a loop of subscriptions");
    if (subscription == NULL || subscription->creator == NULL ||
        subscription_is_managed(subscription))
        return MQRC_NONE;
    struct principal owner = subscription_owner(subscription);
    if (authority_rule_on_path(qmgr, &owner, path, RIGHT_PUT).held & RIGHT_PUT)
        return MQRC_NONE;
    return client_refuse(client, MQRC_NOT_AUTHORIZED, "its owner may not put to its queue");
}

MQLONG fan_out_add(struct fan_out *fan_out, const struct publication *publication,
                   struct recipient recipient)
{
    struct planned_copy copy = {.subscription = recipient.subscription};
    const struct object *object = copy.subscription == NULL ? NULL : copy.subscription->object;
    struct route destination = destination_of(recipient);
    MQLONG reason = find_queue(fan_out->client, destination.qmgr, destination.queue, &copy.path);
    if (reason == MQRC_NONE)
        reason = check_path(fan_out->client, publication, object, &copy.path);
    if (reason != MQRC_NONE)
        return reason;
    copy.message = copy_for(fan_out->client->qmgr, publication, copy.subscription);
    if (copy.message != NULL && object != NULL &&
        object_number(object, ATTR_PUBPRTY) == MQPRI_PRIORITY_AS_Q_DEF)
        copy.message->descriptor.Priority = object_number(path_first(&copy.path), ATTR_DEFPRTY);
    return plan(fan_out, copy);
}

MQLONG fan_out_add_abroad(struct fan_out *fan_out, const struct publication *publication,
                          const struct path *path)
{
    struct planned_copy copy = {.path = *path, .message = message_copy(publication->message)};
    if (copy.message != NULL)
        copy.message->hops = publication->message->hops;
    return plan(fan_out, copy);
}

MQLONG fan_out_add_dead(struct fan_out *fan_out, const struct publication *publication,
                        struct recipient recipient, MQLONG reason)
{
    struct qmgr *qmgr = fan_out->client->qmgr;
    struct planned_copy letter = {0};
    MQLONG outcome =
        find_queue(fan_out->client, "", object_text(catalog_qmgr(qmgr), ATTR_DEADQ), &letter.path);
    if (outcome != MQRC_NONE)
        return outcome;
    struct route destination = destination_of(recipient);
    if (destination.qmgr[0] == '\0')
        TEXT_COPY(destination.qmgr, qmgr->name);
    struct message *copy = copy_for(qmgr, publication, recipient.subscription);
    letter.message = copy == NULL ? NULL : dead_letter_wrap(qmgr, copy, &destination, reason);
    message_release(copy);
    return plan(fan_out, letter);
}

/* A checkpoint stores each copy in full. */
MQLONG fan_out_check_space(const struct fan_out *fan_out)
{
    struct client *client = fan_out->client;
    size_t bytes = 0;
    bool is_durable = false;
    for (size_t i = 0; i < fan_out->copies.count; i++) {
        bytes += message_footprint(fan_out->copies.items[i].message);
        is_durable |= message_is_durable(fan_out->copies.items[i].message);
    }
    struct fault fault;
    if (bytes > 0 &&
        space_admit(client->qmgr->space, bytes, is_durable, client->is_agent, &fault) != QM_OK)
        return client_refuse(client, MQRC_Q_SPACE_NOT_AVAILABLE, "%s", fault.text);
    return MQRC_NONE;
}

void fan_out_finish(struct fan_out *fan_out, struct unit *unit)
{
    struct planned_copy *copies = fan_out->copies.items;
    int64_t now_ms = clock_wall_ms();
    for (size_t i = 0; i < fan_out->copies.count; i++)
        path_last(&copies[i].path)->queue->depth--;
    for (size_t i = 0; unit != NULL && i < fan_out->copies.count; i++) {
        struct handle handle = handle_for(fan_out->client, &copies[i].path);
        put_deposit(&handle, unit, copies[i].message);
        if (copies[i].subscription != NULL) {
            copies[i].subscription->message_count++;
            copies[i].subscription->last_message_ms = now_ms;
        }
    }
    for (size_t i = 0; i < fan_out->copies.count; i++)
        message_release(copies[i].message);
    free(copies);
}

static MQLONG add_retained(struct fan_out *fan_out, struct subscription *subscription,
                           const char *topic)
{
    struct client *client = fan_out->client;
    struct message *original = retained_load(client->qmgr, topic);
    if (original == NULL)
        return out_of_memory(client);
    struct publication publication;
    MQLONG reason = publication_make(client, topic, original, true, &publication);
    if (reason == MQRC_NONE && publication_suits(&publication, subscription))
        reason = fan_out_add(fan_out, &publication, (struct recipient){subscription, NULL});
    message_release(publication.message);
    message_release(original);
    return reason;
}

MQLONG fan_out_retained(struct client *client, struct subscription *subscription, size_t *count)
{
    struct fan_out fan_out = {.client = client};
    struct topic_list topics =
        retained_list(client->qmgr, subscription_scheme(subscription->object),
                      subscription_pattern(subscription->object));
    MQLONG reason = MQRC_NONE;
    for (size_t i = 0; reason == MQRC_NONE && i < topics.count; i++)
        reason = add_retained(&fan_out, subscription, topics.items[i]);
    topic_list_free(&topics);
    if (reason == MQRC_NONE)
        reason = fan_out_check_space(&fan_out);
    *count = fan_out.copies.count;
    fan_out_finish(&fan_out, reason == MQRC_NONE ? client->instant : NULL);
    client_reveal_after_all(client);
    if (reason == MQRC_NONE)
        return MQRC_NONE;
    return client_refuse(client, MQRC_RETAINED_NOT_DELIVERED,
                         "the retained publications cannot be delivered: %s", client_cause(client));
}
