/* handle - a client's hold on an object. While it is open, nothing on its path can be deleted. */
#ifndef QMGR_CLIENT_HANDLE_H
#define QMGR_CLIENT_HANDLE_H

#include "qmgr/client/resolve.h"

#define OPEN_FOR_INPUT (MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE)

struct open_request {
    MQLONG object_type;
    const char *name;
    const char *qmgr_name;
    MQLONG options;
};

/* The message last browsed. */
struct cursor {
    bool is_set;
    unsigned priority;
    uint64_t number;
};

struct handle {
    struct client *client;
    MQHOBJ number;
    MQLONG options;
    struct path path;
    struct queue *queue; /* NULL unless the path ends at one. */
    struct cursor cursor;
    bool is_spoiled; /* Its path was changed by force. */
};

QM_MUST_USE MQLONG handle_open(struct client *client, const struct open_request *request,
                               struct handle **out);
QM_MUST_USE MQLONG handle_find(struct client *client, MQHOBJ number, struct handle **out);

/* A get that is waiting on the handle must be cancelled first. */
QM_MUST_USE MQLONG handle_close(struct handle *handle, MQLONG options);
void handle_free(struct handle *handle);

/* Before a forced change to the object: makes every handle whose path has it fail from now on. */
void handles_spoil(struct qmgr *qmgr, const struct object *object);
QM_MUST_USE MQLONG handle_check(struct handle *handle);

/* The names that the MQI calls resolved. */
struct route handle_resolved_names(const struct handle *handle, bool local_queue);

/* Whether more than one of the options is chosen. */
bool options_clash(MQLONG options, MQLONG exclusive);

#endif
