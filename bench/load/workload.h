/* workload - runs one pattern of puts and gets through a driver, and measures it.
 * Promise: a run succeeds only if each message that was put arrived whole, once, and in order where
 * there is an order. `fill` alone leaves its messages, for `drain` to check. */
#ifndef BENCH_LOAD_WORKLOAD_H
#define BENCH_LOAD_WORKLOAD_H

#include "bench/load/driver.h"

#include <stdatomic.h>

enum {
    LOAD_MIN_BYTES = 16,
    LOAD_MAX_BYTES = 4 * 1024 * 1024,
    LOAD_MAX_SERVERS = 4,
    LOAD_PATIENCE_MS = 30000,
};

struct workload {
    const char *name;
    unsigned producers, consumers;
    unsigned window, batch; /* As in struct endpoint_terms. */
    bool is_durable;
    bool has_replies;
    bool is_drained_afterwards; /* Off the clock. */
};

struct load_settings {
    const struct driver *driver;
    const char *put_address, *get_address;
    const char *queue, *reply_queue; /* Empty at the start, unless to be drained. */
    size_t message_bytes;
    double seconds;
    uint64_t messages;   /* If not 0, how many to drain, or to put however long it takes. */
    int64_t patience_ms; /* After this long without a message, the rest count as missing. */
    int servers[LOAD_MAX_SERVERS];     /* The processes whose CPU time counts; 0 for none. */
    const atomic_bool *is_interrupted; /* Or NULL. */
};

/* What could not be measured is negative. */
struct load_result {
    uint64_t messages;
    double seconds; /* Until the last confirmation or commit. */
    double rate;
    int64_t p50_us, p99_us;
    double server_cpu_us, client_cpu_us; /* For each message. */
    int64_t first_arrival_wall_ms;
};

const struct workload *workload_named(const char *name); /* Or NULL. */

QM_MUST_USE qm_status workload_run(const struct workload *workload,
                                   const struct load_settings *settings, struct load_result *result,
                                   struct fault *fault);

#endif
