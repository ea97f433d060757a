/* table - all durable state other than messages, as (table, key, bytes) records.
 * The queue manager keeps them without knowing their meaning, and tells each table's owner of
 * changes. They change only through a unit of work. Borrowed values last until the next change. */
#ifndef QMGR_STATE_TABLE_H
#define QMGR_STATE_TABLE_H

#include "qmgr/qmgr.h"

enum { TABLE_NAME_BYTES = 32 };

/* `value` is NULL for a record that has been erased. */
typedef void table_visitor(void *context, const char *table, struct span key,
                           const struct span *value);

struct tables *tables_new(void);
void tables_free(struct tables *tables);

bool table_get(const struct qmgr *qmgr, const char *table, struct span key, struct span *value);
void table_each(const struct qmgr *qmgr, const char *table, table_visitor *visit, void *context);
void table_watch(struct qmgr *qmgr, const char *table, table_visitor *changed, void *context);

/* For units of work, recovery and the checkpoint. */
void table_apply(struct qmgr *qmgr, const char *name, struct span key, const struct span *value);
void tables_take_changes(struct qmgr *qmgr, table_visitor *visit, void *context);

#endif
