#include "qmgr/topic/subscription.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "message/property/selector.h"
#include "qmgr/client/handle.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/topic/managed.h"

#include <cmqcfc.h>
#include <stdlib.h>
#include <string.h>

bool subscription_is_durable(const struct object *object)
{
    return object_number(object, ATTR_DURABLE) == MQSUB_DURABLE_YES;
}

bool subscription_is_managed(const struct object *object)
{
    return object_number(object, ATTR_DESTCLAS) == MQDC_MANAGED;
}

enum wildcard_scheme subscription_scheme(const struct object *object)
{
    return object_number(object, ATTR_WSCHEMA) == MQWS_CHAR ? SCHEME_CHARACTER : SCHEME_TOPIC;
}

const char *subscription_pattern(const struct object *object)
{
    return object_text(object, ATTR_RESTOPIC);
}

struct principal subscription_owner(const struct object *object)
{
    return object->creator == NULL ? queue_manager_itself : principal_decode(object->creator);
}

void subscription_set_owner(struct object *draft, const struct principal *owner)
{
    struct writer text = {0};
    principal_encode(owner, &text);
    free(draft->creator);
    draft->creator = owner->is_administrator ? NULL : memory_text(writer_text(&text));
    object_set_text(draft, ATTR_SUBUSER, owner->is_administrator ? "" : owner->name);
    writer_free(&text);
}

void subscription_delete(struct qmgr *qmgr, struct object *object)
{
    handles_spoil(qmgr, object, MQRC_Q_DELETED);
    catalog_delete(qmgr, object);
}

static void on_expiry(struct timer *timer)
{
    struct subscription *subscription = QM_OWNER(timer, struct subscription, expiry);
    if (!subscription->qmgr->is_active)
        return;
    log_info(subscription->qmgr->name, "subscription %s has expired", subscription->object->name);
    subscription_delete(subscription->qmgr, subscription->object);
}

static void await_expiry(struct subscription *subscription)
{
    MQLONG tenths = object_number(subscription->object, ATTR_EXPIRY);
    int64_t left_ms = subscription->object->altered_ms + tenths * INT64_C(100) - clock_wall_ms();
    if (tenths != MQEI_UNLIMITED)
        timer_set(&subscription->expiry, subscription->qmgr->loop, QM_MAX(left_ms, 0), on_expiry);
}

void subscription_enter(struct qmgr *qmgr, struct object *object)
{
    if (object->subscription == NULL)
        object->subscription = NEW(struct subscription);
    struct subscription *subscription = object->subscription;
    enum wildcard_scheme scheme = subscription_scheme(object);
    const char *pattern = subscription_pattern(object);
    struct fault fault;
    subscription->qmgr = qmgr;
    subscription->object = object;
    subscription->stem = topic_stem(scheme, pattern);
    subscription->judged_generation = UINT64_MAX;
    subscription->entry =
        topic_tree_add(qmgr->topics->subscriptions[scheme], span_of_text(pattern), subscription);
    if (selector_compile(span_of_text(object_text(object, ATTR_SELECTOR)), &subscription->selector,
                         &fault) != QM_OK)
        qm_fatal("cannot read the selector of subscription %s: %s", object->name, fault.text);
    if (subscription_is_managed(object))
        managed_queue_hold(qmgr, object_text(object, ATTR_DEST), object);
    if (qmgr->is_active)
        await_expiry(subscription);
}

void subscription_leave(struct subscription *subscription, bool is_for_good)
{
    struct object *object = subscription->object;
    topic_tree_remove(subscription->entry);
    selector_free(subscription->selector);
    subscription->selector = NULL;
    timer_cancel(&subscription->expiry);
    if (subscription_is_managed(object))
        managed_queue_release(subscription->qmgr, object_text(object, ATTR_DEST), is_for_good);
    if (is_for_good) {
        object->subscription = NULL;
        free(subscription);
    }
}

void subscriptions_activate(struct qmgr *qmgr)
{
    struct map_cursor cursor = {0};
    for (struct object *object;
         (object = catalog_next(qmgr, FAMILY_SUBSCRIPTION, &cursor)) != NULL;) {
        if (!subscription_is_durable(object))
            catalog_delete(qmgr, object);
        else if (object->subscription != NULL)
            await_expiry(object->subscription);
    }
}

