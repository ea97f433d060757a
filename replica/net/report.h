/* report - what each member tells the others, first on a link and then at every tick.
 * Format: id (8), group (16), standing and applied index (numbers), digest (8). */
#ifndef REPLICA_NET_REPORT_H
#define REPLICA_NET_REPORT_H

#include "base/bytes.h"
#include "base/random.h"

enum standing {
    STANDING_EMPTY,   /* In no group, and with no data. */
    STANDING_ALONE,   /* In no group, with data of its own. */
    STANDING_COPYING, /* Another's store. */
    STANDING_STANDBY,
    STANDING_ACTIVE,
    STANDING_LIMIT,
};

struct report {
    uint64_t id;
    uint8_t group[UUID_BYTES]; /* Zeros for none. */
    enum standing standing;
    uint64_t applied_index;
    uint64_t listed_digest; /* Of the members in its qm.ini. */
};

void report_encode(const struct report *report, struct writer *out);
QM_MUST_USE bool report_decode(struct span bytes, struct report *report);

#endif
