#include "journal/survey.h"
#include "qmgr/care/inspection.h"
#include "qmgr/queue/content.h"
#include "qmgr/queue/queue.h"

static qm_status count_entry(void *context, const struct entry *entry, struct fault *fault)
{
    (void)entry;
    struct care *care = context;
    return care->progress("journal entries checked", ++care->entry_count, fault);
}

static qm_status read_run(struct store *store, const struct run *run, struct fault *fault)
{
    struct message *messages[RUN_SLOTS] = {0};
    qm_status status =
        content_read(store, STORE_DURABLE, run->content_ids[STORE_DURABLE], messages, fault);
    for (unsigned slot = 0; slot < RUN_SLOTS; slot++) {
        if (status == QM_OK && messages[slot] == NULL && bitmap_has(&run->present, slot))
            status = fault_set(fault, QM_DAMAGED, "the store lacks a message that its index lists");
        message_release(messages[slot]);
    }
    return status;
}

static qm_status check_run(void *context, struct run *run, struct fault *fault)
{
    struct care *care = context;
    struct qmgr *qmgr = run->queue->qmgr;
    if (run->content_ids[STORE_DURABLE] != 0 && read_run(qmgr->store, run, fault) != QM_OK) {
        inspection_note_lost(care, run, fault->text);
        return QM_OK;
    }
    care->message_count += bitmap_count(run->present);
    return care->progress("messages checked", care->message_count, fault);
}

static qm_status check_state(struct care *care, struct fault *fault)
{
    struct qmgr *qmgr = NULL;
    struct qmgr_settings settings = qmgr_default_settings();
    qm_status status = qmgr_open(data_folder_name(care->data), care->copy, &settings, &qmgr, fault);
    if (status == QM_NO_SPACE || status == QM_NO_MEMORY || status == QM_TOO_NEW)
        return status;
    if (status != QM_OK) {
        care_note_damage(care, fault->text);
        return QM_OK;
    }
    status = inspection_each_run(qmgr, check_run, care, fault);
    if (status == QM_OK && care->damage_count == 0 &&
        store_check_labels(qmgr->store, fault) != QM_OK) {
        fault_prefix(fault, "no message is lost, but gets by id are slower");
        care_note_damage(care, fault->text);
    }
    qmgr_free(qmgr);
    return status;
}

qm_status care_verify(struct care *care, struct fault *fault)
{
    struct journal_options journal = data_folder_journal(care->data);
    struct surveyor surveyor = {count_entry, care_note_damage, care, false};
    qm_status status = survey_journal(&journal, &surveyor, fault);
    if (status != QM_OK || care->damage_count > 0)
        return status;
    if (surveyor.has_torn_tail) {
        care->tell(TORN_TAIL_FINDING);
        status = care_wipe_tail(care, fault);
    }
    return status == QM_OK ? check_state(care, fault) : status;
}
