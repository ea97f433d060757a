/* run - neighbouring messages of one lane, which go to the store and come back together.
 * What can change about a message is kept in the run's bitmaps, which never leave memory. So units
 * of work, removal and back-out need no message, and a paged-out one costs about a byte, and
 * its share of the filter. */
#ifndef QMGR_QUEUE_RUN_H
#define QMGR_QUEUE_RUN_H

#include "base/list.h"
#include "message/message.h"
#include "qmgr/queue/bitmap.h"
#include "qmgr/queue/bloom.h"
#include "qmgr/store/store.h"

enum { RUN_SLOTS = BITMAP_BITS };
#define RUN_FULL_BYTES (256 * KIB)

struct slot {
    struct message *message;
    uint64_t commit_index; /* Must be committed before the message is revealed. */
    int64_t arrived_ms;
};

struct run {
    struct queue *queue;
    uint64_t first_number; /* Of slot 0. */
    uint8_t priority;
    uint16_t used_slots;
    bool sealed; /* Takes no more messages. */
    size_t added_bytes;
    struct bloom filter; /* Once it is sealed. The pager frees it. */

    struct bitmap present;
    struct bitmap hidden; /* Put or got by an open unit of work. */
    struct bitmap transient;
    uint32_t *backout_counts; /* NULL while all are zero. */
    int64_t opened_ms;        /* By the wall clock. */
    int64_t earliest_expiry_ms;
    uint64_t commit_index; /* The highest of any slot. */

    struct slot *slots; /* NULL while paged out. */
    size_t slot_capacity;
    size_t resident_bytes;

    /* The pager's and the checkpoint's. */
    uint64_t content_ids[STORE_AREA_COUNT]; /* 0 for none. */
    struct list_node residence;
    struct list_node change;
    struct page_in *page_in;
    bool unreadable;
    bool was_read;       /* Its messages were allocated by a worker. */
    bool has_read_ahead; /* The next run has been asked for since this one came into memory. */
};

/* One message. It stays valid for as long as the message is present. */
struct place {
    struct run *run;
    unsigned slot;
};

static inline uint64_t place_number(struct place place)
{
    return place.run->first_number + place.slot;
}

static inline bool place_is_persistent(struct place place)
{
    return !bitmap_has(&place.run->transient, place.slot);
}

static inline uint32_t place_backout_count(struct place place)
{
    return place.run->backout_counts == NULL ? 0 : place.run->backout_counts[place.slot];
}

struct run *run_new(struct queue *queue, unsigned priority, uint64_t first_number);
void run_free(struct run *run);

bool run_has_room(const struct run *run, uint64_t number, const struct message *message);
void run_add(struct run *run, unsigned slot, struct message *message);
void run_seal(struct run *run, struct bloom_racks *racks); /* It must be in memory. */
void run_remove(struct run *run, unsigned slot);
void run_set_backout_count(struct run *run, unsigned slot, uint32_t count);

/* The present messages that belong in that area of the store. */
struct bitmap run_members(const struct run *run, enum store_area area);

/* Paging. run_restore() takes its own references to the present ones among RUN_SLOTS messages. */
void run_drop_messages(struct run *run);
void run_restore(struct run *run, struct message *const *messages);

#endif
