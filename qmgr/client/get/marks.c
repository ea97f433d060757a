#include "qmgr/client/get/marks.h"

#include "base/clock.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

enum { FIRST_PRUNING_COUNT = 1024 };

struct mark {
    struct list_node node;
    uint64_t key[2]; /* Priority and number. */
    uint32_t backout_count;
    int64_t made_ms;
};

struct marks {
    struct queue *queue;
    struct map by_place;
    struct list by_age;
    size_t pruning_count;
    size_t sharers;
    struct timer lapse;
};

static struct marks *marks_new(struct queue *queue)
{
    struct marks *marks = NEW(struct marks);
    marks->queue = queue;
    marks->pruning_count = FIRST_PRUNING_COUNT;
    return marks;
}

static void forget(struct marks *marks, struct mark *mark)
{
    if (mark == NULL)
        return;
    map_remove(&marks->by_place, MAP_KEY(mark->key));
    list_remove(&mark->node);
    free(mark);
}

void marks_free(struct marks *marks)
{
    if (marks == NULL)
        return;
    LIST_EACH (mark, &marks->by_age, struct mark, node)
        forget(marks, mark);
    timer_cancel(&marks->lapse);
    map_free(&marks->by_place);
    free(marks);
}

void marks_join(struct queue *queue)
{
    if (queue->shared_marks == NULL)
        queue->shared_marks = marks_new(queue);
    queue->shared_marks->sharers++;
}

void marks_leave(struct queue *queue)
{
    if (--queue->shared_marks->sharers > 0)
        return;
    marks_free(queue->shared_marks);
    queue->shared_marks = NULL;
}

static struct mark *find(const struct marks *marks, struct place place)
{
    uint64_t key[] = {place.run->priority, place_number(place)};
    return marks == NULL ? NULL : map_get(&marks->by_place, MAP_KEY(key));
}

static bool is_marked(const struct marks *marks, struct place place)
{
    const struct mark *mark = find(marks, place);
    return mark != NULL && mark->backout_count == place_backout_count(place);
}

bool marks_hide(const struct handle *handle, struct place place)
{
    return is_marked(handle->marks, place) ||
           ((handle->options & MQOO_CO_OP) && is_marked(handle->queue->shared_marks, place));
}

/* Nothing tells us when a marked message goes, so look each time that the marks have doubled. */
static void prune(struct marks *marks)
{
    struct place place;
    LIST_EACH (mark, &marks->by_age, struct mark, node)
        if (!queue_find(marks->queue, (unsigned)mark->key[0], mark->key[1], &place))
            forget(marks, mark);
    marks->pruning_count = 2 * marks->by_age.count + FIRST_PRUNING_COUNT;
}

static void add(struct marks *marks, struct place place)
{
    forget(marks, find(marks, place));
    if (marks->by_age.count >= marks->pruning_count)
        prune(marks);
    struct mark *mark = NEW(struct mark);
    *mark = (struct mark){.key = {place.run->priority, place_number(place)},
                          .backout_count = place_backout_count(place),
                          .made_ms = clock_steady_ms()};
    map_add(&marks->by_place, MAP_KEY(mark->key), mark);
    list_append(&marks->by_age, &mark->node);
}

static void lapse(struct timer *timer)
{
    struct marks *marks = QM_OWNER(timer, struct marks, lapse);
    struct qmgr *qmgr = marks->queue->qmgr;
    MQLONG interval_ms = object_number(catalog_qmgr(qmgr), ATTR_MARKINT);
    if (interval_ms == MQMMBI_UNLIMITED)
        return;
    LIST_EACH (mark, &marks->by_age, struct mark, node) {
        int64_t left_ms = mark->made_ms + interval_ms - clock_steady_ms();
        if (left_ms > 0) {
            timer_set(timer, qmgr->loop, left_ms, lapse);
            return;
        }
        forget(marks, mark);
        queue_rewind(marks->queue);
    }
}

void marks_reschedule(struct qmgr *qmgr)
{
    struct map_cursor cursor = {0};
    for (const struct object *object; (object = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        if (object->queue != NULL && object->queue->shared_marks != NULL)
            timer_set(&object->queue->shared_marks->lapse, qmgr->loop, 0, lapse);
}

void marks_apply(struct handle *handle, MQLONG options, struct place place)
{
    struct marks *shared = handle->queue->shared_marks;
    if (options & MQGMO_MARK_BROWSE_HANDLE) {
        if (handle->marks == NULL)
            handle->marks = marks_new(handle->queue);
        add(handle->marks, place);
    } else if (options & MQGMO_MARK_BROWSE_CO_OP) {
        add(shared, place);
        if (shared->lapse.event == NULL)
            timer_set(&shared->lapse, handle->queue->qmgr->loop, 0, lapse);
    } else if (options & MQGMO_UNMARK_BROWSE_HANDLE) {
        forget(handle->marks, find(handle->marks, place));
    } else if (options & MQGMO_UNMARK_BROWSE_CO_OP) {
        forget(shared, find(shared, place));
        queue_rewind(handle->queue);
    }
}
