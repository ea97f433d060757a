#include "qmgr/qmgr.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "qmgr/access/access.h"
#include "qmgr/access/policy.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/upkeep/expiry.h"
#include "qmgr/client/upkeep/poison.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/object/catalog.h"
#include "qmgr/object/defaults.h"
#include "qmgr/queue/pager.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/data_folder.h"
#include "qmgr/state/replay/following.h"
#include "qmgr/state/replay/recovery.h"
#include "qmgr/state/space.h"
#include "qmgr/state/table.h"
#include "qmgr/state/unit.h"
#include "qmgr/store/store.h"
#include "qmgr/topic/topics.h"

#include <stdlib.h>

enum { POOL_MAX_THREADS = 16, POOL_IDLE_MS = 5000 };

struct qmgr_settings qmgr_default_settings(void)
{
    return (struct qmgr_settings){
        .memory_bytes = 128 * MIB,
        .checkpoint_bytes = 64 * MIB,
        .max_connections = 20000,
        .max_queues = 200000,
        .max_correlations = 200000,
        .correlation_life_us = (size_t)24 * 3600 * 1000 * 1000,
        .quiesce_us = 2 * 1000 * 1000,
        .spin_us = 1000,
    };
}

qm_status qmgr_open(const char *name, const char *folder, const struct qmgr_settings *settings,
                    struct qmgr **out, struct fault *fault)
{
    struct qmgr *qmgr = NEW(struct qmgr);
    TEXT_COPY(qmgr->name, name);
    qmgr->folder = memory_text(folder);
    qmgr->settings = *settings;
    qmgr->loop = loop_new();
    qmgr->pool = pool_new("worker", POOL_MAX_THREADS, POOL_IDLE_MS);
    random_fill(&qmgr->next_unique, sizeof qmgr->next_unique);
    qmgr->started_ms = clock_wall_ms();
    qmgr->start_label = qmgr->next_unique;
    qmgr->tables = tables_new();
    qmgr->units = units_new();
    qmgr->pager = pager_new(qmgr);
    qmgr->checkpointer = checkpointer_new(qmgr);
    qmgr->topics = topics_new(qmgr);
    qmgr->catalog = catalog_new(qmgr);
    qmgr->access = access_new(qmgr);

    qm_status status = data_folder_open(folder, name, qmgr->uuid, &qmgr->data, fault);
    if (status == QM_OK) {
        qmgr->space = space_new(qmgr);
        qmgr->is_replicated = data_folder_is_replicated(qmgr->data);
        status = qmgr->is_replicated ? following_load(qmgr, fault) : recovery_run(qmgr, fault);
    }
    if (status != QM_OK) {
        qmgr_free(qmgr);
        return status;
    }
    *out = qmgr;
    return QM_OK;
}

void qmgr_activate(struct qmgr *qmgr)
{
    if (qmgr->is_replicated)
        following_end(qmgr);
    else
        space_start(qmgr->space);
    size_t backed_out = units_back_out_unprepared(qmgr);
    if (backed_out > 0)
        log_info(qmgr->name, "units of work that were left open, now backed out: %zu", backed_out);
    defaults_supply(qmgr);
    login_policy_review(qmgr);
    broker_start(qmgr);
    dynamic_delete_temporary(qmgr);
    topics_activate(qmgr);
    qmgr->sweeper = sweeper_start(qmgr);
    qmgr->is_active = true;
    poison_start(qmgr);
}

void qmgr_await_journal(struct qmgr *qmgr)
{
    const struct journal_progress *progress = appender_progress(qmgr->appender);
    while (progress->committed_index < progress->appended_index &&
           !appender_is_renounced(qmgr->appender)) {
        appender_hurry(qmgr->appender);
        loop_turn(qmgr->loop);
    }
}

void qmgr_renounce(struct qmgr *qmgr)
{
    qmgr->is_active = false;
    qmgr->is_renounced = true;
    appender_renounce(qmgr->appender);
    data_folder_regret(qmgr->data);
}

void qmgr_settle(struct qmgr *qmgr)
{
    QM_ASSERT(qmgr->clients.count == 0);
    qmgr->is_active = false;
    following_end(qmgr);
    sweeper_free(qmgr->sweeper);
    qmgr->sweeper = NULL;
    poison_stop(qmgr);
    broker_stop(qmgr);
    if (!qmgr->is_renounced && !qmgr->is_replicated)
        checkpoint_finish(qmgr);
    pool_free(qmgr->pool);
    qmgr->pool = NULL;
    if (qmgr->appender != NULL) /* A replica may have failed to open its journal. */
        loop_settle(qmgr->loop);
}

void qmgr_free(struct qmgr *qmgr)
{
    pool_free(qmgr->pool);
    sweeper_free(qmgr->sweeper);
    poison_stop(qmgr);
    broker_stop(qmgr);
    following_end(qmgr);
    units_free(qmgr->units);
    access_free(qmgr->access);
    catalog_free(qmgr->catalog);
    topics_free(qmgr->topics);
    checkpointer_free(qmgr->checkpointer);
    appender_free(qmgr->appender);
    pager_free(qmgr->pager);
    tables_free(qmgr->tables);
    store_close(qmgr->store);
    space_free(qmgr->space);
    data_folder_close(qmgr->data);
    loop_free(qmgr->loop);
    free(qmgr->folder);
    free(qmgr);
}
