#include "bench/load/workload.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/thread/thread.h"
#include "bench/load/party.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BATCH = 64 };

static const struct workload workloads[] = {
    {"single", .producers = 1, .window = 1, .is_durable = true, .is_drained_afterwards = true},
    {"many", .producers = 16, .consumers = 16, .window = 1, .batch = 1, .is_durable = true},
    {"stream", .producers = 1, .consumers = 1, .window = LOAD_WINDOW, .batch = BATCH,
     .is_durable = true},
    {"transient", .producers = 1, .consumers = 1, .window = LOAD_WINDOW, .batch = BATCH},
    {"rpc", .producers = 1, .consumers = 1, .has_replies = true},
    {"fill", .producers = 1, .window = LOAD_WINDOW, .is_durable = true},
    {"drain", .consumers = 1, .batch = BATCH, .is_durable = true},
};

const struct workload *workload_named(const char *name)
{
    for (size_t i = 0; i < QM_COUNT(workloads); i++)
        if (text_equal(workloads[i].name, name))
            return &workloads[i];
    return NULL;
}

/* ---- Clocks. A process that cannot be seen has a negative time. ---- */

struct reading {
    int64_t steady_us;
    double client_cpu_us, server_cpu_us;
};

static double cpu_us_of(int process)
{
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return -1;
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static double cpu_us_of_servers(const int servers[LOAD_MAX_SERVERS])
{
    double total_us = 0;
    for (size_t i = 0; i < LOAD_MAX_SERVERS && servers[i] != 0; i++) {
        double used_us = cpu_us_of(servers[i]);
        if (used_us < 0)
            return -1;
        total_us += used_us;
    }
    return servers[0] == 0 ? -1 : total_us;
}

static struct reading read_clocks(const struct load_settings *settings)
{
    return (struct reading){clock_steady_us(), cpu_us_of(0), cpu_us_of_servers(settings->servers)};
}

static double share_of(double before_us, double after_us, uint64_t messages)
{
    return before_us < 0 || after_us < 0 ? -1 : (after_us - before_us) / (double)messages;
}

/* ---- The parties ---- */

/* It does not compress, and is the same in a `fill` and in another process's `drain`. */
static uint8_t *make_filler(size_t bytes)
{
    uint8_t *filler = memory_zeroed(bytes);
    uint64_t state = 1;
    for (size_t i = 0; i < bytes; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        filler[i] = (uint8_t)(state >> 56);
    }
    return filler;
}

static struct endpoint_terms terms_for(const struct load_run *run, bool is_producer)
{
    const struct load_settings *settings = run->settings;
    const char *replies = run->workload->has_replies ? settings->reply_queue : NULL;
    return (struct endpoint_terms){
        .address = is_producer ? settings->put_address : settings->get_address,
        .put_queue = is_producer ? settings->queue : replies,
        .get_queue = is_producer ? replies : settings->queue,
        .message_bytes = settings->message_bytes,
        .is_durable = run->workload->is_durable,
        .window = is_producer ? run->workload->window : 0,
        .batch = is_producer ? 0 : run->workload->batch,
    };
}

static void note_failure(struct party *party)
{
    party->is_first_to_fail = !atomic_exchange(&party->run->has_failed, true);
}

static void open_party(struct party *party, struct load_run *run, bool is_producer)
{
    const struct driver *driver = run->settings->driver;
    party->run = run;
    if (run->workload->has_replies)
        party->play = is_producer ? party_ask : party_answer;
    else
        party->play = is_producer ? party_produce : party_consume;
    party->body = memory_copy(run->filler, run->settings->message_bytes);
    party->endpoint = memory_zeroed(driver->endpoint_bytes);
    party->endpoint->terms = terms_for(run, is_producer);
    if (!driver->open(party->endpoint))
        note_failure(party);
}

static void close_party(struct party *party)
{
    party->run->settings->driver->close(party->endpoint);
    tally_free(&party->tally);
    free(party->endpoint);
    free(party->body);
}

static void *play(void *argument)
{
    struct party *party = argument;
    if (!party->play(party))
        note_failure(party);
    return NULL;
}

static void play_all(struct load_run *run, struct party *parties, size_t count,
                     struct load_result *result)
{
    struct reading before = read_clocks(run->settings);
    int64_t finished_us = before.steady_us + 1;
    run->deadline_us = before.steady_us + (int64_t)(run->settings->seconds * 1e6);
    for (size_t i = 0; i < count; i++)
        parties[i].thread = thread_start("load", play, &parties[i]);
    for (size_t i = 0; i < count; i++) {
        pthread_join(parties[i].thread, NULL);
        finished_us = QM_MAX(finished_us, parties[i].finished_us);
        if (parties[i].first_arrival_wall_ms > 0)
            result->first_arrival_wall_ms = parties[i].first_arrival_wall_ms;
    }
    struct reading after = read_clocks(run->settings);
    result->messages = run->issued;
    result->seconds = (double)(finished_us - before.steady_us) / 1e6;
    result->rate = (double)result->messages / result->seconds;
    result->client_cpu_us = share_of(before.client_cpu_us, after.client_cpu_us, result->messages);
    result->server_cpu_us = share_of(before.server_cpu_us, after.server_cpu_us, result->messages);
}

static qm_status judge(const struct load_run *run, const struct party *parties, size_t count,
                       struct load_result *result, struct fault *fault)
{
    for (size_t i = 0; i < count; i++)
        if (parties[i].is_first_to_fail)
            return fault_set(fault, QM_IO, "%s", parties[i].endpoint->fault.text);
    struct tally total = {0};
    for (size_t i = 0; i < count; i++)
        tally_merge(&total, &parties[i].tally);
    result->p50_us = tally_percentile_us(&total, 50);
    result->p99_us = tally_percentile_us(&total, 99);
    uint64_t missing = run->workload->consumers > 0 ? run->issued - tally_distinct(&total) : 0;
    tally_free(&total);
    if (missing == 0 && total.repeats == 0)
        return QM_OK;
    return fault_set(fault, QM_DAMAGED,
                     "of %" PRIu64 " messages, %" PRIu64 " missing and %" PRIu64 " repeated",
                     result->messages, missing, total.repeats);
}

static qm_status run_once(const struct workload *workload, const struct load_settings *settings,
                          struct load_result *result, struct fault *fault)
{
    uint8_t *filler = make_filler(settings->message_bytes);
    struct load_run run = {.workload = workload,
                           .settings = settings,
                           .filler = filler,
                           .producers_left = workload->producers,
                           .issued = workload->producers > 0 ? 0 : settings->messages};
    size_t wanted = workload->consumers + workload->producers, count = 0;
    struct party *parties = memory_zeroed(wanted * sizeof *parties);
    *result = (struct load_result){.first_arrival_wall_ms = -1};
    for (; count < wanted && !run.has_failed; count++)
        open_party(&parties[count], &run, count >= workload->consumers);
    if (!run.has_failed)
        play_all(&run, parties, count, result);
    qm_status status = judge(&run, parties, count, result, fault);
    for (size_t i = 0; i < count; i++)
        close_party(&parties[i]);
    free(parties);
    free(filler);
    return status;
}

qm_status workload_run(const struct workload *workload, const struct load_settings *settings,
                       struct load_result *result, struct fault *fault)
{
    qm_status status = run_once(workload, settings, result, fault);
    if (status != QM_OK || !workload->is_drained_afterwards)
        return status;
    struct load_settings draining = *settings;
    draining.messages = result->messages;
    return run_once(workload_named("drain"), &draining, &(struct load_result){0}, fault);
}
