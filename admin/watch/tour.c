#include "admin/watch/tour.h"

#include "message/amqp/alias.h"
#include "qmgr/client/authority.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"

enum { SLICE_QUEUES = 1024 };

static void consider(void *context, void *object)
{
    struct tour *tour = context;
    struct object *queue = object;
    bool is_wanted =
        paging_admits(&tour->paging, queue->name) ||
        (name_is_alias(queue->name) && paging_admits(&tour->paging, queue_long_name(queue)));
    if (is_wanted && (tour->viewer == NULL ||
                      authority_allows(tour->viewer, OBJTYPE_QUEUE, queue->name, RIGHT_DSP)))
        tour->visit(tour, queue);
}

static void on_slice(struct timer *timer)
{
    struct tour *tour = QM_OWNER(timer, struct tour, next_slice);
    if (catalog_walk_on(tour->qmgr, FAMILY_QUEUE, &tour->walk, SLICE_QUEUES, consider, tour))
        tour_start(tour);
    else
        tour->finished(tour);
}

void tour_start(struct tour *tour)
{
    timer_set(&tour->next_slice, tour->qmgr->loop, 0, on_slice);
}

void tour_cancel(struct tour *tour)
{
    timer_cancel(&tour->next_slice);
}
