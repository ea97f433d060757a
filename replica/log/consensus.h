/* consensus - libraft, which decides elections, replication and commits, and does no I/O. Nothing
 * else includes raft.h. The library's snapshot is the logbook's base.
 * Promise: a term or vote is on disk before any missive that follows from it is sent.
 * Threads: the core. A handler must not call back into what steps the library. */
#ifndef REPLICA_LOG_CONSENSUS_H
#define REPLICA_LOG_CONSENSUS_H

#include "replica/log/logbook.h"
#include "replica/log/missive.h"

struct consensus;

struct consensus_handler {
    /* MISSIVE_APPEND comes with the count of its entries only. */
    void (*send)(void *context, uint64_t id, const struct missive *missive);
    void (*stepped)(void *context);
};

struct consensus *consensus_start(struct logbook *logbook, struct ballot *ballot,
                                  int64_t election_ms, const struct consensus_handler *handler,
                                  void *context);
void consensus_free(struct consensus *consensus);

/* While it is paused it hears nothing and starts no election, like a member that is down. */
void consensus_pause(struct consensus *consensus, bool is_paused);

/* Returns false if only a copy of the sender's store can bring this member up to date. */
QM_MUST_USE bool consensus_receive(struct consensus *consensus, uint64_t id,
                                   struct missive *missive);

/* Only for the leader. It fills in their terms. A roster needs the last one to have committed. */
void consensus_submit(struct consensus *consensus, struct entry *entries, size_t count);

/* Only for the leader, who may submit nothing afterwards, and may ask again. */
void consensus_hand_over(struct consensus *consensus, uint64_t id);

/* The logbook's `synced_index`, or its base, has risen. */
void consensus_note_synced(struct consensus *consensus);
void consensus_note_base(struct consensus *consensus);

uint64_t consensus_leader(struct consensus *consensus);       /* 0 if none is known. */
uint64_t consensus_commit_index(struct consensus *consensus); /* It never falls. */

/* How far the leader knows a member to have synced; 0 for anyone else. */
uint64_t consensus_match_index(struct consensus *consensus, uint64_t id);

#endif
