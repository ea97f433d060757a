/* duct - the bytes of one AMQP connection, on the core's loop. What is written in a turn leaves
 * together, once the journal has committed what it reveals. Meanwhile later turns go on behind it,
 * so that a publisher need not wait for a sync.
 * Ownership: a duct lives inside its owner, which may close it only in `ended` or from elsewhere.
 */
#ifndef AMQP_DUCT_H
#define AMQP_DUCT_H

#include "qmgr/qmgr.h"
#include "wire/stream.h"

struct duct;

struct duct_handler {
    void (*readable)(struct duct *duct);
    void (*has_room)(struct duct *duct); /* After duct_is_full() has said yes. */
    void (*ended)(struct duct *duct, const char *cause);
    uint64_t (*reveal_index)(struct duct *duct); /* Of all that has been written so far. */
};

struct duct {
    struct qmgr *qmgr;
    struct stream stream;
    const struct duct_handler *handler;
    struct event *read_event, *write_event;
    struct timer next_turn;
    struct task write_task, end_task;
    char *end_cause;
    bool is_paused, is_finishing, is_asked_for_room;

    struct writer input;
    size_t consumed_bytes;

    struct rope filling;
    struct list parcels;
    size_t sent_bytes;      /* Of the first parcel. */
    size_t parcelled_bytes; /* Unsent, in all of them. */
    struct commit_wait commit;
};

/* Takes over the stream. */
void duct_open(struct duct *duct, struct qmgr *qmgr, struct stream stream,
               const struct duct_handler *handler);
void duct_close(struct duct *duct);

/* What has come and is not consumed. It stays valid until the owner returns to the loop. */
struct span duct_input(const struct duct *duct);
void duct_consume(struct duct *duct, size_t count);
void duct_pause(struct duct *duct, bool is_paused);

/* Append to this, during the present turn. */
struct rope *duct_output(struct duct *duct);

/* Has the write wait for the tasks that have been deferred so far. */
void duct_expect_more(struct duct *duct);

/* As they count in memory. */
size_t duct_unsent_bytes(const struct duct *duct);

/* Whether enough is unsent that whatever can wait should. */
bool duct_is_full(struct duct *duct);

/* Sends what is left, and discards what comes until the peer closes. */
void duct_finish(struct duct *duct);

#endif
