/* snapshot - a queue manager's definitions at one moment, in an order in which they can be made.
 * They travel as they are stored, which is compact, so that the core spends no time on wording.
 * Left out: temporary queues, and objects of a kind that cannot be defined. */
#ifndef ADMIN_DUMP_SNAPSHOT_H
#define ADMIN_DUMP_SNAPSHOT_H

#include "admin/admin.h"
#include "qmgr/object/catalog.h"

#define SERVICE_SNAPSHOT "snapshot" /* A selection -> a snapshot, or why not */

struct selection {
    unsigned families;            /* A bit for each. */
    char pattern[NAME_BYTES + 1]; /* A name, which may end in a star. */
    unsigned grant_types;         /* Of authority records: a bit for each object_type. */
    bool has_channel_rules, has_exchanges;
};

/* Zeroed means empty. */
struct snapshot {
    struct object *templates[KIND_COUNT]; /* Selected or not; NULL for a kind that has none. */
    struct object_list objects;
    struct writer commands; /* For what is no object. */
};

void selection_encode(const struct selection *selection, struct writer *out);
service_function snapshot_serve;

/* The caller frees the snapshot either way. */
QM_MUST_USE bool snapshot_decode(struct span bytes, struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

#endif
