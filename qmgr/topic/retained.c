#include "qmgr/topic/retained.h"

#include "base/clock.h"
#include "base/text.h"
#include "qmgr/state/space.h"

#include <stdlib.h>
#include <string.h>

#define TABLE "RETAINED"
enum { OVERHEAD_BYTES = 256 };

/* What can be known of one without decoding it. */
struct keepsake {
    size_t bytes;
    int64_t expires_at_ms;
    bool is_persistent;
    char topic[];
};

struct retained {
    struct map by_topic;
    size_t bytes;
    int64_t swept_ms;
};

static size_t cost_of(struct span topic, size_t value_bytes)
{
    return OVERHEAD_BYTES + 3 * topic.length + value_bytes;
}

/* A record is whether it is persistent (1), its time of expiry (number), and the message. */
static void on_record(void *context, const char *table, struct span key, const struct span *value)
{
    (void)table;
    struct retained *retained = context;
    struct keepsake *old = map_remove(&retained->by_topic, key);
    retained->bytes -= old == NULL ? 0 : old->bytes;
    free(old);
    if (value == NULL)
        return;
    struct keepsake *keepsake = memory_zeroed(sizeof *keepsake + key.length + 1);
    struct reader in = reader_of(*value);
    keepsake->is_persistent = read_u8(&in);
    keepsake->expires_at_ms = (int64_t)read_number_up_to(&in, INT64_MAX);
    keepsake->bytes = cost_of(key, value->length);
    memcpy(keepsake->topic, key.bytes, key.length);
    map_add(&retained->by_topic, key, keepsake);
    retained->bytes += keepsake->bytes;
}

struct retained *retained_new(struct qmgr *qmgr)
{
    struct retained *retained = NEW(struct retained);
    table_watch(qmgr, TABLE, on_record, retained);
    return retained;
}

void retained_free(struct retained *retained)
{
    struct map_cursor cursor = {0};
    for (struct keepsake *keepsake; (keepsake = map_next(&retained->by_topic, &cursor)) != NULL;)
        free(keepsake);
    map_free(&retained->by_topic);
    free(retained);
}

static struct keepsake *find(const struct qmgr *qmgr, const char *topic)
{
    return map_get(&qmgr->topics->retained->by_topic, span_of_text(topic));
}

static bool has_expired(const struct keepsake *keepsake)
{
    return keepsake->expires_at_ms != 0 && keepsake->expires_at_ms <= clock_wall_ms();
}

void retained_clear(struct qmgr *qmgr, const char *topic)
{
    if (find(qmgr, topic) != NULL)
        unit_change_record(qmgr, TABLE, span_of_text(topic), NULL);
}

static void sweep(struct qmgr *qmgr, bool is_new_start)
{
    struct retained *retained = qmgr->topics->retained;
    struct unit *unit = unit_new(qmgr);
    struct map_cursor cursor = {0};
    for (struct keepsake *keepsake; (keepsake = map_next(&retained->by_topic, &cursor)) != NULL;)
        if (has_expired(keepsake) || (is_new_start && !keepsake->is_persistent))
            unit_erase(unit, TABLE, cursor.key);
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
}

void retained_activate(struct qmgr *qmgr)
{
    sweep(qmgr, true);
}

/* What the unit has yet to commit counts too, as nothing else bounds it. */
static bool has_room(const struct qmgr *qmgr, const struct unit *unit, const char *topic,
                     size_t bytes)
{
    const struct keepsake *old = find(qmgr, topic);
    size_t others = qmgr->topics->retained->bytes - (old == NULL ? 0 : old->bytes);
    return others + unit_change_bytes(unit) + bytes <= qmgr->settings.memory_bytes;
}

static MQLONG make_room(struct qmgr *qmgr, const struct unit *unit, const char *topic, size_t bytes,
                        struct fault *fault)
{
    struct retained *retained = qmgr->topics->retained;
    if (!has_room(qmgr, unit, topic, bytes) && clock_steady_ms() - retained->swept_ms >= 1000) {
        retained->swept_ms = clock_steady_ms();
        sweep(qmgr, false);
    }
    if (!has_room(qmgr, unit, topic, bytes))
        return topic_refuse(fault, MQRC_PUT_NOT_RETAINED,
                            "retained publications would take more than the memory setting of %zu "
                            "bytes; CLEAR TOPICSTR frees some",
                            qmgr->settings.memory_bytes);
    return space_admit(qmgr->space, bytes, true, false, fault) == QM_OK
               ? MQRC_NONE
               : MQRC_Q_SPACE_NOT_AVAILABLE;
}

MQLONG retained_set(struct qmgr *qmgr, struct unit *unit, const char *topic,
                    const struct message *message, struct fault *fault)
{
    size_t bytes = cost_of(span_of_text(topic), message_footprint(message));
    MQLONG reason = make_room(qmgr, unit, topic, bytes, fault);
    if (reason != MQRC_NONE)
        return reason;
    struct writer value = {0};
    write_u8(&value, message_is_persistent(message));
    write_number(&value, (uint64_t)message->expires_at_ms);
    message_encode(message, &value);
    if (value.failed)
        reason = topic_refuse(fault, MQRC_PUT_NOT_RETAINED, "the queue manager is out of memory");
    else
        unit_set(unit, TABLE, span_of_text(topic), writer_span(&value));
    writer_free(&value);
    return reason;
}

bool retained_exists(struct qmgr *qmgr, const char *topic)
{
    const struct keepsake *keepsake = find(qmgr, topic);
    return keepsake != NULL && !has_expired(keepsake);
}

struct message *retained_load(const struct qmgr *qmgr, const char *topic)
{
    struct span value;
    table_get(qmgr, TABLE, span_of_text(topic), &value);
    struct reader in = reader_of(value);
    read_u8(&in);
    read_number(&in);
    return message_decode(&in, NULL);
}

struct topic_list retained_list(struct qmgr *qmgr, enum wildcard_scheme scheme, const char *pattern)
{
    struct topic_list list = {0};
    if (topic_stem(scheme, pattern).length == strlen(pattern)) {
        if (retained_exists(qmgr, pattern))
            *ARRAY_ADD(&list) = memory_text(pattern);
        return list;
    }
    struct topic_tree *tree = topic_tree_new(topic_syntaxes[scheme]);
    topic_tree_add(tree, span_of_text(pattern), tree);
    struct map_cursor cursor = {0};
    for (const struct keepsake *keepsake;
         (keepsake = map_next(&qmgr->topics->retained->by_topic, &cursor)) != NULL;)
        if (topic_tree_has_match(tree, cursor.key) && !has_expired(keepsake))
            *ARRAY_ADD(&list) = memory_text(keepsake->topic);
    topic_tree_free(tree);
    topic_list_sort(&list);
    return list;
}

static int in_order(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

void topic_list_sort(struct topic_list *list)
{
    if (list->count < 2)
        return;
    qsort(list->items, list->count, sizeof *list->items, in_order);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (text_equal(list->items[i], list->items[kept - 1]))
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

void topic_list_free(struct topic_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}
