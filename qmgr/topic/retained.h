/* retained - the last publication that was put to each topic with MQPMO_RETAIN.
 * They are records of a table, so they change with the publisher's unit of work, and stay in
 * memory. Together they may take as much again as the queue manager's memory budget. */
#ifndef QMGR_TOPIC_RETAINED_H
#define QMGR_TOPIC_RETAINED_H

#include "qmgr/state/unit.h"
#include "qmgr/topic/topics.h"

/* Of strings. Zeroed means empty. */
struct topic_list {
    char **items;
    size_t count, capacity;
};

struct retained *retained_new(struct qmgr *qmgr);
void retained_free(struct retained *retained);

/* Discards those that are not persistent, or have expired. */
void retained_activate(struct qmgr *qmgr);

/* Gives an MQI reason, and changes nothing unless it is MQRC_NONE. */
QM_MUST_USE MQLONG retained_set(struct qmgr *qmgr, struct unit *unit, const char *topic,
                                const struct message *message, struct fault *fault);
void retained_clear(struct qmgr *qmgr, const char *topic);

bool retained_exists(struct qmgr *qmgr, const char *topic);

/* NULL for want of memory. It must exist. */
struct message *retained_load(const struct qmgr *qmgr, const char *topic);

/* The topics that have one, and match. A pattern with wildcards is tried against them all. */
struct topic_list retained_list(struct qmgr *qmgr, enum wildcard_scheme scheme,
                                const char *pattern);

void topic_list_sort(struct topic_list *list); /* And drops repeats. */
void topic_list_free(struct topic_list *list);

#endif
