/* sluice - the batches of an epoch that have arrived and are not yet stored. It puts them back in
 * order, and stores each when it can be stored: one that cannot waits, with all behind it. */
#ifndef MTA_RECEIVING_SLUICE_H
#define MTA_RECEIVING_SLUICE_H

#include "mta/receiving/history.h"
#include "qmgr/client/turn.h"

struct sluice;

struct sluice_handler {
    void (*stored)(struct sluice *sluice);
    /* `obstacle` has changed; it is blank when batches move again. */
    void (*obstructed)(struct sluice *sluice);
    /* The batch in hand would get further in pieces. The owner must then close the sluice. */
    void (*outgrown)(struct sluice *sluice, const char *cause);
};

/* The owner fills in the first group, and leaves the rest zeroed. */
struct sluice {
    struct client *client;
    const char *channel;
    struct liaison *liaison;
    struct history *history;
    struct terms terms;
    uint64_t number; /* Of the last batch stored. */
    const struct sluice_handler *handler;

    uint64_t messages, batches;
    size_t least_room; /* That the last batch left on a queue. */
    struct fault obstacle;

    struct list arrivals; /* In order of number. */
    size_t held_bytes;
    struct timer timer;
    struct room_wait room;
    struct turn pace;         /* While fast consumers catch up with the last batch. */
    uint64_t tries;           /* At the batch in hand, since its queue last moved. */
    int64_t last_progress_ms; /* When that was. */
};

/* Takes the batch's messages, unless it is a repeat or past the window. A handler may be called. */
QM_MUST_USE qm_status sluice_add(struct sluice *sluice, struct packet *batch, struct fault *fault);

/* Drops what waits. Nothing more is stored. */
void sluice_close(struct sluice *sluice);

#endif
