/* records - what commands keep in tables rather than in objects, changed for real or in a
 * rehearsal. */
#ifndef ADMIN_MQSC_RECORDS_H
#define ADMIN_MQSC_RECORDS_H

#include "base/map.h"
#include "base/memory.h"
#include "qmgr/qmgr.h"

struct execution;

struct record_kind {
    const char *table;

    /* Writes the commands that would make the record, a line each. */
    void (*format)(struct span key, struct span value, struct writer *out);
};

/* Zeroed means no change yet. */
struct rehearsed_records {
    struct map by_key;
    ARRAY(struct rehearsed_record *) in_order;
};

/* The value is borrowed until the next change. NULL erases. */
bool execution_get_record(const struct execution *execution, const struct record_kind *kind,
                          const struct writer *key, struct span *value);
void execution_change_record(struct execution *execution, const struct record_kind *kind,
                             const struct writer *key, const struct writer *value);

/* A line for each command whose effect would go (-) or come (+). */
void rehearsed_records_describe(const struct rehearsed_records *records, const struct qmgr *qmgr,
                                struct writer *out);
void rehearsed_records_free(struct rehearsed_records *records);

#endif
