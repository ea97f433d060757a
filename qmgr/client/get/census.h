/* census - finds out whether all of a group, or all segments of a message, are on the queue.
 * It is a search of its own, which can stop and go on like any other. */
#ifndef QMGR_CLIENT_GET_CENSUS_H
#define QMGR_CLIENT_GET_CENSUS_H

#include "qmgr/client/get/search.h"

struct census;

/* What it remembers of each message, which it does not keep. */
struct member {
    struct cursor cursor;
    MQLONG flags, ccsid, encoding;
    bool asks_for_cod;
    size_t body_bytes;
    size_t length; /* A report about a segment stands for as many bytes as the segment had. */
};

/* For the set that the message belongs to. */
struct census *census_new(struct holding first, bool whole_group);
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

/* The segment at that offset of the message that it began from, or NULL. */
const struct member *census_segment(const struct census *census, size_t offset);

#endif
