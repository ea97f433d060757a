/* excerpt - reads entries by index from a journal that is being written.
 * Threads: any, but it blocks. The entries asked for must be synced, and must not be replaced. */
#ifndef JOURNAL_EXCERPT_H
#define JOURNAL_EXCERPT_H

#include "journal/scribe.h"

/* Zeroed, it is ready. It remembers its place, so that reading on is cheap; zero `segment_index`
 * after a cut. */
struct excerpt {
    struct batch batch;
    uint64_t segment_index;
    struct scan scan;
};

/* Replaces the batch by entries from `first_index` on: at least one, up to `last_index` or about
 * a MiB. Each has a blob of its own. */
QM_MUST_USE qm_status excerpt_read(struct excerpt *excerpt, const struct journal_options *options,
                                   struct shelf *shelf, uint64_t first_index, uint64_t last_index,
                                   struct fault *fault);

#endif
