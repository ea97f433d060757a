#include "admin/mqsc/rehearsal.h"

#include "base/text.h"
#include "qmgr/topic/topics.h"

#include <stdlib.h>

struct outcome_of_name {
    enum family family;
    char name[NAME_BYTES];
    struct object *object;
};

struct object *rehearsal_find(const struct rehearsal *rehearsal, const struct qmgr *qmgr,
                              enum family family, const char *name)
{
    char key[NAME_BYTES];
    name = object_key(family, name, key);
    const struct outcome_of_name *outcome =
        rehearsal == NULL ? NULL : map_get(&rehearsal->by_name[family], span_of_text(name));
    return outcome == NULL ? catalog_find(qmgr, family, name) : outcome->object;
}

static struct object *if_still_at(struct object *topic, const char *string)
{
    return topic != NULL && text_equal(object_text(topic, ATTR_TOPICSTR), string) ? topic : NULL;
}

struct object *rehearsal_topic_at(const struct rehearsal *rehearsal, const struct qmgr *qmgr,
                                  const char *string)
{
    const struct outcome_of_name *outcome =
        rehearsal == NULL ? NULL : map_get(&rehearsal->by_topic_string, span_of_text(string));
    if (outcome != NULL)
        return if_still_at(outcome->object, string);
    const struct object *live = topic_defined_at(qmgr, string);
    return live == NULL
               ? NULL
               : if_still_at(rehearsal_find(rehearsal, qmgr, FAMILY_TOPIC, live->name), string);
}

void rehearsal_set(struct rehearsal *rehearsal, enum family family, const char *name,
                   struct object *draft)
{
    char key[NAME_BYTES];
    name = object_key(family, name, key);
    struct outcome_of_name *outcome = map_get(&rehearsal->by_name[family], span_of_text(name));
    if (outcome == NULL) {
        outcome = *ARRAY_ADD(&rehearsal->in_order) = NEW(struct outcome_of_name);
        outcome->family = family;
        TEXT_COPY(outcome->name, name);
        map_add(&rehearsal->by_name[family], span_of_text(name), outcome);
    }
    object_free(outcome->object);
    outcome->object = draft;
    if (draft != NULL && draft->kind == KIND_TOPIC) {
        struct span string = span_of_text(object_text(draft, ATTR_TOPICSTR));
        map_remove(&rehearsal->by_topic_string, string);
        map_add(&rehearsal->by_topic_string, string, outcome);
    }
}

static void write_heading(char sign, const struct object *object, struct writer *out)
{
    enum family family = object_family(object);
    bool is_channel = family == FAMILY_CHANNEL || family == FAMILY_CLIENT_CHANNEL;
    const char *word =
        family == FAMILY_QUEUE ? kind_defs[object->kind].word : family_defs[family].word;
    write_format(out, "%c %s(%s)", sign, is_channel ? "CHANNEL" : word, object_full_name(object));
}

static void describe_change(const struct object *old, const struct object *new, struct writer *out)
{
    struct object *blank = object_new(new->kind, new->name);
    size_t differences = 0;
    if (old == NULL)
        write_heading('+', new, out);
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        if (!object_has(new, id) || !attribute_is_settable(id) ||
            object_agrees(old == NULL ? blank : old, new, id))
            continue;
        if (old != NULL && differences == 0)
            write_heading('~', new, out);
        write_format(out, "%s ", old != NULL && differences++ > 0 ? "," : "");
        if (old != NULL) {
            attribute_format(id, object_value(old, id), out);
            write_format(out, " -> ");
        }
        attribute_format(id, object_value(new, id), out);
    }
    if (old == NULL || differences > 0)
        write_format(out, "\n");
    object_free(blank);
}

void rehearsal_describe(const struct rehearsal *rehearsal, const struct qmgr *qmgr,
                        struct writer *out)
{
    for (size_t i = 0; i < rehearsal->in_order.count; i++) {
        const struct outcome_of_name *outcome = rehearsal->in_order.items[i];
        const struct object *old = catalog_find(qmgr, outcome->family, outcome->name);
        if (old != NULL && (outcome->object == NULL || outcome->object->kind != old->kind)) {
            write_heading('-', old, out);
            write_format(out, "\n");
            old = NULL;
        }
        if (outcome->object != NULL)
            describe_change(old, outcome->object, out);
    }
    rehearsed_records_describe(&rehearsal->records, qmgr, out);
}

void rehearsal_free(struct rehearsal *rehearsal)
{
    for (size_t i = 0; i < rehearsal->in_order.count; i++) {
        object_free(rehearsal->in_order.items[i]->object);
        free(rehearsal->in_order.items[i]);
    }
    free(rehearsal->in_order.items);
    map_free(&rehearsal->by_topic_string);
    rehearsed_records_free(&rehearsal->records);
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        map_free(&rehearsal->by_name[family]);
}
