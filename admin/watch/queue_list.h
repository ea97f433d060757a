/* queue_list - one page of the queues that a client may display, with totals over all that pass
 * its filter. docs/console.md lists the fields. */
#ifndef ADMIN_WATCH_QUEUE_LIST_H
#define ADMIN_WATCH_QUEUE_LIST_H

#include "admin/watch/tour.h"

struct queue_list;

/* The parameters are paging's, and "sort". `finished` comes later, and owns the answer. The list is
 * the caller's to free, which also cancels it. */
QM_MUST_USE qm_status queue_list_start(struct client *client, const json_t *parameters,
                                       void (*finished)(void *owner, json_t *answer), void *owner,
                                       struct queue_list **out, struct fault *fault);
void queue_list_free(struct queue_list *list);

/* One row. */
json_t *queue_list_describe(struct object *queue);

#endif
