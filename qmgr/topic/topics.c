#include "qmgr/topic/topics.h"

#include "qmgr/object/defaults.h"
#include "qmgr/topic/managed.h"
#include "qmgr/topic/retained.h"
#include "qmgr/topic/subscription.h"

#include <stdlib.h>
#include <string.h>

const struct topic_syntax topic_syntaxes[SCHEME_COUNT] = {
    [SCHEME_TOPIC] = {.separator = '/', .one_level = '+', .any_levels = '#'},
    [SCHEME_CHARACTER] = {.one_level = '?', .any_levels = '*', .escape = '%'},
};

struct topics *topics_new(struct qmgr *qmgr)
{
    struct topics *topics = NEW(struct topics);
    topics->root_defaults = object_new(KIND_TOPIC, ROOT_TOPIC);
    defaults_make_root_topic(topics->root_defaults);
    for (enum wildcard_scheme scheme = 0; scheme < SCHEME_COUNT; scheme++)
        topics->subscriptions[scheme] = topic_tree_new(topic_syntaxes[scheme]);
    topics->managed = managed_queues_new(qmgr);
    topics->retained = retained_new(qmgr);
    return topics;
}

void topics_free(struct topics *topics)
{
    retained_free(topics->retained);
    managed_queues_free(topics->managed);
    for (enum wildcard_scheme scheme = 0; scheme < SCHEME_COUNT; scheme++)
        topic_tree_free(topics->subscriptions[scheme]);
    object_free(topics->root_defaults);
    map_free(&topics->by_string);
    free(topics);
}

void topics_activate(struct qmgr *qmgr)
{
    subscriptions_activate(qmgr);
    managed_queues_activate(qmgr);
    retained_activate(qmgr);
}

static struct span string_of(const struct object *topic)
{
    return span_of_text(object_text(topic, ATTR_TOPICSTR));
}

static bool has_place(const struct object *object)
{
    return object->kind == KIND_TOPIC && string_of(object).length > 0 &&
           !object_is_template(object);
}

void topics_note_entering(struct qmgr *qmgr, struct object *object)
{
    struct topics *topics = qmgr->topics;
    if (object->kind == KIND_SUBSCRIPTION && !object_is_template(object))
        subscription_enter(qmgr, object);
    if (!has_place(object))
        return;
    map_remove(&topics->by_string, string_of(object)); /* A salvage may have lost a deletion. */
    map_add(&topics->by_string, string_of(object), object);
    topics->longest_string = QM_MAX(topics->longest_string, string_of(object).length);
    qmgr->authority_generation++;
}

void topics_note_leaving(struct qmgr *qmgr, struct object *object, bool is_for_good)
{
    if (object->subscription != NULL)
        subscription_leave(object->subscription, is_for_good);
    if (!has_place(object))
        return;
    map_remove(&qmgr->topics->by_string, string_of(object));
    qmgr->authority_generation++;
}

struct object *topic_root(const struct qmgr *qmgr)
{
    return catalog_find(qmgr, FAMILY_TOPIC, ROOT_TOPIC);
}

struct object *topic_defined_at(const struct qmgr *qmgr, const char *string)
{
    return map_get(&qmgr->topics->by_string, span_of_text(string));
}

static struct span without_last_level(struct span string)
{
    const uint8_t *slash = memrchr(string.bytes, '/', string.length);
    return span_of(string.bytes, slash == NULL ? 0 : (size_t)(slash - string.bytes));
}

struct object *topic_nearest(const struct qmgr *qmgr, struct span string)
{
    const struct topics *topics = qmgr->topics;
    if (string.length > topics->longest_string)
        string = without_last_level(span_of(string.bytes, topics->longest_string + 1));
    for (; string.length > 0; string = without_last_level(string)) {
        struct object *topic = map_get(&topics->by_string, string);
        if (topic != NULL)
            return topic;
    }
    return topic_root(qmgr);
}

struct object *topic_parent(const struct qmgr *qmgr, const struct object *topic)
{
    return has_place(topic) ? topic_nearest(qmgr, without_last_level(string_of(topic))) : NULL;
}

struct value topic_inherited(const struct qmgr *qmgr, const struct object *topic,
                             enum attribute_id id)
{
    while (topic != NULL && attribute_is_initial(id, object_value(topic, id)))
        topic = topic_parent(qmgr, topic);
    return object_value(topic == NULL ? qmgr->topics->root_defaults : topic, id);
}

size_t topic_blocked_length(const struct qmgr *qmgr, const struct object *topic)
{
    while (topic != NULL && object_number(topic, ATTR_WILDCARD) != MQTA_BLOCK)
        topic = topic_parent(qmgr, topic);
    return topic == NULL ? 0 : string_of(topic).length;
}

struct span topic_stem(enum wildcard_scheme scheme, const char *pattern)
{
    struct span whole = span_of_text(pattern);
    size_t length = topic_plain_length(topic_syntaxes[scheme], whole);
    if (scheme == SCHEME_CHARACTER) /* From an escape on, the text is not the topic's own. */
        length = QM_MIN(length, strcspn(pattern, "%"));
    return length == whole.length ? whole : without_last_level(span_of(pattern, length));
}

MQLONG topic_join(const struct object *topic, struct span rest, char **out, struct fault *fault)
{
    struct span start = topic == NULL || !has_place(topic) ? span_of_text("") : string_of(topic);
    bool has_both = start.length > 0 && rest.length > 0;
    size_t length = start.length + has_both + rest.length;
    if (length == 0 || length > MQ_TOPIC_STR_LENGTH)
        return topic_refuse(fault, MQRC_TOPIC_STRING_ERROR,
                            "a topic string has 1 to %d bytes, and this has %zu",
                            MQ_TOPIC_STR_LENGTH, length);
    if (rest.length > 0 && memchr(rest.bytes, '\0', rest.length) != NULL)
        return topic_refuse(fault, MQRC_TOPIC_STRING_ERROR,
                            "the topic string holds a NUL; does its length count the last one?");
    *out = memory_format("%s%s%.*s", (const char *)start.bytes, has_both ? "/" : "",
                         (int)rest.length, rest.length == 0 ? "" : (const char *)rest.bytes);
    return MQRC_NONE;
}

MQLONG topics_check_enabled(const struct qmgr *qmgr, struct fault *fault)
{
    if (object_number(catalog_qmgr(qmgr), ATTR_PSMODE) == MQPSM_DISABLED)
        return topic_refuse(fault, MQRC_PUBSUB_INHIBITED, "%s has PSMODE(DISABLED)", qmgr->name);
    return MQRC_NONE;
}
