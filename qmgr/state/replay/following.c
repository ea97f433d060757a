#include "qmgr/state/replay/following.h"

#include "base/log.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/gate.h"
#include "qmgr/state/replay/recovery.h"
#include "qmgr/state/space.h"
#include "qmgr/state/unit.h"

#include <stdlib.h>

qm_status following_load(struct qmgr *qmgr, struct fault *fault)
{
    if (!qmgr->settings.is_member)
        return fault_set(fault, QM_INVALID,
                         "%s belongs to a group of replicas, and needs its [replica] section; "
                         "docs/high-availability.md shows how to run it alone",
                         qmgr->name);
    qmgr->applier = NEW(struct applier);
    qmgr->applier->qmgr = qmgr;
    int gate = gate_enter(qmgr->folder);
    qm_status status = recovery_load_store(qmgr->applier, fault);
    gate_leave(gate);
    return status;
}

qm_status following_begin(struct qmgr *qmgr, struct journal *journal, struct keeper *keeper,
                          struct fault *fault)
{
    qm_status status = recovery_adopt_journal(qmgr, journal, fault);
    if (status != QM_OK)
        return status;
    appender_entrust(qmgr->appender, keeper, checkpoint_index(qmgr));
    space_start(qmgr->space);
    return QM_OK;
}

void following_apply(struct qmgr *qmgr, const struct entry *entry)
{
    struct fault fault;
    if (apply_entry(qmgr->applier, entry, &fault) != QM_OK)
        qm_fatal("%s; remove this member's data, and it will copy another's", fault.text);
    appender_commit(qmgr->appender, entry);
}

/* A replay could not start in the middle of a long record. */
bool following_may_cut(const struct qmgr *qmgr)
{
    return qmgr->applier != NULL && qmgr->applier->parts.length == 0;
}

bool following_has_room(const struct qmgr *qmgr)
{
    return !following_may_cut(qmgr) || checkpoint_has_room(qmgr);
}

void following_end(struct qmgr *qmgr)
{
    if (qmgr->applier == NULL)
        return;
    /* A stored run may end in slots that only non-persistent messages used. */
    struct numbering *numbering = units_numbering(qmgr);
    numbering->floor = numbering->highest + RUN_SLOTS;
    applier_finish(qmgr->applier);
    free(qmgr->applier);
    qmgr->applier = NULL;
}
