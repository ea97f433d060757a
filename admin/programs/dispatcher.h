/* dispatcher - the daemon's own trigger monitor.
 * Promise: at most max_running programs run at once, and queues take turns. Only an EVERY queue has
 *          several. A program that fails is started again while messages wait, after a pause that
 *          doubles each time; one that triggers itself without taking a message is slowed likewise.
 */
#ifndef ADMIN_PROGRAMS_DISPATCHER_H
#define ADMIN_PROGRAMS_DISPATCHER_H

#include "admin/programs/programs.h"

struct dispatch_status {
    bool is_capped;   /* Its program is due, and waits for others to end. */
    int64_t pause_ms; /* What is left of its back-off. */
};

struct dispatcher *dispatcher_start(struct programs *programs);

/* The settings have changed. */
void dispatcher_review(struct dispatcher *dispatcher);
void dispatcher_free(struct dispatcher *dispatcher);

/* The dispatcher may be NULL. */
struct dispatch_status dispatcher_status(const struct dispatcher *dispatcher, const char *queue);

#endif
