/* search - finds the next message that a get wants, in the order of delivery.
 * A search can stop and go on: for the pool to page a run in, to let others have the core, or to
 * wait for arrivals. It then looks only at what it has not seen. */
#ifndef QMGR_CLIENT_SEARCH_H
#define QMGR_CLIENT_SEARCH_H

#include "qmgr/client/handle.h"

struct match {
    MQLONG options; /* MQMO_*, only for fields that must match. */
    MQBYTE24 message_id;
    MQBYTE24 correlation_id;
};

struct search {
    struct match match;
    struct cursor after;
    uint64_t from_numbers[LANE_COUNT];
};

enum search_result {
    SEARCH_FOUND,
    SEARCH_EXHAUSTED,
    SEARCH_PAGING, /* The queue will be stirred. */
    SEARCH_PAUSED, /* It has had its slice of the core. */
    SEARCH_UNREADABLE,
};

/* Takes from the descriptor the fields that the options name, unless they are zero. */
struct match match_from(const MQMD *descriptor, MQLONG options);

/* Discards the expired messages that it passes. A message found is in memory. */
enum search_result search_advance(struct search *search, struct queue *queue, struct place *found);

/* Makes the search look again at places where messages have been shown since the last stir. */
void search_rewind(struct search *search, const struct queue *queue);

#endif
