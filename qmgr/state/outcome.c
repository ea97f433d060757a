#include "qmgr/state/outcome.h"

#include "base/clock.h"
#include "base/log.h"

#define TABLE "outcome"

void outcome_keep(struct qmgr *qmgr, struct unit *unit, struct span session, struct span bytes)
{
    struct writer record = {0};
    write_u64(&record, (uint64_t)clock_wall_ms());
    write_bytes(&record, bytes.bytes, bytes.length);
    if (record.failed)
        qm_fatal("out of memory for a unit of work");
    struct span value = writer_span(&record);
    if (unit_is_journalled(unit))
        unit_set(unit, TABLE, session, value);
    else
        table_apply(qmgr, TABLE, session, &value);
    writer_free(&record);
}

struct span outcome_find(const struct qmgr *qmgr, struct span session)
{
    struct span value;
    if (!table_get(qmgr, TABLE, session, &value))
        return value;
    struct reader in = reader_of(value);
    read_u64(&in);
    return read_rest(&in);
}

void outcome_forget(struct qmgr *qmgr, struct span session)
{
    struct span value;
    if (table_get(qmgr, TABLE, session, &value))
        unit_change_record(qmgr, TABLE, session, NULL);
}

struct expiry {
    struct unit *unit;
    int64_t kept_before_ms;
};

static void erase_if_old(void *context, const char *table, struct span key,
                         const struct span *value)
{
    struct expiry *expiry = context;
    struct reader in = reader_of(*value);
    if ((int64_t)read_u64(&in) < expiry->kept_before_ms)
        unit_erase(expiry->unit, table, key);
}

void outcomes_expire(struct qmgr *qmgr, int64_t kept_before_ms)
{
    struct expiry expiry = {unit_new(qmgr), kept_before_ms};
    table_each(qmgr, TABLE, erase_if_old, &expiry);
    unit_commit(expiry.unit, (struct origin){0});
    unit_free(expiry.unit);
}
