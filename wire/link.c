#include "wire/link.h"

#include "base/log.h"
#include "base/memory.h"

#include <event2/event.h>
#include <stdlib.h>
#include <sys/socket.h>

#define BACKLOG_BYTES (64 * KIB) /* Read ahead of the owner. */
#define TURN_BYTES (512 * KIB)   /* Moved in one turn, so that other links get theirs. */

struct link {
    struct stream stream;
    struct loop *loop;
    const struct link_handler *handler;
    void *owner;
    struct event *read_event, *write_event;
    bool is_reading;

    struct deframer input;
    struct rope sending, filling;
    size_t sent_bytes;
    bool is_held, is_finishing;

    struct link_end end;
    struct task read_task, write_task, end_task;
    struct timer next_turn;
};

static void report_end(struct task *task)
{
    struct link *link = QM_OWNER(task, struct link, end_task);
    link->handler->ended(link->owner, &link->end);
}

static void set_reading(struct link *link, bool is_reading)
{
    if (is_reading == link->is_reading)
        return;
    link->is_reading = is_reading;
    if (is_reading)
        event_add(link->read_event, NULL);
    else
        event_del(link->read_event);
}

/* Reported later, so that the owner first sees the frames that came before the end. */
static void end(struct link *link, const char *cause)
{
    struct fault unused;
    if (link->end.cause == NULL)
        link->end =
            (struct link_end){memory_text(cause), deframer_check(&link->input, &unused) != QM_OK};
    set_reading(link, false);
    event_del(link->write_event);
    loop_defer(link->loop, &link->end_task, report_end);
}

static bool has_backlog(const struct link *link)
{
    struct frame frame;
    size_t wanted_bytes = deframer_wanted_bytes(&link->input);
    if (wanted_bytes > 0 && link->handler->reserve != NULL)
        return !link->handler->reserve(link->owner, wanted_bytes);
    return deframer_peek(&link->input, &frame) &&
           (frame.home != NULL || deframer_buffered_bytes(&link->input) >= BACKLOG_BYTES);
}

/* Returns whether another read might find more. */
static bool read_once(struct link *link, size_t *total_bytes)
{
    struct fault fault;
    struct iovec space;
    size_t count = 0;
    enum stream_result result = deframer_space(&link->input, &space, &fault) == QM_OK
                                    ? stream_read(&link->stream, space, &count, &fault)
                                    : STREAM_ENDED;
    if (!link->is_finishing)
        deframer_filled(&link->input, count);
    *total_bytes += count;
    if (result == STREAM_ENDED || deframer_check(&link->input, &fault) != QM_OK) {
        end(link, fault.text);
        return false;
    }
    return result == STREAM_DONE && (count == space.iov_len || stream_has_buffered(&link->stream));
}

static void on_next_turn(struct timer *timer);

/* The socket will not announce what TLS has read ahead. A deferred task would run in this turn. */
static void return_for_buffered(struct link *link)
{
    if (link->is_reading && stream_has_buffered(&link->stream))
        timer_set(&link->next_turn, link->loop, 0, on_next_turn);
}

static void read_more(struct link *link)
{
    bool may_have_more = link->end.cause == NULL;
    for (size_t total_bytes = 0; may_have_more && !has_backlog(link) && total_bytes < TURN_BYTES;)
        may_have_more = read_once(link, &total_bytes);
    if (link->end.cause == NULL)
        set_reading(link, !has_backlog(link));
    if (may_have_more)
        return_for_buffered(link);
    deframer_shrink(&link->input);
    if (!link->is_finishing)
        link->handler->readable(link->owner);
}

static void on_next_turn(struct timer *timer)
{
    read_more(QM_OWNER(timer, struct link, next_turn));
}

static void on_read_task(struct task *task)
{
    read_more(QM_OWNER(task, struct link, read_task));
}

static void on_readable(evutil_socket_t socket, short what, void *link)
{
    (void)socket, (void)what;
    read_more(link);
}

static bool has_more_to_send(struct link *link)
{
    if (link->sent_bytes < rope_length(&link->sending))
        return true;
    rope_clear(&link->sending);
    link->sent_bytes = 0;
    if (link->is_held)
        return false;
    struct rope emptied = link->sending;
    link->sending = link->filling;
    link->filling = emptied;
    return rope_length(&link->sending) > 0;
}

static void write_more(struct link *link)
{
    if (link->filling.own.failed)
        end(link, "out of memory for a frame");
    for (size_t total_bytes = 0; link->end.cause == NULL && has_more_to_send(link);) {
        struct fault fault;
        size_t before = link->sent_bytes;
        enum stream_result result =
            stream_write(&link->stream, &link->sending, &link->sent_bytes, &fault);
        total_bytes += link->sent_bytes - before;
        if (result == STREAM_ENDED) {
            end(link, fault.text);
        } else if (result != STREAM_DONE || total_bytes >= TURN_BYTES) {
            event_add(link->write_event, NULL);
            return;
        }
    }
    if (link->end.cause != NULL || link->is_held)
        return;
    if (link->is_finishing)
        shutdown(link->stream.socket, SHUT_WR);
    else if (link->handler->drained != NULL)
        link->handler->drained(link->owner);
}

