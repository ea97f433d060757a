/* publish - a put to a topic. Subscribers are chosen at the put, and their copies appear when its
 * unit of work commits. A put that fails has put nothing. */
#ifndef QMGR_CLIENT_TOPIC_PUBLISH_H
#define QMGR_CLIENT_TOPIC_PUBLISH_H

#include "qmgr/client/handle.h"

/* A subscriber inside the daemon, such as another protocol's router. It is told of a publication
 * once nothing can make that fail, and adds its own puts to the unit. It gives their number. */
struct topic_tap {
    size_t (*hear)(struct topic_tap *tap, struct client *publisher, struct unit *unit,
                   const char *topic, const struct message *message);
    struct topic_entry *entry;
};

/* The pattern's wildcards are + and #. WILDCARD(BLOCK) does not hold a tap back. */
void topic_tap_add(struct qmgr *qmgr, struct topic_tap *tap, const char *pattern);
void topic_tap_remove(struct topic_tap *tap);

struct publish_request {
    const char *topic;
    const struct message *message;  /* With its descriptor complete, and valid properties. */
    MQLONG options;                 /* Only MQPMO_RETAIN and MQPMO_NOT_OWN_SUBS count. */
    const struct topic_tap *source; /* Or NULL. It does not hear what it has published itself. */
};

/* Checks no authority: authority_check_topic() does. Properties whose copy options lack
 * MQCOPY_PUBLISH are not passed on. `matched` is the number of subscribers, taps' puts included. */
QM_MUST_USE MQLONG publish_in_unit(struct client *client, struct unit *unit,
                                   const struct publish_request *request, size_t *matched);

/* For handle_open(): fills in the draft's path and topic string. */
QM_MUST_USE MQLONG publish_find_topic(struct handle *draft, const struct open_request *request);
QM_MUST_USE MQLONG publish_follow_alias(struct handle *draft);

/* For put_message(). */
QM_MUST_USE MQLONG publish_message(struct handle *handle, MQLONG options, MQHOBJ context,
                                   struct message *message);

bool publish_is_asynchronous(const struct handle *handle);

#endif
