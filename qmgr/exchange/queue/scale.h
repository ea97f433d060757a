/* scale - weighs the bodies of a queue's ready messages, for x-max-length-bytes. It remembers each
 * one's length, as the message itself may leave memory.
 * Messages from before it was made count only once scale_catch_up() has read them. */
#ifndef QMGR_EXCHANGE_QUEUE_SCALE_H
#define QMGR_EXCHANGE_QUEUE_SCALE_H

#include "qmgr/queue/queue.h"

struct scale *scale_new(void);
void scale_free(struct scale *scale);

/* For the queue, as a message is put or becomes ready again, and as it ceases to be either. The
 * first may be repeated. They do nothing unless the queue has a scale. */
void scale_add(struct place place);
void scale_subtract(struct place place);

/* For the queue, once the message has gone. */
void scale_forget(struct place place);

/* Returns true if it stopped only to let others run. If it waits for a run, the pager will stir the
 * queue. */
bool scale_catch_up(struct scale *scale, struct queue *queue);
bool scale_is_behind(const struct scale *scale);

uint64_t scale_bytes(const struct scale *scale);

#endif
