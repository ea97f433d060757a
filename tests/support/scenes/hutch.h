/* hutch - a queue manager, HUB, with an AMQP listener on a port of its own, and a user who may use
 * every queue and exchange. */
#ifndef TESTS_SUPPORT_SCENES_HUTCH_H
#define TESTS_SUPPORT_SCENES_HUTCH_H

#include "tests/support/scenes/pair.h"

#define HUTCH_USER "app"
#define HUTCH_PASSWORD "sesame"

struct hutch {
    struct daemon daemon;
    int port;
    const char *url;
};

/* As daemon_start_with(). `settings` may end in an [amqp] section. */
struct hutch hutch_start(const char *script, const char *settings);

/* The pair's SHOP in place of HUB, with a channel running each way. */
struct hutch hutch_start_pair(struct pair *pair);

#endif
