/* unit - a unit of work: puts, gets and table changes that take effect together or not at all.
 * Every change is made through one, even a lone put. Each function changes memory at once and
 * journals what must last; recovery calls the same functions with the journal silent.
 * A unit may be used again once it has ended. A prepared unit outlives its client and a restart,
 * until whoever knows its tag decides it.
 * An index returned is the one to wait for before revealing the outcome; 0 needs no wait. */
#ifndef QMGR_STATE_UNIT_H
#define QMGR_STATE_UNIT_H

#include "qmgr/queue/queue.h"
#include "qmgr/state/record.h"

struct unit;

struct units *units_new(void);
void units_free(struct units *units);

struct unit *unit_new(struct qmgr *qmgr);
void unit_free(struct unit *unit); /* It must be empty, or have ended. */

/* Durable puts that follow each other in a unit and share a body, as those made by message_copy()
 * do, journal it once. */
struct place unit_put(struct unit *unit, struct queue *queue, unsigned priority,
                      struct message *message);

/* For a non-persistent message that appears when the unit ends, even by a back-out. */
void unit_put_regardless(struct unit *unit, struct queue *queue, unsigned priority,
                         struct message *message);
void unit_get(struct unit *unit, struct place place);
void unit_set(struct unit *unit, const char *table, struct span key, struct span value);
void unit_erase(struct unit *unit, const char *table, struct span key);

uint64_t unit_prepare(struct unit *unit, struct span tag);
uint64_t unit_commit(struct unit *unit, struct origin origin);
uint64_t unit_back_out(struct unit *unit);
uint64_t unit_return(struct unit *unit); /* A back-out that no program is to blame for. */

/* Before a temporary queue goes: forgets the unit's work on it, none of which is journalled. */
void unit_forsake(struct unit *unit, struct queue *queue);

bool unit_is_journalled(const struct unit *unit);
size_t unit_message_count(const struct unit *unit);
size_t unit_count_on(const struct unit *unit, const struct queue *queue, bool gets); /* Or puts. */
size_t unit_change_bytes(const struct unit *unit); /* Of its changes to tables. */
struct span unit_tag(const struct unit *unit);

/* Changes one record, in a unit of its own; NULL erases it. */
uint64_t unit_change_record(struct qmgr *qmgr, const char *table, struct span key,
                            const struct span *value);

/* Visits the prepared units, oldest first. */
void units_each_prepared(struct qmgr *qmgr, void (*visit)(void *context, struct unit *unit),
                         void *context);

/* The index of the latest commit: wait for it before revealing state at large. */
uint64_t units_last_commit_index(const struct qmgr *qmgr);

/* A lane that is loaded from the store forgets the numbers of messages that have gone, and other
 * replicas may not have. So one that takes over numbers its puts above all that were journalled. */
struct numbering {
    uint64_t highest;
    uint64_t floor;
};

static inline void numbering_note(struct numbering *numbering, uint64_t number)
{
    numbering->highest = QM_MAX(numbering->highest, number);
}

/* For recovery and the checkpoint. */
struct numbering *units_numbering(const struct qmgr *qmgr);
struct unit *unit_resume(struct qmgr *qmgr, uint64_t id);
void unit_resume_put(struct unit *unit, struct place hidden);
void unit_remember_body(struct unit *unit, const struct record *put);
QM_MUST_USE bool unit_restore_body(const struct unit *unit, const struct record *copy);
size_t units_back_out_unprepared(struct qmgr *qmgr);
void units_encode_open(const struct qmgr *qmgr, struct writer *out);

#endif
