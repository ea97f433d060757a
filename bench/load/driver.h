/* driver - what a workload needs of a message broker, so that each workload is written once.
 * Threads: one thread opens and closes an endpoint, and another uses it in between.
 * Failure: a call that fails has filled in the endpoint's fault, and only `close` may follow. */
#ifndef BENCH_LOAD_DRIVER_H
#define BENCH_LOAD_DRIVER_H

#include "base/bytes.h"

enum {
    LOAD_WINDOW = 256, /* The most puts unconfirmed, and messages that a consumer reads ahead. */
    LOAD_WAIT_MS = 50, /* How long a get waits for a message. */
    LOAD_STALL_SECONDS = 60, /* How long a peer may take over an answer. */
};

struct endpoint_terms {
    const char *address;
    const char *put_queue, *get_queue; /* Either may be NULL. */
    size_t message_bytes;
    bool is_durable;
    unsigned window; /* Puts that may be unconfirmed. 1 waits for each; 0 asks for no answer. */
    unsigned batch;  /* Gets to a commit. Above 1 it may read ahead; with 0 a get is final. */
};

/* The start of each driver's own struct. */
struct endpoint {
    struct endpoint_terms terms;
    struct fault fault;
};

struct driver {
    const char *name;
    const char *only_workload; /* NULL if it can run them all. */
    size_t endpoint_bytes;

    /* The endpoint is zeroed but for its terms. */
    bool (*open)(struct endpoint *endpoint);
    bool (*put)(struct endpoint *endpoint, struct span body);

    /* Waits until every put is confirmed. */
    bool (*flush)(struct endpoint *endpoint);

    /* Lends a body until the next call. Leaves `*body` alone if none came in time. */
    bool (*get)(struct endpoint *endpoint, struct span *body);
    bool (*commit)(struct endpoint *endpoint);
    void (*close)(struct endpoint *endpoint);
};

/* Describes a failure, and is false. */
#define endpoint_fail(endpoint, ...) (fault_set(&(endpoint)->fault, QM_IO, __VA_ARGS__), false)

/* ferry, through the public MQI. Its address is the name of a queue manager. */
extern const struct driver mqi_driver;

#endif
