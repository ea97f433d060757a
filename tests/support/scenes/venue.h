/* venue - queue manager HUB, which programs reach locally or by the client channel APP.
 * It has the queues A, B and C, and lets anyone use them without a password. */
#ifndef TESTS_SUPPORT_SCENES_VENUE_H
#define TESTS_SUPPORT_SCENES_VENUE_H

#include "tests/support/mqi.h"

#include <cmqxc.h>

enum transport { OVER_SOCKET, OVER_TLS };

/* TEST_BOTH(name) { ... _i ... } is a test for each transport. */
#define TEST_BOTH(name) TEST_REPEATED(name, 2)

struct venue {
    struct daemon daemon;
    int port;
};

/* The script runs after the venue's own. */
struct venue venue_start(const char *script);
MQHCONN venue_connect(const struct venue *venue, enum transport transport);

/* Starts one, and opens A for everything but browsing, with those options besides. */
struct queue_handle venue_open(struct venue *venue, enum transport transport, MQLONG options);
void venue_stop(struct venue *venue, MQHCONN connection);

const char *address_of(int port);
MQCD channel_to(const char *channel, const char *addresses);

/* Shareable, and never local. Either structure may be NULL. */
MQLONG try_client(const char *qmgr_name, MQCD *channel, MQSCO *security, MQHCONN *out);

/* Calls a verb, whose last two arguments are left out, and gives its reason. */
#define REASON_OF(verb, ...)                             \
    ({                                                   \
        MQLONG its_completion, its_reason;               \
        verb(__VA_ARGS__, &its_completion, &its_reason); \
        its_reason;                                      \
    })

MQLONG try_control(MQHCONN connection, MQLONG operation);
MQCBD callback_of(MQCB_FUNCTION *function, MQLONG options);

/* A wait of MQWI_UNLIMITED means that it is never told of an empty queue. */
void consume(struct queue_handle queue, MQCBD callback, MQLONG get_options, MQLONG wait_ms);

#endif
