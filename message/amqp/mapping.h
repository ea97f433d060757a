/* mapping - a message that was published over AMQP as the MQI sees it, and the other way round.
 * Promise: an AMQP consumer gets the very bytes that an AMQP publisher sent. */
#ifndef MESSAGE_AMQP_MAPPING_H
#define MESSAGE_AMQP_MAPPING_H

#include "message/amqp/heading.h"
#include "message/message.h"

#define MAX_TIME_TO_LIVE_MS INT64_C(315360000000)

/* False if it has an expiration that is no such time. Gives -1 if it has none. */
QM_MUST_USE bool heading_time_to_live(const struct heading *heading, int64_t *out_ms);

/* With descriptor, properties and expiry as the heading says, but no context. `home` is as for
 * slice_keep(). NULL for want of memory. */
struct message *mapping_import(const struct heading *heading, struct span body, struct blob *home);

/* Makes the message keep that heading, in place of any other. False for want of memory. */
QM_MUST_USE bool mapping_attach(struct message *message, const struct heading *heading);

/* It borrows from the message. */
struct rendition {
    struct heading heading;
    struct slice body;
    struct writer storage; /* For what had to be made up. */
    struct blob *converted;
};

/* `queue` is the name that AMQP has for the one that holds the message, and `qmgr` is ours.
 * `reply_to` is the same for its ReplyToQ, if that is an alias; else blank. */
struct whereabouts {
    const char *queue, *qmgr, *reply_to;
};

/* False for want of memory. It must be freed either way. */
QM_MUST_USE bool mapping_export(const struct message *message, const struct whereabouts *where,
                                struct rendition *out);
void rendition_free(struct rendition *rendition);

#endif
