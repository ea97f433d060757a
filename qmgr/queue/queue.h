/* queue - the messages of a local queue: a lane for each priority, made when first used.
 * These are the bare moves, with no rules and no journal; units of work are built from them.
 * A message is added hidden. Only a hidden one can be removed, and only a shown one can be got. */
#ifndef QMGR_QUEUE_QUEUE_H
#define QMGR_QUEUE_QUEUE_H

#include "qmgr/qmgr.h"
#include "qmgr/queue/lane.h"
#include "qmgr/queue/pace.h"
#include "qmgr/queue/traffic.h"

/* Those above PRIORITY_MAX are only for AMQP queues with a higher x-max-priority. */
enum { LANE_COUNT = 16 };

/* Why a queue needs attention at the end of the turn. */
enum stir_cause {
    STIR_SHOWN = 1,
    STIR_UNSERVED = 2,  /* Messages may be waiting with nobody to get them. */
    STIR_CHANGED = 4,   /* Every waiting get should look again, even if there is no message. */
    STIR_RETRIGGER = 8, /* An obstacle to a trigger may have gone. */
    STIR_ROOM = 16,
};

struct queue {
    struct qmgr *qmgr;
    struct object *object;
    uint64_t id;
    struct lane *lanes[LANE_COUNT];
    size_t depth;     /* CURDEPTH: with uncommitted puts, without uncommitted gets. */
    size_t available; /* Shown messages. */
    size_t uncommitted;
    struct traffic traffic;

    size_t input_handles;
    size_t output_handles;
    bool held_exclusively;
    int64_t last_trigger_ms;
    size_t
        triggers_owed; /* EVERY: messages that waited for a monitor, and had none of their own. */
    struct list_node lacks_process;
    int64_t last_put_ms, last_get_ms; /* By the wall clock, since the daemon started; else 0. */
    struct marks *shared_marks;       /* While handles are open with MQOO_CO_OP. */

    struct warden *warden; /* If AMQP has given it terms, or uses it. */

    struct list particular_gets; /* Waiting to browse, or for certain messages. */
    struct list general_gets;    /* Waiting to take any message. */
    struct list room_waits;
    struct pacing pace;
    unsigned stir_causes;
    struct task stir;
};

struct queue *queue_new(struct qmgr *qmgr, struct object *object, uint64_t id);
void queue_free(struct queue *queue);

struct lane *queue_lane(struct queue *queue, unsigned priority);
bool queue_find(const struct queue *queue, unsigned priority, uint64_t number, struct place *out);

/* Numbers rise within a lane, and may leave gaps. */
struct place queue_add(struct queue *queue, unsigned priority, uint64_t number,
                       struct message *message);

/* Adds a run that the store holds, with all its messages shown. */
void queue_adopt(struct queue *queue, struct run *run);

void queue_show(struct place place, uint64_t commit_index);
void queue_hide(struct place place);
void queue_count_in_depth(struct place place, bool counted);
void queue_count_backout(struct place place);
void queue_remove(struct place place);

/* How long the oldest message has been here, counting those that are got but not committed.
 * For one that has been paged out, it is the time of the first in its run. */
int64_t queue_oldest_age_ms(const struct queue *queue);

/* Makes waiting gets look at every message again. */
void queue_rewind(struct queue *queue);
void queue_stir(struct queue *queue, enum stir_cause cause);

#endif