void subscriptions_match(const struct qmgr *qmgr, struct span topic, struct topic_matches *matches)
{
    for (enum wildcard_scheme scheme = 0; scheme < SCHEME_COUNT; scheme++)
        topic_tree_match(qmgr->topics->subscriptions[scheme], topic, matches);
}

static MQLONG complete_pattern(struct object *draft, const struct object *old,
                               const struct object *topic, struct fault *fault)
{
    const char *topic_name = object_text(draft, ATTR_TOPICOBJ);
    if (old != NULL && object_agrees(old, draft, ATTR_TOPICOBJ) &&
        object_agrees(old, draft, ATTR_TOPICSTR)) {
        object_set_text(draft, ATTR_RESTOPIC, subscription_pattern(old));
        return MQRC_NONE;
    }
    if (topic == NULL && topic_name[0] != '\0')
        return topic_refuse(fault, MQRC_UNKNOWN_OBJECT_NAME, "there is no topic named %s",
                            topic_name);
    char *pattern = NULL;
    MQLONG reason =
        topic_join(topic, span_of_text(object_text(draft, ATTR_TOPICSTR)), &pattern, fault);
    if (reason == MQRC_NONE)
        object_set_text(draft, ATTR_RESTOPIC, pattern);
    free(pattern);
    return reason;
}

static MQLONG complete_selector(struct object *draft, struct fault *fault)
{
    struct selector *selector = NULL;
    if (selector_compile(span_of_text(object_text(draft, ATTR_SELECTOR)), &selector, fault) !=
        QM_OK)
        return MQRC_SELECTOR_SYNTAX_ERROR;
    object_set_number(draft, ATTR_SELTYPE, selector == NULL ? MQSELTYPE_NONE : MQSELTYPE_STANDARD);
    selector_free(selector);
    return MQRC_NONE;
}

/* Short ones are filled up with zeros. */
static MQLONG complete_digits(struct object *draft, enum attribute_id id, struct fault *fault)
{
    const char *text = object_text(draft, id);
    size_t length = strlen(text), whole = (size_t)attributes[id].maximum;
    if (length % 2 != 0 || strspn(text, "0123456789ABCDEFabcdef") != length)
        return topic_refuse(fault, MQRC_SD_ERROR, "%s must be pairs of hexadecimal digits",
                            attributes[id].name);
    if (length == 0 || length == whole)
        return MQRC_NONE;
    char *filled = memory_format("%s%0*d", text, (int)(whole - length), 0);
    object_set_text(draft, id, filled);
    free(filled);
    return MQRC_NONE;
}

static MQLONG complete_destination(struct object *draft, const struct object *old,
                                   struct fault *fault)
{
    if (old != NULL && !object_agrees(old, draft, ATTR_DESTCLAS))
        return topic_refuse(fault, MQRC_DEST_CLASS_NOT_ALTERABLE,
                            "a subscription cannot become managed, or cease to be");
    if (subscription_is_managed(draft)) {
        object_set_text(draft, ATTR_DEST, old == NULL ? "" : object_text(old, ATTR_DEST));
        object_set_text(draft, ATTR_DESTQMGR, "");
    } else if (object_text(draft, ATTR_DEST)[0] == '\0') {
        return topic_refuse(fault, MQRC_SD_ERROR, "a subscription needs DEST or DESTCLAS(MANAGED)");
    }
    if (old != NULL && object_text(draft, ATTR_DESTCORL)[0] == '\0')
        object_set_text(draft, ATTR_DESTCORL, object_text(old, ATTR_DESTCORL));
    return complete_digits(draft, ATTR_DESTCORL, fault);
}

