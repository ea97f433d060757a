/* follower - a program that reconnects. */
#ifndef TESTS_SUPPORT_PEERS_FOLLOWER_H
#define TESTS_SUPPORT_PEERS_FOLLOWER_H

#include "tests/support/scenes/venue.h"

/* To HUB, by the channel APP at those addresses, or locally if they are NULL. Unless the test has
 * set FERRY_RECONNECT_SILENCE, a busy machine is not taken for a silent queue manager. */
MQHCONN follower_connect(const char *addresses, MQLONG options);

MQLONG follower_status(MQHCONN connection, MQLONG type);

#endif
