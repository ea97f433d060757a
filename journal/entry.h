/* entry - the unit of the journal, and its form on disk.
 * Format: checksum (8), index (8), term (8), synced index (8), length (4), type (4), records.
 * The checksum covers all that follows it, seeded with the segment's salt, so that neither what a
 * recycled segment held before nor the body of a message can pass for an entry. The synced index
 * says how far the journal was durable when this was written: it tells damage from a torn tail. */
#ifndef JOURNAL_ENTRY_H
#define JOURNAL_ENTRY_H

#include "base/bytes.h"

#define ENTRY_HEADER_BYTES ((size_t)40)
#define ENTRY_MAX_BYTES (256 * KIB)

enum entry_type {
    ENTRY_RECORDS = 1,
    ENTRY_FIRST_PART = 2, /* A record too long for one entry is spread over several in a row. */
    ENTRY_MIDDLE_PART = 3,
    ENTRY_LAST_PART = 4,
    ENTRY_END_OF_SEGMENT = 5, /* Takes no index. Shows that a later segment must exist. */
    ENTRY_BARRIER = 6,        /* Empty. Its commit shows a replica that it leads. */
    ENTRY_ROSTER = 7,         /* The members of a group of replicas, from here on. */
    ENTRY_TYPE_LIMIT,
};

struct entry {
    uint64_t index;
    uint64_t term;
    enum entry_type type;
    struct span records;
};

static inline bool entry_has_records(const struct entry *entry)
{
    return entry->type <= ENTRY_LAST_PART;
}

/* The target holds ENTRY_HEADER_BYTES and the records. */
void entry_encode(const struct entry *entry, uint64_t synced_index, uint64_t salt, uint8_t *target);

/* Whether an intact entry starts the bytes. Its index is filled in either way. */
bool entry_decode(struct span bytes, uint64_t salt, struct entry *entry, uint64_t *synced_index);

#endif
