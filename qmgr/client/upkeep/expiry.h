/* expiry - discards messages whose time is up: when a get reaches one, and in a regular sweep. */
#ifndef QMGR_CLIENT_UPKEEP_EXPIRY_H
#define QMGR_CLIENT_UPKEEP_EXPIRY_H

#include "qmgr/queue/queue.h"

/* The message is shown, and in memory. Sends the report that it asks for. */
void expiry_discard(struct place place);

/* Sweeps every EXPRYINT seconds, a slice at a time, reading only runs that hold something expired.
 */
struct sweeper *sweeper_start(struct qmgr *qmgr);
void sweeper_reschedule(struct sweeper *sweeper);

/* A run has been paged in. If memory is short, it will be gone again by the next turn. */
void sweeper_resume(struct sweeper *sweeper);
void sweeper_free(struct sweeper *sweeper);

#endif
