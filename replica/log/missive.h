/* missive - a message of the Raft protocol, and its form on a link.
 * Format: type, term, index, index term, mark and flags (numbers); then, to the end, each entry's
 *         term (number), type (1) and content (bytes). */
#ifndef REPLICA_LOG_MISSIVE_H
#define REPLICA_LOG_MISSIVE_H

#include "base/rope.h"
#include "journal/entry.h"

enum { MISSIVE_MAX_ENTRIES = 128 };

enum missive_type {
    MISSIVE_APPEND = 1, /* Entries that follow `index`. The mark is the commit index. */
    MISSIVE_APPENDED, /* Synced up to `index`. The mark, unless 0, is an index that did not fit. */
    MISSIVE_CANVASS,  /* Asks for a vote, for a log that ends at `index`. */
    MISSIVE_VOTE,
    MISSIVE_TOO_FAR_BEHIND, /* The sender's journal reaches back only to `index`. */
    MISSIVE_STAND,          /* Hands over to the receiver, whose log must end at `index`. */
    MISSIVE_TYPE_LIMIT,
};

enum { MISSIVE_IS_TRIAL = 1, MISSIVE_IS_GRANTED = 2, MISSIVE_IS_INVITED = 4 };

struct missive {
    enum missive_type type;
    uint64_t term;
    uint64_t index, index_term;
    uint64_t mark;
    unsigned flags;
    size_t entry_count;
    struct entry *entries;
};

/* Entries are added after the head. A roster must travel alone, as libraft mistakes its index
 * unless it is the first that is new to the receiver. */
void missive_write_head(const struct missive *missive, struct rope *out);
void missive_write_entry(const struct entry *entry, struct blob *home, struct rope *out);

/* Refuses what libraft would assert on. The entries borrow from the bytes. */
QM_MUST_USE bool missive_decode(struct span bytes, struct missive *missive,
                                struct entry entries[MISSIVE_MAX_ENTRIES]);

#endif
