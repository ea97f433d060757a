#include "qmgr/exchange/correlation.h"

#include "base/clock.h"
#include "base/log.h"
#include "message/amqp/alias.h"
#include "message/amqp/mapping.h"
#include "qmgr/exchange/broker.h"

#include <stdlib.h>
#include <string.h>

#define CORRELATION_TABLE "amqp.correlation"

struct correlation {
    struct list_node age;
    MQBYTE24 id;
    int64_t made_ms;
    bool is_journalled;
    size_t length;
    uint8_t text[];
};

struct correlations {
    struct qmgr *qmgr;
    struct map by_id;
    struct list by_age;
    size_t evictions;
    struct unit *unit;
};

static struct correlation *add(struct correlations *all, const MQBYTE24 id, struct span text,
                               int64_t made_ms)
{
    struct correlation *entry = memory_zeroed(sizeof *entry + text.length);
    memcpy(entry->id, id, sizeof entry->id);
    memcpy(entry->text, text.bytes, text.length);
    entry->length = text.length;
    entry->made_ms = made_ms;
    map_add(&all->by_id, MAP_KEY(entry->id), entry);
    list_append(&all->by_age, &entry->age);
    return entry;
}

static void drop(struct correlations *all, struct correlation *entry)
{
    if (entry->is_journalled)
        unit_erase(all->unit, CORRELATION_TABLE, MAP_KEY(entry->id));
    map_remove(&all->by_id, MAP_KEY(entry->id));
    list_remove(&entry->age);
    free(entry);
}

static bool is_stale(const struct correlations *all, const struct correlation *entry)
{
    return clock_wall_ms() - entry->made_ms >
           (int64_t)all->qmgr->settings.correlation_life_us / 1000;
}

static void prune(struct correlations *all)
{
    size_t limit = all->qmgr->settings.max_correlations;
    LIST_EACH (oldest, &all->by_age, struct correlation, age) {
        bool is_evicted = !is_stale(all, oldest);
        if (is_evicted && all->by_age.count <= limit)
            break;
        if (is_evicted && all->evictions++ == 0)
            log_warning(all->qmgr->name,
                        "[amqp] max_correlations, which is %zu, has been reached, so a late reply "
                        "from an MQI program may not get its correlation id back",
                        limit);
        drop(all, oldest);
    }
}

static void load(void *context, const char *table, struct span key, const struct span *value)
{
    (void)table;
    struct reader in = reader_of(*value);
    int64_t made_ms = (int64_t)read_u64(&in);
    if (key.length != sizeof(MQBYTE24) || in.left == 0)
        qm_fatal("cannot read a stored correlation id; was it made by a newer ferry?");
    add(context, key.bytes, read_rest(&in), made_ms)->is_journalled = true;
}

static int by_age(const void *first, const void *second)
{
    int64_t first_ms = (*(struct correlation *const *)first)->made_ms;
    int64_t second_ms = (*(struct correlation *const *)second)->made_ms;
    return (first_ms > second_ms) - (first_ms < second_ms);
}

struct correlations *correlations_new(struct qmgr *qmgr)
{
    struct correlations *all = NEW(struct correlations);
    all->qmgr = qmgr;
    all->unit = unit_new(qmgr);
    table_each(qmgr, CORRELATION_TABLE, load, all);
    ARRAY(struct correlation *) loaded = {0};
    while (all->by_age.count > 0)
        *ARRAY_ADD(&loaded) = LIST_POP(&all->by_age, struct correlation, age);
    if (loaded.count > 1)
        qsort(loaded.items, loaded.count, sizeof(struct correlation *), by_age);
    for (size_t i = 0; i < loaded.count; i++)
        list_append(&all->by_age, &loaded.items[i]->age);
    free(loaded.items);
    prune(all);
    unit_commit(all->unit, (struct origin){0});
    return all;
}

void correlations_free(struct correlations *correlations)
{
    while (correlations->by_age.count > 0)
        free(LIST_POP(&correlations->by_age, struct correlation, age));
    map_free(&correlations->by_id);
    unit_free(correlations->unit);
    free(correlations);
}

static void remember(struct correlations *all, const MQBYTE24 id, struct span text, bool journals)
{
    struct correlation *entry = map_get(&all->by_id, span_of(id, sizeof(MQBYTE24)));
    if (entry != NULL) {
        journals |= entry->is_journalled;
        drop(all, entry);
    }
    entry = add(all, id, text, clock_wall_ms());
    entry->is_journalled = journals;
    if (!journals)
        return;
    uint8_t value[sizeof(uint64_t) + SHORT_STRING_LENGTH];
    store_u64(value, (uint64_t)entry->made_ms);
    memcpy(value + sizeof(uint64_t), text.bytes, text.length);
    unit_set(all->unit, CORRELATION_TABLE, MAP_KEY(entry->id),
             span_of(value, sizeof(uint64_t) + text.length));
}

/* Whether the id was made of the text, as a subscription's is not, and does not tell it. */
static bool stands_for(const MQBYTE24 id, struct span text)
{
    MQBYTE24 made;
    id_from_text(text, made);
    struct writer shown = {0};
    id_write_text(id, &shown);
    bool tells = span_equal(writer_span(&shown), text);
    writer_free(&shown);
    return !tells && memcmp(id, made, sizeof made) == 0;
}

void correlation_note(struct client *client, const struct message *message)
{
    if (message->heading.span.length == 0 || client->qmgr->broker == NULL)
        return;
    struct heading heading;
    heading_decode(message->heading.span, &heading);
    struct span text = heading.values[BASIC_CORRELATION_ID];
    if (!heading.is_whole || text.length == 0)
        return;
    struct correlations *all = client->qmgr->broker->correlations;
    const MQMD *descriptor = &message->descriptor;
    remember(all, descriptor->MsgId, text, message_is_persistent(message));
    if (!span_is_zero(MAP_KEY(descriptor->CorrelId)) && stands_for(descriptor->CorrelId, text))
        remember(all, descriptor->CorrelId, text, message_is_persistent(message));
    prune(all);
    client_reveal_after(client, unit_commit(all->unit, (struct origin){0}));
}

bool correlation_restore(struct qmgr *qmgr, struct message *message)
{
    const struct correlations *all = qmgr->broker->correlations;
    if (all->by_id.count == 0)
        return true;
    const struct correlation *entry = map_get(&all->by_id, MAP_KEY(message->descriptor.CorrelId));
    if (entry == NULL || is_stale(all, entry))
        return true;
    struct heading heading;
    heading_decode(message->heading.span, &heading);
    if (heading.is_whole || heading_has(&heading, BASIC_CORRELATION_ID))
        return true;
    heading_set(&heading, BASIC_CORRELATION_ID, span_of(entry->text, entry->length));
    return mapping_attach(message, &heading);
}
