/* lane - the runs of one priority of one queue, in the order of their message numbers. */
#ifndef QMGR_QUEUE_LANE_H
#define QMGR_QUEUE_LANE_H

#include "base/memory.h"
#include "qmgr/queue/run.h"

#define NUMBER_NONE UINT64_MAX

struct lane_entry {
    struct run *run;
    struct bloom filter; /* The run's, so that passing over it does not touch it. */
};

struct lane {
    ARRAY(struct lane_entry) runs;
    size_t head; /* Runs before it have gone. */
    uint64_t next_number;
    size_t depth;
    uint64_t lowest_shown; /* Since waiting gets last looked, or NUMBER_NONE. */
};

struct lane *lane_new(void);
void lane_free(struct lane *lane); /* Not its runs. */

void lane_append(struct lane *lane, struct run *run);
void lane_note_filter(struct lane *lane, const struct run *run);
void lane_remove(struct lane *lane, const struct run *run);

/* Each gives NULL, or false, if there is none. */
struct run *lane_last(const struct lane *lane);
struct run *lane_run_from(const struct lane *lane, uint64_t number);
bool lane_find(const struct lane *lane, uint64_t number, struct place *out);
bool lane_next_available(const struct lane *lane, uint64_t from_number, struct place *out);

/* Passes over runs, from the one with that number on, that the probe rules out; but over no more
 * than `*allowance`, which it reduces. Gives the number to look on from. */
uint64_t lane_skip(const struct lane *lane, uint64_t from_number, const struct bloom_probe *probe,
                   size_t *allowance);

#endif
