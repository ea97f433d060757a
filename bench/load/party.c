#include "bench/load/party.h"

#include "base/clock.h"

#include <inttypes.h>
#include <string.h>

/* The start of each body. It is read on the machine that wrote it. */
struct stamp {
    uint64_t number : 63;
    uint64_t is_last : 1; /* Of its producer: a consumer need not wait for a full batch. */
    int64_t sent_us;
};
_Static_assert(sizeof(struct stamp) == LOAD_MIN_BYTES, "the smallest body is a stamp");

/* How long a party has seen nothing arrive, for itself or for any other. */
struct silence {
    uint64_t received;
    int64_t since_ms;
};

static const struct driver *driver_of(const struct party *party)
{
    return party->run->settings->driver;
}

static bool may_go_on(struct party *party)
{
    const atomic_bool *is_interrupted = party->run->settings->is_interrupted;
    if (is_interrupted != NULL && *is_interrupted)
        return endpoint_fail(party->endpoint, "interrupted");
    return !party->run->has_failed;
}

static bool has_lasted_too_long(struct silence *silence, const struct load_run *run)
{
    if (silence->since_ms == 0 || silence->received != run->received)
        *silence = (struct silence){run->received, clock_steady_ms()};
    return clock_steady_ms() - silence->since_ms > run->settings->patience_ms;
}

static bool put_next(struct party *party, struct stamp *stamp)
{
    struct load_run *run = party->run;
    uint64_t wanted = run->settings->messages;
    *stamp = (struct stamp){.number = run->issued++, .sent_us = clock_steady_us()};
    stamp->is_last = wanted > 0 ? stamp->number + run->workload->producers >= wanted
                                : stamp->sent_us >= run->deadline_us;
    memcpy(party->body, stamp, sizeof *stamp);
    return may_go_on(party) &&
           driver_of(party)->put(party->endpoint,
                                 span_of(party->body, run->settings->message_bytes));
}

static bool is_ours(const struct load_run *run, struct span body, struct stamp *stamp)
{
    if (body.length != run->settings->message_bytes)
        return false;
    memcpy(stamp, body.bytes, sizeof *stamp);
    return stamp->number < run->issued &&
           memcmp(body.bytes + sizeof *stamp, run->filler + sizeof *stamp,
                  body.length - sizeof *stamp) == 0;
}

static bool receive(struct party *party, struct span body, struct stamp *stamp)
{
    struct load_run *run = party->run;
    if (!is_ours(run, body, stamp))
        return endpoint_fail(party->endpoint, "a message arrived that is damaged, or was not put");
    uint64_t position = run->received++, number = stamp->number;
    if (run->workload->consumers == 1 && number != position)
        return endpoint_fail(party->endpoint, "message %" PRIu64 " is %s", QM_MIN(number, position),
                             number < position ? "repeated" : "missing or out of order");
    if (position == 0)
        party->first_arrival_wall_ms = clock_wall_ms();
    tally_number(&party->tally, number);
    if (run->workload->producers > 0)
        tally_time(&party->tally, clock_steady_us() - stamp->sent_us);
    return true;
}

bool party_produce(struct party *party)
{
    const struct workload *workload = party->run->workload;
    for (struct stamp stamp = {0}; !stamp.is_last;) {
        if (!put_next(party, &stamp))
            return false;
        if (workload->consumers == 0 && workload->window == 1)
            tally_time(&party->tally, clock_steady_us() - stamp.sent_us);
    }
    if (!driver_of(party)->flush(party->endpoint))
        return false;
    party->finished_us = clock_steady_us();
    party->run->producers_left--;
    return true;
}

static bool commit(struct party *party, unsigned *uncommitted)
{
    if (*uncommitted == 0)
        return true;
    *uncommitted = 0;
    bool is_committed = driver_of(party)->commit(party->endpoint);
    party->finished_us = clock_steady_us();
    return is_committed;
}

/* It ends only on an empty queue, so that a late repeat is seen too. */
bool party_consume(struct party *party)
{
    struct load_run *run = party->run;
    struct silence silence = {0};
    for (unsigned uncommitted = 0; may_go_on(party);) {
        struct span body = {0};
        struct stamp stamp;
        if (!driver_of(party)->get(party->endpoint, &body))
            return false;
        if (body.bytes != NULL) {
            if (!receive(party, body, &stamp))
                return false;
            bool is_due = ++uncommitted == run->workload->batch || stamp.is_last;
            if (is_due && !commit(party, &uncommitted))
                return false;
        } else if (run->producers_left == 0 &&
                   (run->received >= run->issued || has_lasted_too_long(&silence, run))) {
            return commit(party, &uncommitted);
        }
    }
    return false;
}

static bool await_message(struct party *party, struct span *body)
{
    struct silence silence = {0};
    for (*body = (struct span){0}; may_go_on(party);) {
        if (!driver_of(party)->get(party->endpoint, body))
            return false;
        if (body->bytes != NULL)
            return true;
        if (has_lasted_too_long(&silence, party->run))
            return endpoint_fail(party->endpoint, "a request or its reply is missing");
    }
    return false;
}

bool party_ask(struct party *party)
{
    for (struct stamp request = {0}; !request.is_last;) {
        struct span body;
        struct stamp reply;
        if (!put_next(party, &request) || !await_message(party, &body) ||
            !receive(party, body, &reply))
            return false;
    }
    party->finished_us = clock_steady_us();
    return true;
}

bool party_answer(struct party *party)
{
    for (struct stamp request = {0}; !request.is_last;) {
        struct span body;
        if (!await_message(party, &body))
            return false;
        if (!is_ours(party->run, body, &request))
            return endpoint_fail(party->endpoint, "a request is damaged, or was not put");
        memcpy(party->body, &request, sizeof request);
        if (!driver_of(party)->put(party->endpoint, span_of(party->body, body.length)))
            return false;
    }
    /* One more get sends a reply that the driver has held back, and shows a late repeat. */
    struct span extra = {0};
    return driver_of(party)->get(party->endpoint, &extra) &&
           (extra.bytes == NULL || endpoint_fail(party->endpoint, "a request is repeated"));
}
