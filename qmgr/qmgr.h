/* qmgr - a queue manager: its objects, queues and durable state, all owned by the core thread.
 * Life:    qmgr_open() recovers and appends nothing; qmgr_activate() backs out what was left open
 *          and supplies the default objects; qmgr_settle() takes a last checkpoint.
 * Promise: memory runs ahead of the disk, so whoever reveals a change first waits for its index.
 * Threads: every function under qmgr/ belongs to the core, unless its header says otherwise. */
#ifndef QMGR_QMGR_H
#define QMGR_QMGR_H

#include "journal/appender.h"
#include "message/name.h"

struct qmgr_settings {
    size_t memory_bytes;     /* For messages held in memory. */
    size_t checkpoint_bytes; /* Journal written between checkpoints. */
    size_t max_connections;
    size_t max_queues;
    size_t quiesce_us; /* That programs have to disconnect when it stops. */
    size_t spin_us;    /* The longest that a thread spins for the journal. */
    size_t max_correlations, correlation_life_us; /* As exchange/correlation.h says. */
    bool is_member;                               /* Of a group of replicas, or about to be. */
    struct mender *mender;                        /* Only for a salvage. */
};

struct qmgr {
    char name[NAME_BYTES];
    uint8_t uuid[UUID_BYTES];
    char *folder;
    struct qmgr_settings settings;
    struct loop *loop;
    struct pool *pool;
    bool is_active;
    bool is_renounced;
    bool is_replicated;
    bool is_quiescing; /* Calls that ask to fail if it is, do. */

    /* The parts, each private to its module. */
    struct data_folder *data;
    struct space *space;
    struct store *store;
    struct appender *appender;
    struct applier *applier; /* Only while it follows another replica. */
    struct tables *tables;
    struct catalog *catalog;
    struct access *access;
    struct units *units;
    struct pager *pager;
    struct checkpointer *checkpointer;
    struct sweeper *sweeper;
    struct poison *poison;
    struct topics *topics;
    struct broker *broker;
    struct router *router; /* From the layers above, while it is active; else NULL. */

    struct list clients;
    uint64_t authority_generation; /* Rises whenever a right may have been lost. */
    struct list initiations;       /* Those who serve initiation queues from inside. */
    struct list lacking_process; /* Queues that would have triggered, had their PROCESS existed. */
    int64_t started_ms;
    uint64_t start_label; /* Tells this start from others. */
    uint64_t next_unique; /* For message and connection ids; starts anywhere. */
};

struct qmgr_settings qmgr_default_settings(void);

/* Creates the queue manager if the folder holds none. Refuses if another daemon has it. */
QM_MUST_USE qm_status qmgr_open(const char *name, const char *folder,
                                const struct qmgr_settings *settings, struct qmgr **out,
                                struct fault *fault);
void qmgr_activate(struct qmgr *qmgr);

/* Runs the loop until all that has been appended is committed, or never will be. */
void qmgr_await_journal(struct qmgr *qmgr);

/* Before the loop has first run: makes sure that nothing appended so far ever reaches the disk, and
 * that a queue manager just created does not stay. */
void qmgr_renounce(struct qmgr *qmgr);

/* Once every client is closed: takes a last checkpoint, and lets the pool finish. */
void qmgr_settle(struct qmgr *qmgr);
void qmgr_free(struct qmgr *qmgr);

#endif
