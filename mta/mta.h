/* mta - the transmission agent: listeners, and the two ends of message channels.
 * The protocol's decisions are all made on the core, beside the queues that they concern. The retry
 * thread makes connections, and transmit threads carry them: framing, TLS and signatures.
 * Threads: every function under mta/ belongs to the core, unless its header says otherwise. */
#ifndef MTA_MTA_H
#define MTA_MTA_H

#include "base/map.h"
#include "mta/transport/packet.h"
#include "mta/transport/tuning.h"
#include "mta/trust/credentials.h"
#include "qmgr/qmgr.h"

struct server;

enum { TRANSMIT_THREADS = 2 };

struct mta {
    struct qmgr *qmgr;
    struct server *server;   /* Takes over remote programs. */
    struct liaison *liaison; /* Set before any channel connects. */
    struct party self;
    struct credentials *credentials;
    struct timer date_watch;

    struct loop *retry;
    struct loop *transmit[TRANSMIT_THREADS];
    size_t next_transmit;
    struct tuning tuning; /* From qm.ini. */

    /* The retry thread's. */
    struct list look_ups_waiting;
    size_t look_ups_running;

    struct map senders;    /* By channel name. */
    struct map requesters; /* Likewise. */
    struct map histories;  /* By their keys. */
    struct map bundles;    /* Those that others dialled, by epoch. */
    struct map listeners;  /* By name. */
    struct initiator *initiator;
    struct list receivers;
    struct list carriers;
    struct list approaches;
    struct list pings;
    struct trial *trial; /* That this end is running, or NULL. */
    struct list sinks;   /* For the trials that partners run. */
    size_t bare_runs;
    struct list callers; /* The inward approaches that are still awaited, oldest first. */
};

/* Loads the queue manager's identity, or makes it, and finds the batches that are in doubt. */
QM_MUST_USE qm_status mta_new(struct qmgr *qmgr, struct server *server, struct mta **out,
                              struct fault *fault);

/* Starts the listeners that start by themselves, and the channels that were started. */
void mta_resume(struct mta *mta);

/* Ends every connection, and leaves batches in doubt for the next start. */
void mta_stop(struct mta *mta);

/* Waits for the threads to let go, which needs the core's loop to run. */
void mta_drain(struct mta *mta);
void mta_free(struct mta *mta);

/* The threads start when they are first needed. */
struct loop *mta_retry_loop(struct mta *mta);
struct loop *mta_transmit_loop(struct mta *mta);

#endif
