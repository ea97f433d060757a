/* party - one thread of a workload, with a connection of its own, and the parts that it can play.
 */
#ifndef BENCH_LOAD_PARTY_H
#define BENCH_LOAD_PARTY_H

#include "bench/load/tally.h"
#include "bench/load/workload.h"

#include <pthread.h>

/* What the parties of one run share. */
struct load_run {
    const struct workload *workload;
    const struct load_settings *settings;
    const uint8_t *filler; /* What every body holds, behind its stamp. */
    int64_t deadline_us;
    atomic_bool has_failed;
    atomic_uint producers_left;

    /* Apart, so that producers and consumers do not fight over a cache line. */
    _Alignas(64) _Atomic uint64_t issued;
    _Alignas(64) _Atomic uint64_t received;
};

struct party {
    struct load_run *run;
    bool (*play)(struct party *party);
    struct endpoint *endpoint;
    pthread_t thread;
    uint8_t *body;
    struct tally tally;
    int64_t finished_us, first_arrival_wall_ms;
    bool is_first_to_fail;
};

/* Each is false if it has failed, or has given up because another did. */
bool party_produce(struct party *party);
bool party_consume(struct party *party);
bool party_ask(struct party *party);
bool party_answer(struct party *party);

#endif
