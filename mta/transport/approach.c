#include "mta/transport/approach.h"

#include "base/log.h"
#include "wire/acceptor.h"

#include <event2/event.h>
#include <stdlib.h>

/* A name server that does not answer must not take the pool from the queues. */
enum { MAX_LOOK_UPS = 2 };

/* The core and the retry thread take turns: start, result, release, free. A cancellation is an
 * early release, and the order of posted tasks keeps every step safe. */
struct approach {
    struct mta *mta;
    struct loop *retry;
    struct task start, result, release, disposal;

    /* The core's. */
    struct list_node node, caller;
    approach_callback *finished;
    void *owner;
    bool is_released;

    /* The retry thread's, until it posts the result. */
    bool is_outward;
    struct endpoint endpoint;
    int64_t delay_ms;
    struct job look_up;
    struct list_node look_up_turn;
    bool is_looking_up, is_over, is_unwanted;
    struct addrinfo *addresses, *next_address;
    struct stream stream;
    char peer[ADDRESS_TEXT_BYTES]; /* Noted early, as a reset would make it unknown. */
    struct event *event;
    struct timer timer;
    struct link *link;
    struct fault fault;
};

static void dispose(struct task *task)
{
    struct approach *approach = QM_OWNER(task, struct approach, disposal);
    list_remove(&approach->node);
    link_free(approach->link);
    if (approach->addresses != NULL)
        freeaddrinfo(approach->addresses);
    free(approach);
}

static void stop_watching(struct approach *approach)
{
    if (approach->event != NULL)
        event_free(approach->event);
    approach->event = NULL;
}

static void wind_up(struct approach *approach)
{
    if (approach->is_over)
        return;
    approach->is_over = true;
    list_remove(&approach->look_up_turn);
    stop_watching(approach);
    timer_cancel(&approach->timer);
    stream_close(&approach->stream);
    if (approach->link != NULL)
        link_detach(approach->link);
}

static void on_release(struct task *task)
{
    struct approach *approach = QM_OWNER(task, struct approach, release);
    wind_up(approach);
    approach->is_unwanted = true;
    if (!approach->is_looking_up)
        loop_post(approach->mta->qmgr->loop, &approach->disposal, dispose);
}

void approach_cancel(struct approach *approach)
{
    if (approach == NULL || approach->is_released)
        return;
    approach->is_released = true;
    list_remove(&approach->caller);
    loop_post(approach->retry, &approach->release, on_release);
}

void approaches_cancel_all(struct mta *mta)
{
    LIST_EACH (approach, &mta->approaches, struct approach, node)
        approach_cancel(approach);
}

static void on_result(struct task *task)
{
    struct approach *approach = QM_OWNER(task, struct approach, result);
    if (approach->is_released)
        return;
    struct link *link = approach->link;
    approach->link = NULL;
    approach_cancel(approach);
    approach->finished(approach->owner, link, approach->fault.text);
}

static void succeed(struct approach *approach)
{
    wind_up(approach);
    loop_post(approach->mta->qmgr->loop, &approach->result, on_result);
}

static void fail(struct approach *approach, const char *cause)
{
    struct fault copy;
    fault_set(&copy, QM_IO, "%s", cause);
    approach->fault = copy;
    link_free(approach->link);
    approach->link = NULL;
    succeed(approach);
}

static void watch(struct approach *approach, short what, event_callback_fn ready)
{
    stop_watching(approach);
    approach->event =
        event_new(loop_events(approach->retry), approach->stream.socket, what, ready, approach);
    if (approach->event == NULL || event_add(approach->event, NULL) != 0)
        fail(approach, "cannot watch the socket");
}

static void on_first_bytes(void *owner)
{
    struct approach *approach = owner;
    struct frame frame;
    if (link_peek(approach->link, &frame))
        succeed(approach);
}

static void note_stage(struct approach *approach)
{
    if (approach->link != NULL)
        fault_prefix(&approach->fault, "after the TLS handshake with %s", approach->peer);
    else if (approach->stream.tls != NULL)
        fault_prefix(&approach->fault, HANDSHAKE_STAGE, approach->peer);
    else
        fault_prefix(&approach->fault, "connecting to %s(%u)", approach->endpoint.host,
                     approach->endpoint.port);
}

static void on_early_end(void *owner, const struct link_end *end)
{
    struct approach *approach = owner;
    fault_set(&approach->fault, QM_IO, "%s", end->cause);
    note_stage(approach);
    fail(approach, approach->fault.text);
}

static void shake_hands(evutil_socket_t socket, short what, void *argument)
{
    static const struct link_handler first_frame = {.readable = on_first_bytes,
                                                    .ended = on_early_end};
    (void)socket, (void)what;
    struct approach *approach = argument;
    enum stream_result result = stream_handshake(&approach->stream, &approach->fault);
    if (result == STREAM_ENDED) {
        fail(approach, approach->fault.text);
    } else if (result != STREAM_DONE) {
        watch(approach, result == STREAM_WANTS_READ ? EV_READ : EV_WRITE, shake_hands);
    } else {
        stop_watching(approach);
        approach->link = link_new(approach->stream);
        approach->stream = (struct stream){.socket = -1};
        if (approach->is_outward)
            succeed(approach);
        else
            link_attach(approach->link, approach->retry, &first_frame, approach);
    }
}

