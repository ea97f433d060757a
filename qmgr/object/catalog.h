/* catalog - the objects that a queue manager has. It owns one table for each family.
 * An object keeps its address while it exists, through every change; a local queue keeps its
 * messages too. Saving and deleting are committed at once, and check nothing. */
#ifndef QMGR_OBJECT_CATALOG_H
#define QMGR_OBJECT_CATALOG_H

#include "base/map.h"
#include "qmgr/object/object.h"
#include "qmgr/qmgr.h"

struct object_list {
    struct object **items;
    size_t count, capacity;
};

struct catalog *catalog_new(struct qmgr *qmgr);
void catalog_free(struct catalog *catalog);

struct object *catalog_find(const struct qmgr *qmgr, enum family family, const char *name);
struct object *catalog_qmgr(const struct qmgr *qmgr);
struct queue *catalog_queue_by_id(const struct qmgr *qmgr, uint64_t id);
size_t catalog_count(const struct qmgr *qmgr, enum family family);

/* In no order, as map_next(). */
struct object *catalog_next(const struct qmgr *qmgr, enum family family, struct map_cursor *cursor);

/* As map_walk_on(), for work that takes many turns of the loop. The values are objects. */
bool catalog_walk_on(const struct qmgr *qmgr, enum family family, struct map_walk *walk,
                     size_t count, void (*visit)(void *context, void *object), void *context);

/* In order of name. The caller frees `items`. */
struct object_list catalog_list(const struct qmgr *qmgr, enum family family, const char *pattern);

/* Visits the local queues whose INITQ has that name. */
bool catalog_is_initiation_queue(const struct qmgr *qmgr, const char *name);
void catalog_each_initiated(const struct qmgr *qmgr, const char *name,
                            void (*visit)(struct queue *queue));

/* Frees the draft, and returns the catalog's own object. One of that name must be of that kind. */
struct object *catalog_save(struct qmgr *qmgr, struct object *draft);

/* It must have no open handle and no uncommitted message. A queue's messages go with it. */
void catalog_delete(struct qmgr *qmgr, struct object *object);

/* On the same terms, discards a local queue's messages. The object is replaced by its like. */
void catalog_empty(struct qmgr *qmgr, struct object *object);

#endif
