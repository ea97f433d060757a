#include "qmgr/object/catalog.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "qmgr/client/router.h"
#include "qmgr/client/upkeep/attend.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/exchange/routing/exchange.h"
#include "qmgr/state/unit.h"
#include "qmgr/topic/topics.h"

#include <stdlib.h>
#include <string.h>

struct catalog {
    struct qmgr *qmgr;
    struct object *qmgr_object;
    struct map by_name[FAMILY_COUNT];
    struct map queues_by_id;
    struct map initiated; /* For each INITQ, a map of the queues that name it. */
    uint64_t last_id;
};

static void index_initiation(struct catalog *catalog, struct object *object, bool listed)
{
    struct span name = span_of_text(object_text(object, ATTR_INITQ));
    if (object->queue == NULL || name.length == 0)
        return;
    struct map *queues = map_get(&catalog->initiated, name);
    if (queues == NULL) {
        queues = NEW(struct map);
        map_add(&catalog->initiated, name, queues);
        catalog->qmgr->authority_generation++; /* Fewer may put to an initiation queue. */
    }
    if (listed)
        map_add(queues, MAP_KEY(object->id), object->queue);
    else
        map_remove(queues, MAP_KEY(object->id));
    if (queues->count == 0) {
        map_free(map_remove(&catalog->initiated, name));
        free(queues);
    }
}

static void add_object(struct catalog *catalog, struct object *object)
{
    map_add(&catalog->by_name[object_family(object)], span_of_text(object->name), object);
    catalog->last_id = QM_MAX(catalog->last_id, object->id);
    if (object->kind == KIND_QMGR)
        catalog->qmgr_object = object;
    if (object->kind == KIND_QLOCAL) {
        object->queue = queue_new(catalog->qmgr, object, object->id);
        map_add(&catalog->queues_by_id, MAP_KEY(object->id), object->queue);
        index_initiation(catalog, object, true);
    }
    topics_note_entering(catalog->qmgr, object);
    warden_review(object);
    attend_defined(catalog->qmgr, object);
}

static void remove_object(struct catalog *catalog, struct object *object)
{
    map_remove(&catalog->by_name[object_family(object)], span_of_text(object->name));
    map_remove(&catalog->queues_by_id, MAP_KEY(object->id));
    index_initiation(catalog, object, false);
    topics_note_leaving(catalog->qmgr, object, true);
    if (object->queue != NULL)
        attend_defined(catalog->qmgr, object);
    warden_dismiss(object->queue);
    queue_free(object->queue);
    object_free(object);
}

static void update_object(struct catalog *catalog, struct object *object, struct object *update)
{
    QM_ASSERT(object->id == update->id && object->kind == update->kind);
    index_initiation(catalog, object, false);
    topics_note_leaving(catalog->qmgr, object, false);
    struct object before = *object;
    object->settings = update->settings;
    object->altered_ms = update->altered_ms;
    object->creator = update->creator;
    update->settings = before.settings;
    update->creator = before.creator;
    catalog->qmgr->authority_generation += before.creator != NULL;
    index_initiation(catalog, object, true);
    topics_note_entering(catalog->qmgr, object);
    if (catalog->qmgr->is_active)
        attend_altered(catalog->qmgr, &before, object);
    warden_review(object);
    object_free(update);
}

static void on_record(void *context, const char *table, struct span key, const struct span *value)
{
    struct catalog *catalog = context;
    enum family family = 0;
    while (!text_equal(family_defs[family].word, table))
        family++;
    struct object *existing = map_get(&catalog->by_name[family], key);
    struct object *object = value == NULL ? NULL : object_decode(*value);
    if (value != NULL && object == NULL)
        qm_fatal("cannot read the stored %s %.*s; was it made by a newer ferry?",
                 family_defs[family].noun, (int)key.length, (const char *)key.bytes);
    struct router *router = catalog->qmgr->router;
    if (router != NULL && existing != NULL)
        router->notice(router, existing);
    if (router != NULL && object != NULL)
        router->notice(router, object);
    if (object != NULL && existing != NULL)
        update_object(catalog, existing, object);
    else if (object != NULL)
        add_object(catalog, object);
    else if (existing != NULL)
        remove_object(catalog, existing);
}

struct catalog *catalog_new(struct qmgr *qmgr)
{
    struct catalog *catalog = NEW(struct catalog);
    catalog->qmgr = qmgr;
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        table_watch(qmgr, family_defs[family].word, on_record, catalog);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        struct map_cursor cursor = {0};
        for (struct object *object;
             (object = map_next(&catalog->by_name[family], &cursor)) != NULL;)
            remove_object(catalog, object);
        map_free(&catalog->by_name[family]);
    }
    map_free(&catalog->queues_by_id);
    map_free(&catalog->initiated);
    free(catalog);
}