static void begin_tls(struct approach *approach)
{
    tcp_peer_text(approach->stream.socket, approach->peer);
    if (stream_begin_tls(&approach->stream, credentials_tls(approach->mta->credentials),
                         !approach->is_outward, &approach->fault) == QM_OK)
        shake_hands(-1, 0, approach);
    else
        fail(approach, approach->fault.text);
}

static void try_next_address(struct approach *approach);

static void on_timeout(struct timer *timer)
{
    struct approach *approach = QM_OWNER(timer, struct approach, timer);
    fault_set(&approach->fault, QM_IO, "no answer within %d seconds", LOGIN_TIME_MS / 1000);
    note_stage(approach);
    try_next_address(approach);
}

static void on_connected(evutil_socket_t socket, short what, void *argument)
{
    (void)what;
    struct approach *approach = argument;
    if (tcp_connect_result(socket, &approach->fault) == QM_OK)
        begin_tls(approach);
    else
        try_next_address(approach);
}

/* Fails, with the last cause, once there is none left. */
static void try_next_address(struct approach *approach)
{
    stop_watching(approach);
    stream_close(&approach->stream);
    while (approach->next_address != NULL) {
        const struct addrinfo *address = approach->next_address;
        approach->next_address = address->ai_next;
        if (tcp_connect(address, &approach->stream.socket, &approach->fault) == QM_OK) {
            timer_set(&approach->timer, approach->retry, LOGIN_TIME_MS, on_timeout);
            watch(approach, EV_WRITE, on_connected);
            return;
        }
    }
    fail(approach, approach->fault.text);
}

static void look_up(struct job *job)
{
    struct approach *approach = QM_OWNER(job, struct approach, look_up);
    if (endpoint_resolve(&approach->endpoint, &approach->addresses, &approach->fault) == QM_OK)
        approach->next_address = approach->addresses;
}

static void on_looked_up(struct job *job);

static void start_look_ups(struct mta *mta)
{
    for (struct approach *next;
         mta->look_ups_running < MAX_LOOK_UPS &&
         (next = LIST_POP(&mta->look_ups_waiting, struct approach, look_up_turn)) != NULL;) {
        mta->look_ups_running++;
        next->is_looking_up = true;
        pool_submit(mta->qmgr->pool, &next->look_up, look_up, next->retry, on_looked_up);
    }
}

static void on_looked_up(struct job *job)
{
    struct approach *approach = QM_OWNER(job, struct approach, look_up);
    approach->is_looking_up = false;
    approach->mta->look_ups_running--;
    start_look_ups(approach->mta);
    if (approach->is_unwanted)
        loop_post(approach->mta->qmgr->loop, &approach->disposal, dispose);
    else
        try_next_address(approach);
}

static void on_delay_over(struct timer *timer)
{
    struct approach *approach = QM_OWNER(timer, struct approach, timer);
    if (endpoint_is_numeric(&approach->endpoint)) {
        look_up(&approach->look_up);
        try_next_address(approach);
    } else {
        list_append(&approach->mta->look_ups_waiting, &approach->look_up_turn);
        start_look_ups(approach->mta);
    }
}

static void on_start(struct task *task)
{
    struct approach *approach = QM_OWNER(task, struct approach, start);
    if (approach->is_outward) {
        timer_set(&approach->timer, approach->retry, approach->delay_ms, on_delay_over);
        return;
    }
    timer_set(&approach->timer, approach->retry, LOGIN_TIME_MS, on_timeout);
    begin_tls(approach);
}

static struct approach *approach_new(struct mta *mta, int socket, approach_callback *finished,
                                     void *owner)
{
    struct approach *approach = NEW(struct approach);
    approach->mta = mta;
    approach->retry = mta_retry_loop(mta);
    approach->finished = finished;
    approach->owner = owner;
    approach->stream.socket = socket;
    list_append(&mta->approaches, &approach->node);
    return approach;
}

struct approach *approach_dial(struct mta *mta, const struct endpoint *endpoint, int64_t delay_ms,
                               approach_callback *finished, void *owner)
{
    struct approach *approach = approach_new(mta, -1, finished, owner);
    approach->is_outward = true;
    approach->endpoint = *endpoint;
    approach->delay_ms = delay_ms;
    loop_post(approach->retry, &approach->start, on_start);
    return approach;
}

void approach_greet(struct mta *mta, int socket, approach_callback *finished, void *owner)
{
    struct approach *approach = approach_new(mta, socket, finished, owner);
    list_append(&mta->callers, &approach->caller);
    tcp_tune(socket);
    loop_post(approach->retry, &approach->start, on_start);
    if (mta->callers.count <= acceptor_max_strangers())
        return;
    struct approach *oldest = LIST_HEAD_OF(&mta->callers, struct approach, caller);
    approach_cancel(oldest);
    oldest->finished(oldest->owner, NULL, "too many callers are waiting, and it was the oldest");
}
