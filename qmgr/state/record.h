/* record - what the journal says happened. Records hold outcomes, never file offsets.
 * Format: a type (1), the unit of work (number), and then what the type lists. A place is a queue
 *         id, a priority and a message number. Only persistent messages are ever mentioned. */
#ifndef QMGR_STATE_RECORD_H
#define QMGR_STATE_RECORD_H

#include "message/message.h"
#include "qmgr/state/table.h"

enum record_type {
    RECORD_PUT = 1,        /* place, message */
    RECORD_GET = 2,        /* place */
    RECORD_SET = 3,        /* table, key, bytes */
    RECORD_ERASE = 4,      /* table, key */
    RECORD_PREPARE = 5,    /* bytes: the owner's tag */
    RECORD_COMMIT = 6,     /* origin */
    RECORD_BACK_OUT = 7,   /* nothing; adds to the backout counts */
    RECORD_RETURN = 8,     /* nothing; a back-out that leaves the counts alone */
    RECORD_STORED_PUT = 9, /* place; in a checkpoint, an uncommitted put that the store holds */
    RECORD_COPY = 10, /* place, the place of the unit's last put, message without that one's body */
    RECORD_TYPE_LIMIT,
};

/* Who committed, so that a client that lost its answer can be told the outcome. */
struct origin {
    uint64_t connection_id;
    uint64_t operation_number;
};

/* The put that journalled the body of a copy. */
struct original {
    uint64_t queue_id;
    uint64_t priority;
    uint64_t number;
};

struct record {
    enum record_type type;
    uint64_t unit_id;
    uint64_t queue_id;
    unsigned priority;
    uint64_t number;
    struct original original;
    struct message *message;
    char table[TABLE_NAME_BYTES];
    struct span key;
    struct span bytes;
    struct origin origin;
};

/* Writes all but the body of the message, which comes last. */
void record_encode_head(const struct record *record, struct writer *out);

/* The caller releases the message. Spans are borrowed from the reader. */
QM_MUST_USE qm_status record_decode(struct reader *in, struct record *record);

#endif
