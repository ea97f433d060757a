/* scan - reads a segment's entries in order, and judges the place where they end. */
#ifndef JOURNAL_SCAN_H
#define JOURNAL_SCAN_H

#include "journal/entry.h"
#include "journal/segment.h"

typedef qm_status entry_visitor(void *context, const struct entry *entry, struct fault *fault);

enum scan_verdict {
    SCAN_CLEAN_END,
    SCAN_SEGMENT_FULL, /* The journal goes on in the next segment. */
    SCAN_TORN_TAIL,    /* The last write did not finish, so nobody was told that it had. */
    SCAN_DAMAGE,       /* A later entry attests that the missing one was durable. */
};

struct scan {
    uint64_t next_index;
    size_t end_offset; /* Just after the last good entry. */
    enum scan_verdict verdict;
};

/* Shows `visit` each entry from `from_index` on. */
QM_MUST_USE qm_status scan_segment(const struct segment *segment, uint64_t from_index,
                                   entry_visitor *visit, void *context, struct scan *scan,
                                   struct fault *fault);

/* After SCAN_DAMAGE: moves the scan to the next intact entry, which the verdict says there is. */
QM_MUST_USE qm_status scan_skip_damage(const struct segment *segment, struct scan *scan,
                                       struct fault *fault);

/* Goes on from where the scan stands. */
QM_MUST_USE qm_status scan_resume(const struct segment *segment, uint64_t from_index,
                                  entry_visitor *visit, void *context, struct scan *scan,
                                  struct fault *fault);

#endif
