#include "qmgr/state/replay/recovery.h"

#include "qmgr/state/checkpoint.h"
#include "qmgr/state/data_folder.h"
#include "qmgr/state/gate.h"
#include "qmgr/state/replay/image.h"

static qm_status replay_entry(void *applier, const struct entry *entry, struct fault *fault)
{
    return apply_entry(applier, entry, fault);
}

static void on_journal_progress(void *checkpointer)
{
    checkpoint_review(checkpointer);
}

qm_status recovery_load_store(struct applier *applier, struct fault *fault)
{
    struct qmgr *qmgr = applier->qmgr;
    struct summary summary = {0};
    qm_status status = store_open(data_folder_store(qmgr->data), false, &qmgr->store, fault);
    if (status == QM_OK)
        status = image_load(applier, &summary, fault);
    if (status == QM_OK)
        status = store_require_contents(qmgr->store, fault);
    if (status == QM_OK)
        checkpoint_resume(qmgr->checkpointer, &summary);
    return status;
}

qm_status recovery_adopt_journal(struct qmgr *qmgr, struct journal *journal, struct fault *fault)
{
    qm_status status = store_remove_strays(qmgr->store, fault);
    if (status == QM_OK)
        qmgr->appender = appender_start(journal, qmgr->loop, qmgr->pool, on_journal_progress,
                                        qmgr->checkpointer);
    else
        journal_close(journal);
    return status;
}

qm_status recovery_run(struct qmgr *qmgr, struct fault *fault)
{
    struct applier applier = {.qmgr = qmgr};
    struct journal *journal = NULL;
    struct journal_options options = data_folder_journal(qmgr->data);
    int gate = gate_enter(qmgr->folder);
    qm_status status = recovery_load_store(&applier, fault);
    if (status == QM_OK)
        status = journal_open(&options, checkpoint_index(qmgr) + 1, replay_entry, &applier,
                              &journal, fault);
    if (status == QM_OK)
        status = recovery_adopt_journal(qmgr, journal, fault);
    gate_leave(gate);
    applier_finish(&applier);
    return status;
}
