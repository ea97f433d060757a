#include "mta/trial/bare.h"

#include "base/clock.h"
#include "base/thread/pool.h"
#include "mta/trial/gauge.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { ECHOES = 5 };

struct bare {
    struct mta *mta;
    struct job job;
    struct link *link;
    bare_callback *finished;
    void *owner;

    /* The worker's, until it is done. */
    struct stream stream; /* Borrowed from the link. */
    struct packet greeting;
    struct trial_plan plan;
    int64_t deadline_ms;
    struct bare_outcome outcome;
    uint8_t buffer[256 * KIB];
};

/* Returns whether to try again. */
static bool await_socket(struct bare *bare, enum stream_result result, int64_t until_ms)
{
    struct pollfd socket = {bare->stream.socket, result == STREAM_WANTS_READ ? POLLIN : POLLOUT, 0};
    int64_t left_ms = until_ms - clock_steady_ms();
    if (result == STREAM_ENDED)
        return false;
    if (left_ms <= 0) {
        fault_set(&bare->outcome.fault, QM_IO, "the partner did not answer in time");
        return false;
    }
    if (result != STREAM_DONE)
        poll(&socket, 1, (int)left_ms);
    return true;
}

static bool send_all(struct bare *bare, struct rope *bytes)
{
    size_t offset = 0;
    for (bool may_go_on = !bytes->own.failed; may_go_on && offset < rope_length(bytes);) {
        enum stream_result result =
            stream_write(&bare->stream, bytes, &offset, &bare->outcome.fault);
        may_go_on = await_socket(bare, result, bare->deadline_ms);
    }
    bool is_sent = !bytes->own.failed && offset == rope_length(bytes);
    rope_free(bytes);
    return is_sent;
}

/* Returns 0 at the end of the connection, or of the time. */
static size_t receive(struct bare *bare, struct iovec space)
{
    size_t count = 0;
    for (bool may_go_on = true; may_go_on && count == 0;) {
        enum stream_result result = stream_read(&bare->stream, space, &count, &bare->outcome.fault);
        may_go_on = await_socket(bare, result, bare->deadline_ms);
        count = may_go_on ? count : 0;
    }
    return count;
}

static bool send_greeting(struct bare *bare)
{
    struct rope bytes = {0};
    packet_encode(&bare->greeting, NULL, &bytes);
    return send_all(bare, &bytes);
}

static bool send_byte(struct bare *bare)
{
    struct rope bytes = {0};
    write_u8(&bytes.own, 0);
    return send_all(bare, &bytes);
}

static bool receive_byte(struct bare *bare)
{
    return receive(bare, (struct iovec){&(uint8_t){0}, 1}) == 1;
}

static bool receive_answer(struct bare *bare)
{
    struct bare_outcome *outcome = &bare->outcome;
    struct deframer input = {.limit_bytes = FRAME_MAX_BEFORE_LOGIN_BYTES};
    struct frame frame;
    struct iovec space;
    size_t count = 0;
    while (!deframer_peek(&input, &frame) &&
           deframer_space(&input, &space, &outcome->fault) == QM_OK &&
           (count = receive(bare, space)) > 0)
        deframer_filled(&input, count);
    bool is_read =
        deframer_peek(&input, &frame) &&
        packet_decode(&frame, &(struct seal){0}, &outcome->answer, &outcome->fault) == QM_OK;
    deframer_free(&input);
    if (is_read && outcome->answer.type == PACKET_CLOSE)
        fault_set(&outcome->fault, QM_IO, "the partner said: %s", outcome->answer.farewell.cause);
    else if (is_read && outcome->answer.type != PACKET_TRIAL)
        fault_set(&outcome->fault, QM_MALFORMED, "the partner sent a frame out of turn");
    return is_read && outcome->answer.type == PACKET_TRIAL;
}

