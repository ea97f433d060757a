/* tour - visits the queues that someone may display, a slice in each turn of the loop.
 * Promise: a queue that exists throughout is visited once, though not all at the same moment.
 * Ownership: a tour lives inside its owner, who may free it in `finished`. */
#ifndef ADMIN_WATCH_TOUR_H
#define ADMIN_WATCH_TOUR_H

#include "admin/watch/paging.h"
#include "qmgr/client/client.h"
#include "qmgr/object/object.h"

struct tour {
    struct qmgr *qmgr;
    const struct client *viewer; /* NULL sees all. */
    struct paging paging;        /* Only its filter counts. */
    void (*visit)(struct tour *tour, struct object *queue);
    void (*finished)(struct tour *tour);

    struct map_walk walk;
    struct timer next_slice;
};

/* The owner has set the first group of fields, and zeroed the rest. */
void tour_start(struct tour *tour);
void tour_cancel(struct tour *tour);

#endif
