/* fan_out - the copies of publications that subscribers are to get.
 * Promise: every copy is judged before any is put, so a publication that fails leaves nothing in
 *          the publisher's unit of work. Nothing else may put between the first copy and the end.
 */
#ifndef QMGR_CLIENT_TOPIC_FAN_OUT_H
#define QMGR_CLIENT_TOPIC_FAN_OUT_H

#include "qmgr/client/open/resolve.h"
#include "qmgr/topic/subscription.h"

#define TOPIC_PROPERTY "mqps.Top"

/* A message as subscribers see it. */
struct publication {
    struct message *message; /* The publisher's properties, and then those about the topic. */
    size_t publishers_property_bytes;
    size_t blocked_length; /* Wildcards above this much of the topic do not reach it. */
};

/* One or the other. */
struct recipient {
    struct subscription *subscription;
    const char *bound_queue; /* That amq.topic leads to. */
};

struct planned_copy {
    struct subscription *subscription; /* NULL unless the copy is a subscription's own. */
    struct path path;
    struct message *message;
};

/* Starts out zeroed, but for the client. */
struct fan_out {
    struct client *client;
    ARRAY(struct planned_copy) copies;
};

/* The caller releases the publication's message. */
QM_MUST_USE MQLONG publication_make(struct client *client, const char *topic,
                                    const struct message *original, bool is_retained,
                                    struct publication *out);

/* For a subscription whose pattern matches: the rest of what decides. */
bool publication_suits(const struct publication *publication, struct subscription *subscription);

QM_MUST_USE MQLONG fan_out_add(struct fan_out *fan_out, const struct publication *publication,
                               struct recipient recipient);

/* One copy for all the subscribers of another member of a cluster. */
QM_MUST_USE MQLONG fan_out_add_abroad(struct fan_out *fan_out,
                                      const struct publication *publication,
                                      const struct path *path);

/* In place of the copy that was refused for that reason. */
QM_MUST_USE MQLONG fan_out_add_dead(struct fan_out *fan_out, const struct publication *publication,
                                    struct recipient recipient, MQLONG reason);

QM_MUST_USE MQLONG fan_out_check_space(const struct fan_out *fan_out);

/* Puts the copies in the unit or, if it is NULL, drops them. */
void fan_out_finish(struct fan_out *fan_out, struct unit *unit);

/* Gives the subscription all the retained publications that suit it, or none, in the client's unit
 * for a call outside syncpoint. The caller commits that. */
QM_MUST_USE MQLONG fan_out_retained(struct client *client, struct subscription *subscription,
                                    size_t *count);

#endif
