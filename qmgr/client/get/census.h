/* census - finds out whether all of a group, or all segments of a message, are on the queue.
 * It is a search of its own, which can stop and go on like any other. */
#ifndef QMGR_CLIENT_GET_CENSUS_H
#define QMGR_CLIENT_GET_CENSUS_H

#include "qmgr/client/get/search.h"

struct census;

/* For the set that the message belongs to. With `keeps_messages`, they can be assembled afterwards.
 */
struct census *census_new(struct holding first, bool whole_group, bool keeps_messages);
void census_free(struct census *census);

/* Names the set: its group, and the message's number unless the whole group is meant. */
struct set_name {
    MQBYTE24 group_id;
    MQLONG sequence;
};
struct set_name census_set_name(const struct census *census);

/* The message that it began from. */
struct cursor census_subject(const struct census *census);

/* SEARCH_FOUND once the set is whole; SEARCH_EXHAUSTED if it is not. */
enum search_result census_advance(struct census *census, struct queue *queue);

/* Adds the segments of the first message, in order, and without references; false if one has gone.
 */
bool census_segments(const struct census *census, const struct queue *queue, struct holdings *out);

/* One message from its segments; NULL for want of memory. */
struct message *segments_join(const struct holding *segments, size_t count);

#endif
