/* opened - what the library remembers about each object handle of a connection. */
#ifndef API_CLIENT_OPENED_H
#define API_CLIENT_OPENED_H

#include "base/list.h"
#include "wire/mqi.h"

/* One queue of a distribution list. */
struct destination {
    MQHOBJ handle;
    bool is_open;
};

struct opened {
    struct list_node node;
    struct mqi_opened facts;
    MQLONG options;

    /* Messages read ahead, as they came, and the request that they suit. */
    struct writer ahead;
    size_t ahead_offset;
    struct mqi_get ahead_request;
    bool has_taken_ahead; /* Since the last commit. */

    struct destination *destinations; /* NULL unless it is a distribution list. */
    size_t destination_count;
};

/* NULL for want of memory. */
struct opened *opened_add(struct list *all, const struct mqi_opened *facts, MQLONG options);

/* Gives MQRC_HOBJ_ERROR if there is none. */
QM_MUST_USE MQLONG opened_find(struct list *all, MQHOBJ handle, struct opened **out);
void opened_remove(struct opened *opened);
void opened_forget_ahead(struct opened *opened);

/* After the messages that have not been taken. Returns false for want of memory. */
bool opened_make_room_ahead(struct opened *opened, size_t bytes);

#endif
