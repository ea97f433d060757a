/* papers - the two small files that a member keeps beside its store and journal.
 *   data/ballot    who it is and how it has voted, which outlives a change of generation
 *   data/N/group   its group, and the point after which its journal is whole
 * Format: a version (4), the fields, and a checksum (8). Each is replaced atomically.
 * Threads: any; they block. */
#ifndef REPLICA_LOG_PAPERS_H
#define REPLICA_LOG_PAPERS_H

#include "qmgr/state/data_folder.h"
#include "replica/roster.h"

struct ballot {
    uint64_t id;
    uint64_t term;
    uint64_t voted_for;
};

/* A committed entry that the store reflects, and the members as of then. */
struct base {
    uint8_t group[UUID_BYTES];
    uint64_t index;
    uint64_t term;
    uint64_t roster_index;
    struct roster roster;
};

/* A member of no group that has no ballot is given one. */
QM_MUST_USE qm_status ballot_load(const struct data_folder *data, struct ballot *ballot,
                                  struct fault *fault);

/* A failure stops the daemon. */
void ballot_save(const struct data_folder *data, const struct ballot *ballot);

void base_encode(const struct base *base, struct writer *out);
void base_decode(struct reader *in, struct base *base);

QM_MUST_USE qm_status base_load(const struct data_folder *data, struct base *base,
                                struct fault *fault);

/* `offset` is as for data_folder_generation(). */
QM_MUST_USE qm_status base_save(const struct data_folder *data, int offset, const struct base *base,
                                struct fault *fault);

#endif
