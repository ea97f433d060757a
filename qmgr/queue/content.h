/* content - a run's messages as the store holds them: for each, its slot (1) and its encoding.
 * Threads: content_gather() on the core; the rest on any. */
#ifndef QMGR_QUEUE_CONTENT_H
#define QMGR_QUEUE_CONTENT_H

#include "qmgr/queue/run.h"

/* Messages waiting to be written. */
struct content {
    enum store_area area;
    uint64_t id;
    struct bitmap slots;
    struct message **messages; /* One for each bit of `slots`. */
    struct writer filter;      /* To be its label; empty for scratch. */
};

/* Takes references to the run's messages for that area, whose content id must be set. */
struct content content_gather(const struct run *run, enum store_area area);

QM_MUST_USE qm_status content_write(struct store *store, const struct content *content,
                                    struct fault *fault);
void content_free(struct content *content);

/* Fills in, by slot, the messages that it could read. */
qm_status content_read(struct store *store, enum store_area area, uint64_t id,
                       struct message *messages[RUN_SLOTS], struct fault *fault);

#endif
