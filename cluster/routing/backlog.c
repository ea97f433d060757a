#include "cluster/routing/backlog.h"

#include "cluster/routing/choice.h"

enum { REPORT_COUNT = 64, QUEUES_A_REVIEW = 2048 };

/* A report is twice the level, and one more for a full queue. Maps point into this. */
static const uint8_t possible_reports[REPORT_COUNT];

static unsigned report_in(const struct map *reports, struct span queue)
{
    const uint8_t *report = map_get(reports, queue);
    return report == NULL ? 0 : (unsigned)(report - possible_reports);
}

static void add_report(struct map *reports, struct span queue, uint64_t report)
{
    if (report > 0 && report < REPORT_COUNT && map_get(reports, queue) == NULL)
        map_add(reports, queue, (void *)&possible_reports[report]);
}

struct backlog backlog_of(const struct map *reports, const char *queue)
{
    unsigned report = report_in(reports, span_of_text(queue));
    return (struct backlog){report / 2, report % 2};
}

/* Behind an alias, it is the target's. */
static unsigned measure(const struct qmgr *qmgr, const char *name, unsigned weight)
{
    const struct object *object = catalog_find(qmgr, FAMILY_QUEUE, name);
    if (object != NULL && object->kind == KIND_QALIAS)
        object = catalog_find(qmgr, FAMILY_QUEUE, object_text(object, ATTR_TARGET));
    if (object == NULL || object->queue == NULL)
        return 0;
    const struct queue *queue = object->queue;
    size_t limit = (size_t)object_number(object, ATTR_MAXDEPTH);
    int64_t age_ms = queue->depth == 0 ? 0 : queue_oldest_age_ms(queue);
    return 2 * backlog_level(queue->depth, age_ms, weight) + (queue->depth >= limit - limit / 10);
}

struct measuring {
    const struct qmgr *qmgr;
    unsigned weight;
    struct map *reports;
};

static void measure_listed(void *context, void *listing)
{
    const struct measuring *measuring = context;
    const char *name = ((const struct listing *)listing)->name;
    add_report(measuring->reports, span_of_text(name),
               measure(measuring->qmgr, name, measuring->weight));
}

/* Those that had a backlog, and a slice of the others, so that idle queues cost little. */
static void measure_some(struct directory *directory, struct map *reports)
{
    const struct map *listings = directory->self->listings, *queues = &listings[LISTING_QUEUE];
    const struct listing *receiver = map_next(&listings[LISTING_RECEIVER], &(struct map_cursor){0});
    if (receiver == NULL)
        return;
    struct measuring measuring = {directory->cluster->qmgr,
                                  (unsigned)object_number(receiver->object, ATTR_CLWLWGHT),
                                  reports};
    struct map_cursor cursor = {0};
    while (map_next(&directory->cluster->backlogs, &cursor) != NULL)
        if (map_get(queues, cursor.key) != NULL)
            measure_listed(&measuring, map_get(queues, cursor.key));
    if (!map_walk_on(queues, &directory->measured, QUEUES_A_REVIEW, measure_listed, &measuring))
        directory->measured = (struct map_walk){0};
}

static bool are_alike(const struct map *first, const struct map *second)
{
    struct map_cursor cursor = {0};
    for (const void *report; (report = map_next(first, &cursor)) != NULL;)
        if (map_get(second, cursor.key) != report)
            return false;
    return first->count == second->count;
}

void backlogs_review(struct cluster *cluster)
{
    struct map reports = {0};
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        measure_some(directory, &reports);
    bool has_changed = !are_alike(&reports, &cluster->backlogs);
    map_free(&cluster->backlogs);
    cluster->backlogs = reports;
    if (!has_changed)
        return;
    cluster->generation++;
    LIST_EACH (talk, &cluster->talks, struct talk, node)
        if (talk->role != TALK_TO_MEMBER && talk->may_speak)
            backlogs_tell(talk);
}

static bool concerns(const struct talk *talk, struct span queue)
{
    LIST_EACH (directory, &talk->cluster->directories, struct directory, node)
        if (talk_enrolment(talk, directory->name) != NULL &&
            map_get(&directory->self->listings[LISTING_QUEUE], queue) != NULL)
            return true;
    return false;
}

void backlogs_tell(struct talk *talk)
{
    const struct map *reports = &talk->cluster->backlogs;
    struct writer note = {0};
    struct map_cursor cursor = {0};
    note_begin(&(struct note){.type = NOTE_LOAD}, &note);
    while (talk->role != TALK_TO_MEMBER && map_next(reports, &cursor) != NULL)
        if (concerns(talk, cursor.key))
            note_add(&note,
                     (struct item){.name = cursor.key, .number = report_in(reports, cursor.key)});
    talk_finish(talk, &note);
}

void backlogs_hear(struct talk *talk, const struct note *note)
{
    struct reader items = note->items;
    map_free(&talk->backlogs);
    for (struct item item; note_next(&items, &item);)
        add_report(&talk->backlogs, item.name, item.number);
    talk->cluster->generation++;
}