/* The least is the path's own; the rest have also waited for a processor. */
static bool time_round_trip(struct bare *bare)
{
    int64_t least_us = INT64_MAX;
    for (int i = 0; i < ECHOES; i++) {
        int64_t start_us = clock_steady_us();
        if (!send_byte(bare) || !receive_byte(bare))
            return false;
        int64_t took_us = clock_steady_us() - start_us;
        least_us = QM_MIN(least_us, took_us);
    }
    bare->outcome.figures.round_trip_us = (size_t)least_us;
    return true;
}

static bool flood(struct bare *bare, size_t duration_ms, size_t *written_bytes)
{
    int64_t until_ms = clock_steady_ms() + (int64_t)duration_ms;
    struct rope zeros = {.own = {.bytes = bare->buffer, .length = sizeof bare->buffer}};
    enum stream_result result;
    do {
        size_t count = 0;
        result = stream_write(&bare->stream, &zeros, &count, &bare->outcome.fault);
        *written_bytes += count;
    } while (await_socket(bare, result, until_ms));
    return result != STREAM_ENDED;
}

/* Only what the partner's kernel has acknowledged counts. */
static bool time_flood(struct bare *bare)
{
    struct trial_figures *figures = &bare->outcome.figures;
    int socket = bare->stream.socket;
    size_t bytes = 0;
    if (!flood(bare, bare->plan.warm_up_ms, &bytes))
        return false;
    int64_t start_us = clock_steady_us();
    bytes = gauge_unacknowledged_bytes(socket);
    if (!flood(bare, bare->plan.measure_ms, &bytes))
        return false;
    bytes -= gauge_unacknowledged_bytes(socket);
    figures->bytes = bytes;
    figures->elapsed_us = (size_t)(clock_steady_us() - start_us);
    figures->retransmissions = gauge_retransmissions(socket);
    return true;
}

static void call(struct job *job)
{
    struct bare *bare = QM_OWNER(job, struct bare, job);
    if (!send_greeting(bare) || !receive_answer(bare))
        return;
    bare->stream.tls = NULL;
    gauge_discard_at_close(bare->stream.socket);
    if (time_round_trip(bare) && time_flood(bare))
        bare->outcome.status = QM_OK;
}

static void answer(struct job *job)
{
    struct bare *bare = QM_OWNER(job, struct bare, job);
    bool is_open = send_greeting(bare);
    bare->stream.tls = NULL;
    for (int i = 0; is_open && i < ECHOES; i++)
        is_open = receive_byte(bare) && send_byte(bare);
    while (is_open)
        is_open = receive(bare, (struct iovec){bare->buffer, sizeof bare->buffer}) > 0;
}

static void on_done(struct job *job)
{
    struct bare *bare = QM_OWNER(job, struct bare, job);
    link_free(bare->link);
    bare->mta->bare_runs--;
    if (bare->finished != NULL)
        bare->finished(bare->owner, &bare->outcome);
    free(bare);
}

struct bare *bare_start(struct mta *mta, struct link *link, const struct packet *greeting,
                        const struct trial_plan *plan, bare_callback *finished, void *owner)
{
    struct bare *bare = NEW(struct bare);
    bare->mta = mta;
    bare->link = link;
    bare->finished = finished;
    bare->owner = owner;
    bare->stream = *link_stream(link);
    bare->greeting = *greeting;
    bare->plan = plan == NULL ? (struct trial_plan){0} : *plan;
    bare->deadline_ms = clock_steady_ms() + greeting->trial.life_ms;
    bare->outcome.status = fault_set(&bare->outcome.fault, QM_NO_MEMORY, "out of memory");
    mta->bare_runs++;
    pool_submit(mta->qmgr->pool, &bare->job, plan == NULL ? answer : call, mta->qmgr->loop,
                on_done);
    return bare;
}

void bare_cancel(struct bare *bare)
{
    if (bare == NULL)
        return;
    bare->finished = NULL;
    shutdown(link_stream(bare->link)->socket, SHUT_RDWR);
}
