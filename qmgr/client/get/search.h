/* search - finds the next message that a get wants, in the order of delivery.
 * A search can stop and go on: for the pool to page a run in, to let others have the core, or to
 * wait for arrivals. It then looks only at what it has not seen. */
#ifndef QMGR_CLIENT_GET_SEARCH_H
#define QMGR_CLIENT_GET_SEARCH_H

#include "qmgr/client/handle.h"

/* Zeroed matches anything. */
struct match {
    MQLONG options; /* MQMO_*; an id or token of zeros matches anything. */
    MQBYTE24 message_id, correlation_id, group_id;
    MQLONG sequence, offset;
    MQBYTE16 token;
};

struct search {
    struct match match;
    const struct selector *selector;
    const struct handle *unmarked_for;
    struct cursor after; /* If set, only later messages. */
    struct cursor only;  /* If set, only that one. */
    uint64_t from_numbers[LANE_COUNT];
    size_t looked_at; /* In this slice. */
};

enum search_result {
    SEARCH_FOUND,
    SEARCH_EXHAUSTED,
    SEARCH_PAGING, /* The queue will be stirred. */
    SEARCH_PAUSED, /* It has had its slice of the core. */
    SEARCH_UNREADABLE,
};

/* Drops the options whose fields are zero, and turns a token into the one place to look at. */
void search_for(struct search *search, const struct match *match, const struct queue *queue);

/* Whether the first message that it comes to may not do. */
bool search_is_particular(const struct search *search);

/* Discards the expired messages that it passes. A message found is in memory. */
enum search_result search_advance(struct search *search, struct queue *queue,
                                  struct holding *found);
void search_skip(struct search *search, struct cursor found);

/* Makes it look again at places where messages have been shown since the last stir; true if any. */
bool search_rewind(struct search *search, const struct queue *queue);
void search_restart(struct search *search);

/* Names the message for as long as it stays on its queue and the daemon runs. */
void token_of(struct place place, MQBYTE16 token);

/* Makes the handle browse on from that message's place, even if the message has gone. */
void search_browse_after(struct handle *handle, const MQBYTE16 token);

#endif
