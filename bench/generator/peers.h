/* peers - drivers for other brokers, each used as well as its client library allows.
 * A peer's address is a port on 127.0.0.1. Each driver makes the queues that it needs. */
#ifndef BENCH_GENERATOR_PEERS_H
#define BENCH_GENERATOR_PEERS_H

#include "bench/load/driver.h"

#include <stdlib.h>

#define PEER_HOST "127.0.0.1"

static inline int peer_port(const struct endpoint *endpoint)
{
    return (int)strtol(endpoint->terms.address, NULL, 10);
}

extern const struct driver amqp_driver, redis_driver, beanstalk_driver;

#endif
