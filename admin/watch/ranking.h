/* ranking - keeps the first few of many names, without ever sorting them all at once. */
#ifndef ADMIN_WATCH_RANKING_H
#define ADMIN_WATCH_RANKING_H

#include "base/memory.h"
#include "message/name.h"

struct rank {
    double score;
    char name[NAME_BYTES];
};

/* The order is by rising score, and then by name. The owner frees `heap.items`. */
struct ranking {
    size_t wanted;
    bool reverses_names;
    ARRAY(struct rank) heap; /* With the last of them at its root. */
};

void ranking_offer(struct ranking *ranking, double score, const char *name);

/* There must be one. */
struct rank ranking_take_last(struct ranking *ranking);

#endif
