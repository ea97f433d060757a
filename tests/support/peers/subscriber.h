/* subscriber - short ways to publish and subscribe. Those that return no reason must succeed. */
#ifndef TESTS_SUPPORT_PEERS_SUBSCRIBER_H
#define TESTS_SUPPORT_PEERS_SUBSCRIBER_H

#include "tests/support/mqi.h"

#define MANAGED (MQSO_CREATE | MQSO_MANAGED)

struct subscriber {
    struct queue_handle queue, subscription;
};

MQCHARV charv_of(const char *text);
MQOD topic_at(const char *string);
MQSD terms_for(const char *pattern, const char *name, MQLONG options);

/* For one that is not managed, `out` comes with its queue. */
MQLONG try_subscribe(MQHCONN connection, MQSD *terms, struct subscriber *out);
struct subscriber must_subscribe(MQHCONN connection, const char *pattern, const char *name,
                                 MQLONG options);

MQLONG try_publish(MQHCONN connection, const char *topic, struct letter *letter);

/* A persistent one. */
MQLONG publish_text(MQHCONN connection, const char *topic, const char *text, MQLONG options);

#endif
