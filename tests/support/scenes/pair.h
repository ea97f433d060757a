/* pair - two queue managers and a channel, through a proxy. What SHOP puts to ORDERS goes over
 * SHOP.TO.DEPOT to the ORDERS of DEPOT. A failed channel retries at once. */
#ifndef TESTS_SUPPORT_SCENES_PAIR_H
#define TESTS_SUPPORT_SCENES_PAIR_H

#include "tests/support/mqi.h"
#include "tests/support/peers/proxy.h"

#define PAIR_CHANNEL "SHOP.TO.DEPOT"
#define ALTER_SENDER "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(SDR) "
#define ALTER_RECEIVER "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(RCVR) "
#define START_CHANNEL "START CHANNEL(" PAIR_CHANNEL ")"
#define STOP_CHANNEL "STOP CHANNEL(" PAIR_CHANNEL ")"

struct pair {
    struct daemon shop, depot;
    struct proxy *proxy;
    int depot_port;
    int orders_put, orders_taken; /* Orders are numbered from 1. */
};

/* One end alone. The sender is defined, and not started. */
struct daemon pair_start_sender(int port, const char *settings);
struct daemon pair_start_receiver(const char *name, int port, const char *settings);

/* Neither trusts the other yet. `settings` are as for daemon_start_with(). */
struct pair pair_start_as_strangers(const char *settings);

/* They trust each other, and the channel is not started. */
struct pair pair_start(const char *settings);
void pair_stop(struct pair *pair);

/* Starts the channel, and waits until it runs. */
void pair_run(const struct pair *pair);
const char *pair_status(const struct daemon *end, const char *attribute);
void pair_await_status(const struct daemon *end, const char *attribute, const char *value);
void pair_await_log(const struct daemon *end, const char *text);

/* Persistent, and in one unit of work. */
void pair_put_orders(struct pair *pair, int count);

/* The next orders must arrive in turn. */
void pair_take_orders(struct pair *pair, int count);

/* Every order arrives once and in turn, and then nothing is left or in doubt. */
void pair_expect_all(struct pair *pair);

#endif