struct object *catalog_find(const struct qmgr *qmgr, enum family family, const char *name)
{
    char space[NAME_BYTES];
    return map_get(&qmgr->catalog->by_name[family], span_of_text(object_key(family, name, space)));
}

struct object *catalog_qmgr(const struct qmgr *qmgr)
{
    return qmgr->catalog->qmgr_object;
}

struct queue *catalog_queue_by_id(const struct qmgr *qmgr, uint64_t id)
{
    return map_get(&qmgr->catalog->queues_by_id, MAP_KEY(id));
}

size_t catalog_count(const struct qmgr *qmgr, enum family family)
{
    return qmgr->catalog->by_name[family].count;
}

struct object *catalog_next(const struct qmgr *qmgr, enum family family, struct map_cursor *cursor)
{
    return map_next(&qmgr->catalog->by_name[family], cursor);
}

bool catalog_walk_on(const struct qmgr *qmgr, enum family family, struct map_walk *walk,
                     size_t count, void (*visit)(void *context, void *object), void *context)
{
    return map_walk_on(&qmgr->catalog->by_name[family], walk, count, visit, context);
}

static int by_name(const void *first, const void *second)
{
    return strcmp((*(struct object *const *)first)->name, (*(struct object *const *)second)->name);
}

struct object_list catalog_list(const struct qmgr *qmgr, enum family family, const char *pattern)
{
    struct object_list list = {0};
    struct object *object = catalog_find(qmgr, family, pattern);
    bool is_generic = pattern[0] != '\0' && pattern[strlen(pattern) - 1] == '*';
    if (object != NULL && !is_generic)
        *ARRAY_ADD(&list) = object;
    if (!is_generic)
        return list;
    struct map_cursor cursor = {0};
    while ((object = map_next(&qmgr->catalog->by_name[family], &cursor)) != NULL)
        if (name_matches(pattern, object_full_name(object)))
            *ARRAY_ADD(&list) = object;
    if (list.count > 1)
        qsort(list.items, list.count, sizeof(struct object *), by_name);
    return list;
}

bool catalog_is_initiation_queue(const struct qmgr *qmgr, const char *name)
{
    return map_get(&qmgr->catalog->initiated, span_of_text(name)) != NULL;
}

void catalog_each_initiated(const struct qmgr *qmgr, const char *name,
                            void (*visit)(struct queue *queue))
{
    const struct map *queues = map_get(&qmgr->catalog->initiated, span_of_text(name));
    struct map_cursor cursor = {0};
    for (struct queue *queue; queues != NULL && (queue = map_next(queues, &cursor)) != NULL;)
        visit(queue);
}

struct object *catalog_save(struct qmgr *qmgr, struct object *draft)
{
    enum family family = object_family(draft);
    const struct object *existing = catalog_find(qmgr, family, draft->name);
    draft->id = existing == NULL ? qmgr->catalog->last_id + 1 : existing->id;
    draft->altered_ms = clock_wall_ms();
    draft->created_ms = existing == NULL ? draft->altered_ms : existing->created_ms;
    struct writer bytes = {0};
    object_encode(draft, &bytes);
    if (bytes.failed)
        qm_fatal("out of memory for a definition");
    struct span value = writer_span(&bytes);
    unit_change_record(qmgr, family_defs[family].word, span_of_text(draft->name), &value);
    writer_free(&bytes);
    struct object *saved = catalog_find(qmgr, family, draft->name);
    object_free(draft);
    return saved;
}

void catalog_delete(struct qmgr *qmgr, struct object *object)
{
    QM_ASSERT(object->open_handles == 0 &&
              (object->queue == NULL || object->queue->uncommitted == 0));
    if (object_family(object) == FAMILY_QUEUE)
        bindings_delete_to_queue(qmgr, object->name);
    unit_change_record(qmgr, family_defs[object_family(object)].word, span_of_text(object->name),
                       NULL);
}

/* A new id disowns every message at once, whatever the depth. */
void catalog_empty(struct qmgr *qmgr, struct object *object)
{
    QM_ASSERT(object->open_handles == 0 && object->queue->uncommitted == 0);
    const char *table = family_defs[FAMILY_QUEUE].word;
    struct object renewed = *object;
    struct session *owner = object->queue->warden == NULL ? NULL : object->queue->warden->owner;
    struct writer bytes = {0};
    renewed.id = qmgr->catalog->last_id + 1;
    object_encode(&renewed, &bytes);
    if (bytes.failed)
        qm_fatal("out of memory for a definition");
    struct unit *unit = unit_new(qmgr);
    unit_erase(unit, table, span_of_text(renewed.name));
    unit_set(unit, table, span_of_text(renewed.name), writer_span(&bytes));
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
    writer_free(&bytes);
    warden_give(catalog_queue_by_id(qmgr, renewed.id), owner);
}
