#include "journal/scribe.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread/spin.h"
#include "base/thread/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct scribe {
    struct journal *journal;
    struct loop *core;
    scribe_listener *written;
    void *context;
    pthread_t thread;
    struct task telling;
    struct spin spin;
    atomic_bool has_work, may_spin;

    pthread_mutex_t lock; /* Guards all below. */
    pthread_cond_t arrived;
    struct batch waiting;
    struct scribe_report report;
    bool is_telling;
    bool stopping;
};

void batch_add(struct batch *batch, const struct entry *entry, struct blob *home)
{
    *ARRAY_ADD(&batch->entries) = *entry;
    *ARRAY_ADD(&batch->homes) = home;
}

void batch_add_copy(struct batch *batch, const struct entry *entry)
{
    struct blob *home = blob_new(entry->records.length);
    if (home == NULL)
        qm_fatal("out of memory for the journal");
    if (entry->records.length > 0)
        memcpy(home->bytes, entry->records.bytes, entry->records.length);
    struct entry copy = *entry;
    copy.records.bytes = home->bytes;
    batch_add(batch, &copy, home);
}

size_t batch_clear(struct batch *batch)
{
    size_t record_bytes = 0;
    for (size_t i = 0; i < batch->entries.count; i++) {
        record_bytes += batch->entries.items[i].records.length;
        if (batch->homes.items[i] == NULL)
            free((void *)batch->entries.items[i].records.bytes);
        blob_release(batch->homes.items[i]);
    }
    batch->entries.count = batch->homes.count = 0;
    return record_bytes;
}

void batch_free(struct batch *batch)
{
    batch_clear(batch);
    free(batch->entries.items);
    free(batch->homes.items);
}

static void tell_core(struct task *task)
{
    struct scribe *scribe = QM_OWNER(task, struct scribe, telling);
    pthread_mutex_lock(&scribe->lock);
    struct scribe_report report = scribe->report;
    scribe->report.record_bytes = 0;
    scribe->is_telling = false;
    pthread_mutex_unlock(&scribe->lock);
    scribe->written(scribe->context, &report);
}

static bool await_batch(struct scribe *scribe, struct batch *batch)
{
    while (!scribe->has_work && spin_again(&scribe->spin))
        continue;
    pthread_mutex_lock(&scribe->lock);
    while (scribe->waiting.entries.count == 0 && !scribe->stopping)
        pthread_cond_wait(&scribe->arrived, &scribe->lock);
    struct batch emptied = *batch;
    *batch = scribe->waiting;
    scribe->waiting = emptied;
    scribe->has_work = false;
    bool stopping = scribe->stopping;
    pthread_mutex_unlock(&scribe->lock);
    return !stopping;
}

static void report(struct scribe *scribe, struct batch *written, int64_t write_us)
{
    size_t entry_count = written->entries.count;
    size_t record_bytes = batch_clear(written);
    bool wants_spare = journal_wants_spare(scribe->journal);
    pthread_mutex_lock(&scribe->lock);
    scribe->report.synced_index = journal_last_index(scribe->journal);
    scribe->report.used_bytes = journal_used_bytes(scribe->journal);
    scribe->report.entry_count += entry_count;
    scribe->report.record_bytes += record_bytes;
    scribe->report.wants_spare = wants_spare;
    scribe->report.write_us = write_us;
    bool was_telling = scribe->is_telling;
    scribe->is_telling = true;
    pthread_mutex_unlock(&scribe->lock);
    if (!was_telling)
        loop_post(scribe->core, &scribe->telling, tell_core);
}

static qm_status write_batch(struct journal *journal, const struct batch *batch,
                             struct fault *fault)
{
    const struct entry *entries = batch->entries.items;
    qm_status status = QM_OK;
    for (size_t start = 0, end; status == QM_OK && start < batch->entries.count; start = end) {
        for (end = start + 1;
             end < batch->entries.count && entries[end].index > entries[end - 1].index;)
            end++;
        if (entries[start].index <= journal_last_index(journal))
            status = journal_cut(journal, entries[start].index, fault);
        if (status == QM_OK)
            status = journal_write(journal, entries + start, end - start, fault);
    }
    return status;
}

static void *run_scribe(void *argument)
{
    struct scribe *scribe = argument;
    struct batch batch = {0};
    for (int64_t ended_us = 0; await_batch(scribe, &batch);) {
        int64_t began_us = clock_steady_us();
        bool is_back_to_back = began_us - ended_us < 2 * BACK_TO_BACK_US;
        struct fault fault;
        if (write_batch(scribe->journal, &batch, &fault) != QM_OK)
            qm_fatal("%s; check the disk, then restart to recover", fault.text);
        ended_us = clock_steady_us();
        report(scribe, &batch, ended_us - began_us);
        spin_expect(&scribe->spin, is_back_to_back && scribe->may_spin ? BACK_TO_BACK_US : 0);
    }
    batch_free(&batch);
    return NULL;
}

struct scribe *scribe_start(struct journal *journal, struct loop *core, scribe_listener *written,
                            void *context)
{
    struct scribe *scribe = NEW(struct scribe);
    *scribe =
        (struct scribe){.journal = journal, .core = core, .written = written, .context = context};
    pthread_mutex_init(&scribe->lock, NULL);
    pthread_cond_init(&scribe->arrived, NULL);
    scribe->thread = thread_start("journal", run_scribe, scribe);
    return scribe;
}

void scribe_submit(struct scribe *scribe, struct batch *batch, bool may_spin)
{
    scribe->may_spin = may_spin;
    pthread_mutex_lock(&scribe->lock);
    for (size_t i = 0; i < batch->entries.count; i++)
        batch_add(&scribe->waiting, &batch->entries.items[i], batch->homes.items[i]);
    scribe->has_work = true;
    pthread_mutex_unlock(&scribe->lock);
    pthread_cond_signal(&scribe->arrived);
    batch->entries.count = batch->homes.count = 0;
}

void scribe_free(struct scribe *scribe)
{
    pthread_mutex_lock(&scribe->lock);
    scribe->stopping = true;
    pthread_mutex_unlock(&scribe->lock);
    pthread_cond_signal(&scribe->arrived);
    pthread_join(scribe->thread, NULL);
    journal_close(scribe->journal);
    batch_free(&scribe->waiting);
    pthread_cond_destroy(&scribe->arrived);
    pthread_mutex_destroy(&scribe->lock);
    free(scribe);
}