static void on_write_task(struct task *task)
{
    struct link *link = QM_OWNER(task, struct link, write_task);
    if (!event_pending(link->write_event, EV_WRITE, NULL))
        write_more(link);
}

static void on_writable(evutil_socket_t socket, short what, void *link)
{
    (void)socket, (void)what;
    write_more(link);
}

struct link *link_new(struct stream stream)
{
    struct link *link = NEW(struct link);
    link->stream = stream;
    link->input.limit_bytes = FRAME_MAX_BEFORE_LOGIN_BYTES;
    return link;
}

void link_attach(struct link *link, struct loop *loop, const struct link_handler *handler,
                 void *owner)
{
    struct event_base *events = loop_events(loop);
    link->loop = loop;
    link->handler = handler;
    link->owner = owner;
    link->read_event =
        event_new(events, link->stream.socket, EV_READ | EV_PERSIST, on_readable, link);
    link->write_event = event_new(events, link->stream.socket, EV_WRITE, on_writable, link);
    if (link->read_event == NULL || link->write_event == NULL)
        qm_fatal("out of memory for a connection");
    loop_defer(loop, &link->read_task, on_read_task);
    if (link->end.cause != NULL)
        loop_defer(loop, &link->end_task, report_end);
}

void link_detach(struct link *link)
{
    if (link->loop == NULL)
        return;
    event_free(link->read_event);
    event_free(link->write_event);
    loop_cancel_deferred(&link->read_task);
    loop_cancel_deferred(&link->write_task);
    loop_cancel_deferred(&link->end_task);
    timer_cancel(&link->next_turn);
    link->is_reading = false;
    link->loop = NULL;
}

void link_free(struct link *link)
{
    if (link == NULL)
        return;
    link_detach(link);
    stream_close(&link->stream);
    deframer_free(&link->input);
    rope_free(&link->sending);
    rope_free(&link->filling);
    free(link->end.cause);
    free(link);
}

const struct stream *link_stream(const struct link *link)
{
    return &link->stream;
}

void link_set_limit(struct link *link, size_t frame_bytes)
{
    link->input.limit_bytes = frame_bytes;
}

bool link_peek(struct link *link, struct frame *frame)
{
    struct fault fault;
    if (deframer_peek(&link->input, frame))
        return true;
    if (deframer_check(&link->input, &fault) != QM_OK)
        end(link, fault.text);
    return false;
}

void link_consume(struct link *link)
{
    deframer_consume(&link->input);
    deframer_shrink(&link->input);
    link_read_again(link);
}

void link_read_again(struct link *link)
{
    if (link->loop == NULL || link->is_reading || link->end.cause != NULL || has_backlog(link))
        return;
    set_reading(link, true);
    return_for_buffered(link);
}

void link_read_last(struct link *link, void (*visit)(void *owner, const struct frame *frame))
{
    shutdown(link->stream.socket, SHUT_RD);
    size_t total_bytes;
    do {
        for (struct frame frame; deframer_peek(&link->input, &frame);
             deframer_consume(&link->input))
            visit(link->owner, &frame);
        total_bytes = 0;
        read_once(link, &total_bytes);
    } while (total_bytes > 0);
}

struct rope *link_output(struct link *link)
{
    loop_defer(link->loop, &link->write_task, on_write_task);
    return &link->filling;
}

size_t link_unsent_bytes(const struct link *link)
{
    return rope_length(&link->sending) - link->sent_bytes + rope_length(&link->filling);
}

void link_hold(struct link *link, bool held)
{
    link->is_held = held;
    if (!held)
        loop_defer(link->loop, &link->write_task, on_write_task);
}

void link_send_last(struct link *link, uint32_t type)
{
    if (link->is_held)
        rope_clear(&link->filling);
    link->is_held = false;
    frame_end(&link->filling, frame_begin(&link->filling, type));
    struct fault fault;
    while (!link->filling.own.failed && has_more_to_send(link) &&
           stream_write(&link->stream, &link->sending, &link->sent_bytes, &fault) == STREAM_DONE)
        continue;
}

void link_finish(struct link *link)
{
    link->is_finishing = true;
    deframer_free(&link->input);
    link->input.limit_bytes = FRAME_MAX_BEFORE_LOGIN_BYTES;
    link_hold(link, false);
    loop_defer(link->loop, &link->read_task, on_read_task);
}
