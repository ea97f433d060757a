/* holding - messages that a handle hides from others without taking them. They count in the depth,
 * the journal never hears of them, and they go back uncounted. */
#ifndef QMGR_CLIENT_GET_HOLDING_H
#define QMGR_CLIENT_GET_HOLDING_H

#include "qmgr/client/handle.h"

void holdings_add(struct holdings *holdings, struct holding holding);
size_t holdings_count(const struct holdings *holdings);

/* Shows the oldest again, and gives it to the caller with its reference. False if there is none. */
bool holdings_release_first(struct holdings *holdings, struct holding *out);
void holdings_release(struct holdings *holdings);

/* Messages that were held and have been shown, so that anything may since have become of them. */
struct loan {
    struct cursor cursor;
    struct message *message;
};
struct loans {
    struct loan *items;
    size_t count, capacity;
};

void holdings_lend(struct holdings *holdings, struct loans *out);

/* Holds again those that are still to be had. */
void holdings_reclaim(struct holdings *holdings, const struct loans *loans, struct queue *queue);
void loans_free(struct loans *loans);

#endif