MQLONG subscription_complete(struct object *draft, const struct object *old,
                             const struct object *topic, struct fault *fault)
{
    static const enum attribute_id kept[] = {ATTR_SUBID, ATTR_SUBTYPE, ATTR_DURABLE};
    for (size_t i = 0; old != NULL && i < QM_COUNT(kept); i++)
        object_set(draft, kept[i], object_value(old, kept[i]));
    MQLONG reason = complete_pattern(draft, old, topic, fault);
    if (reason == MQRC_NONE)
        reason = complete_selector(draft, fault);
    if (reason == MQRC_NONE)
        reason = complete_digits(draft, ATTR_PUBACCT, fault);
    return reason == MQRC_NONE ? complete_destination(draft, old, fault) : reason;
}

static const struct object *governor_of(const struct qmgr *qmgr, const struct object *draft)
{
    return topic_nearest(qmgr, topic_stem(subscription_scheme(draft), subscription_pattern(draft)));
}

bool subscription_hears_cluster(const struct subscription *subscription)
{
    const struct object *topic = topic_nearest(subscription->qmgr, subscription->stem);
    return object_number(subscription->object, ATTR_SUBSCRIPTION_SUBSCOPE) != MQTSCOPE_QMGR &&
           topic_inherited(subscription->qmgr, topic, ATTR_SUBSCOPE).number != MQSCOPE_QMGR;
}

static const char *model_name_for(const struct qmgr *qmgr, const struct object *draft)
{
    enum attribute_id id = subscription_is_durable(draft) ? ATTR_MDURMDL : ATTR_MNDURMDL;
    return topic_inherited(qmgr, governor_of(qmgr, draft), id).text;
}

MQLONG subscription_admit(const struct qmgr *qmgr, const struct object *draft, struct fault *fault)
{
    const struct object *topic = governor_of(qmgr, draft);
    const struct object *model = catalog_find(qmgr, FAMILY_QUEUE, model_name_for(qmgr, draft));
    bool is_managed = subscription_is_managed(draft);
    size_t limit = qmgr->settings.max_queues;
    if (topic_inherited(qmgr, topic, ATTR_SUB).number == MQTA_SUB_INHIBITED)
        return topic_refuse(fault, MQRC_SUB_INHIBITED, "topic %s has or inherits SUB(DISABLED)",
                            topic->name);
    if (subscription_is_durable(draft) &&
        topic_inherited(qmgr, topic, ATTR_DURSUB).number == MQSUB_DURABLE_INHIBITED)
        return topic_refuse(fault, MQRC_DURABILITY_NOT_ALLOWED,
                            "topic %s has or inherits DURSUB(NO)", topic->name);
    if (is_managed && (model == NULL || model->kind != KIND_QMODEL))
        return topic_refuse(fault, MQRC_UNKNOWN_OBJECT_NAME,
                            "there is no model queue %s for the subscribers of topic %s",
                            model_name_for(qmgr, draft), topic->name);
    if (catalog_count(qmgr, FAMILY_SUBSCRIPTION) >= limit ||
        (is_managed && catalog_count(qmgr, FAMILY_QUEUE) >= limit))
        return topic_refuse(fault, MQRC_RESOURCE_PROBLEM,
                            "%s has reached max_queues, which is %zu, in queues or subscriptions",
                            qmgr->name, limit);
    return MQRC_NONE;
}

static void christen(struct qmgr *qmgr, struct object *draft)
{
    MQBYTE24 bytes;
    char id[2 * sizeof bytes + 1];
    stamp_new_id(qmgr, bytes);
    text_from_bytes(id, bytes, sizeof bytes);
    object_set_text(draft, ATTR_SUBID, id);
    if (draft->name[0] == '\0')
        TEXT_COPY(draft->name, id);
    if (object_text(draft, ATTR_DESTCORL)[0] == '\0')
        object_set_text(draft, ATTR_DESTCORL, id);
    if (!subscription_is_managed(draft))
        return;
    const struct object *model = catalog_find(qmgr, FAMILY_QUEUE, model_name_for(qmgr, draft));
    object_set_text(draft, ATTR_DEST,
                    managed_queue_make(qmgr, model, subscription_is_durable(draft), id)->name);
}

struct object *subscription_save(struct qmgr *qmgr, struct object *draft)
{
    if (object_text(draft, ATTR_SUBID)[0] == '\0')
        christen(qmgr, draft);
    return catalog_save(qmgr, draft);
}
