#include "qmgr/care/inspection.h"

#include "base/clock.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/queue.h"

#include <stdlib.h>

static qm_status visit_lane(const struct lane *lane, run_visitor *visit, void *context,
                            struct fault *fault)
{
    qm_status status = QM_OK;
    uint64_t number = 0;
    for (struct run *run; status == QM_OK && (run = lane_run_from(lane, number)) != NULL;) {
        number = run->first_number + run->used_slots;
        status = visit(context, run, fault);
    }
    return status;
}

qm_status inspection_each_run(struct qmgr *qmgr, run_visitor *visit, void *context,
                              struct fault *fault)
{
    struct object_list objects = catalog_list(qmgr, FAMILY_QUEUE, "*");
    qm_status status = QM_OK;
    for (size_t i = 0; i < objects.count; i++) {
        const struct queue *queue = objects.items[i]->queue;
        for (unsigned priority = 0; queue != NULL && priority < LANE_COUNT; priority++)
            if (status == QM_OK && queue->lanes[priority] != NULL)
                status = visit_lane(queue->lanes[priority], visit, context, fault);
    }
    free(objects.items);
    return status;
}

void inspection_note_lost(struct care *care, const struct run *run, const char *cause)
{
    char when[32];
    struct tm opened = clock_utc(run->opened_ms);
    strftime(when, sizeof when, "%FT%TZ", &opened);
    char *text = memory_format(
        "queue %s: unreadable messages: %u, of priority %u, from about %s: %s",
        run->queue->object->name, bitmap_count(run->present), run->priority, when, cause);
    care_note_damage(care, text);
    free(text);
}
