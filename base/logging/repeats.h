/* repeats - decides which events are folded into a count, without clock, lock or output.
 * An event that keeps coming is written a few times and then only counted. Its count is reported
 * when it stops, at intervals while it goes on, and when its place is needed for another. */
#ifndef BASE_LOGGING_REPEATS_H
#define BASE_LOGGING_REPEATS_H

#include "base/logging/line.h"

enum {
    REPEATS_WATCHED = 32,
    REPEATS_WRITTEN = 5, /* A few alike may be separate happenings, each worth its time. */
    REPEATS_QUIET_MS = 2000,
    REPEATS_REPORT_MS = 30000,
};

struct repeat {
    struct log_entry entry;
    unsigned written; /* 0 for a free place. */
    uint64_t folded;
    int64_t last_seen_ms, first_folded_ms;
};

/* Starts out zeroed, but for the callback. */
struct repeats {
    void (*write)(const struct log_entry *entry, uint64_t repeats);
    struct repeat watched[REPEATS_WATCHED];
};

/* Writes the event, or counts it and returns true. */
bool repeats_add(struct repeats *repeats, const struct log_entry *entry, int64_t now_ms);

/* Writes the counts that are due, and returns whether others wait. INT64_MAX writes them all. */
bool repeats_report(struct repeats *repeats, int64_t now_ms);

#endif
