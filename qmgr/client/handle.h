/* handle - a client's hold on an object. While it is open, only a dynamic queue can go from under
 * it. */
#ifndef QMGR_CLIENT_HANDLE_H
#define QMGR_CLIENT_HANDLE_H

#include "qmgr/client/grouping.h"
#include "qmgr/client/open/resolve.h"

#define OPEN_FOR_INPUT (MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE)

/* The library gives distribution lists the numbers above. */
enum { MAX_HANDLE_NUMBER = 0x3fffffff };

struct open_request {
    MQLONG object_type;
    const char *name;
    const char *qmgr_name;
    MQLONG options;
    const char *dynamic_name; /* For a model queue. */
    struct span selection;
    const char *alternate_user; /* With MQOO_ALTERNATE_USER_AUTHORITY. */
    struct span topic;          /* With MQOT_TOPIC: the ObjectString. */
    bool is_managed;            /* A subscriber's own queue, for which it needs no authority. */
    bool takes_topic_alias;     /* The caller can do with a handle that has no queue. */
    bool is_vouched_for;        /* By a binding, whose maker had the right. */
    bool can_wait;              /* The caller asks again after MQRC_CALL_IN_PROGRESS. */
};

/* A message's position on its queue. */
struct cursor {
    bool is_set;
    unsigned priority;
    uint64_t number;
};

/* A message that the handle hides from others: locked, or read ahead. */
struct holding {
    struct place place;
    struct message *message; /* NULL for a locked segment that was never read. */
};

struct holdings {
    struct holding *items;
    size_t count, capacity;
    size_t first; /* Those before it have been taken. */
};

struct handle {
    struct client *client;
    MQHOBJ number;
    MQLONG options;
    struct path path;
    struct queue *queue; /* NULL unless the path ends at one. */
    char *topic;         /* NULL unless it ends at a topic, perhaps through an alias. */
    MQLONG fate;         /* MQRC_NONE while it can be used. */
    bool made_queue;     /* From a model. */
    bool is_roaming;     /* Each put chooses among a cluster's hosts. */
    bool follows_policy; /* A program's: it fails once its protection policy changes. */
    bool is_protected;
    bool is_subscription, is_managed;
    bool is_vouched_for;
    struct inspection *inspection; /* What its library has yet to decide on. */

    char alternate_user[MQ_USER_ID_LENGTH + 1];
    MQLONG allowed_options; /* As of that generation of the queue manager's authority. */
    uint64_t allowed_generation;

    struct selector *selector;
    struct cursor cursor; /* The message last browsed. */
    struct cursor anchor; /* Where browsing goes on from; in logical order, the start of a group. */
    struct marks *marks;
    struct holdings locked, reserved;
    MQLONG reserved_options;
    struct message *context; /* The descriptor last got, with MQOO_SAVE_ALL_CONTEXT. */

    struct undoable_grouping putting, getting;
    struct grouping browsing;

    uint64_t publication_count;
    int64_t last_publication_ms;
};

static inline struct cursor cursor_at(struct place place)
{
    return (struct cursor){true, place.run->priority, place_number(place)};
}

QM_MUST_USE MQLONG handle_open(struct client *client, const struct open_request *request,
                               struct handle **out);

/* The two steps of an open that MQSUB shares. */
QM_MUST_USE MQLONG handle_check_room(struct client *client);
struct handle *handle_add(const struct handle *draft);

QM_MUST_USE MQLONG handle_find(struct client *client, MQHOBJ number, struct handle **out);

/* For a program that has reconnected. From MQHO_NONE, it makes a handle whose queue has been
 * deleted. Returns false if either number will not do. */
QM_MUST_USE bool handle_renumber(struct client *client, MQHOBJ from, MQHOBJ to);

/* A get that is waiting on the handle must be cancelled first. After a warning it is closed. */
QM_MUST_USE MQLONG handle_close(struct handle *handle, MQLONG options);
void handle_free(struct handle *handle);

/* Whether the handle can still be used, and has one of those open options (else that reason), and
 * its user the right to them. */
QM_MUST_USE MQLONG handle_check(struct handle *handle, MQLONG needed, MQLONG reason);

/* Before a put along a path through a cluster: takes the handle to the message's host. */
QM_MUST_USE MQLONG handle_steer(struct handle *handle, const MQMD *descriptor, bool is_logical);

/* Its part in a back-out of the client's unit of work. */
void handle_back_out(struct handle *handle);

/* Makes every handle whose path has the object fail from now on, with that reason. */
void handles_spoil(struct qmgr *qmgr, const struct object *object, MQLONG fate);

/* The names that the MQI calls resolved. */
struct route handle_resolved_names(const struct handle *handle, bool local_queue);

/* Whether more than one of the options is chosen. */
bool options_clash(MQLONG options, MQLONG exclusive);

#endif
