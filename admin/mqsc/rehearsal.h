/* rehearsal - what a script's definitions would come to, kept apart from the catalog. */
#ifndef ADMIN_MQSC_REHEARSAL_H
#define ADMIN_MQSC_REHEARSAL_H

#include "admin/mqsc/records.h"
#include "qmgr/object/catalog.h"

/* Zeroed means no change yet. */
struct rehearsal {
    struct map by_name[FAMILY_COUNT];
    struct map by_topic_string;
    ARRAY(struct outcome_of_name *) in_order;
    struct rehearsed_records records;
};

/* The object as it would be; NULL if there would be none. One that is rehearsed has no queue. */
struct object *rehearsal_find(const struct rehearsal *rehearsal, const struct qmgr *qmgr,
                              enum family family, const char *name);

struct object *rehearsal_topic_at(const struct rehearsal *rehearsal, const struct qmgr *qmgr,
                                  const char *string);

/* Takes over the draft; NULL rehearses a deletion. */
void rehearsal_set(struct rehearsal *rehearsal, enum family family, const char *name,
                   struct object *draft);

/* One line for each object that would be added (+), changed (~) or deleted (-). */
void rehearsal_describe(const struct rehearsal *rehearsal, const struct qmgr *qmgr,
                        struct writer *out);
void rehearsal_free(struct rehearsal *rehearsal);

#endif
