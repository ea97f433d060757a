#include "amqp/duct.h"

#include "base/log.h"
#include "base/memory.h"

#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define READ_BYTES (256 * KIB) /* In one turn, so that other connections get theirs. */
#define FULL_BYTES (512 * KIB)
#define JOINED_BYTES (64 * KIB) /* Up to here a copy costs less than a system call. */
#define PARCEL_BYTES 640        /* What even the shortest takes of memory. */

struct parcel {
    struct list_node node;
    struct rope bytes;
    uint64_t reveal_index;
    bool is_begun; /* TLS may be holding on to its bytes. */
};

/* An idle connection holds no buffer. They all borrow this one, as they share a thread. */
static struct writer spare_input;

static void report_end(struct task *task)
{
    struct duct *duct = QM_OWNER(task, struct duct, end_task);
    duct->handler->ended(duct, duct->end_cause);
}

static void end(struct duct *duct, const char *cause)
{
    if (duct->end_cause == NULL)
        duct->end_cause = memory_text(cause);
    event_del(duct->read_event);
    event_del(duct->write_event);
    loop_defer(duct->qmgr->loop, &duct->end_task, report_end);
}

static void drop_consumed(struct duct *duct)
{
    struct span left = duct_input(duct);
    if (left.length > 0 && duct->consumed_bytes > 0)
        memmove(duct->input.bytes, left.bytes, left.length);
    duct->input.length = left.length;
    duct->consumed_bytes = 0;
    if (left.length > 0)
        return;
    writer_free(&spare_input);
    spare_input = duct->input;
    duct->input = (struct writer){0};
}

static enum stream_result read_some(struct duct *duct, struct fault *fault)
{
    if (duct->input.bytes == NULL && !spare_input.failed) {
        duct->input = spare_input;
        spare_input = (struct writer){0};
    }
    uint8_t *room = write_room(&duct->input, READ_BYTES);
    if (room == NULL) {
        fault_set(fault, QM_NO_MEMORY, "out of memory for a frame");
        return STREAM_ENDED;
    }
    enum stream_result result;
    size_t total = 0;
    do {
        size_t count = 0;
        result = stream_read(&duct->stream, (struct iovec){room + total, READ_BYTES - total},
                             &count, fault);
        total += count;
    } while (result == STREAM_DONE && duct->stream.tls != NULL && total < READ_BYTES);
    duct->input.length += duct->is_finishing ? 0 : total;
    return result;
}

static void on_next_turn(struct timer *timer);

static void read_more(struct duct *duct)
{
    if (duct->end_cause != NULL || duct->is_paused)
        return;
    struct fault fault;
    size_t before = duct_input(duct).length;
    enum stream_result result = read_some(duct, &fault);
    /* The socket will not announce what TLS has read ahead. */
    if (result == STREAM_DONE && stream_has_buffered(&duct->stream))
        timer_set(&duct->next_turn, duct->qmgr->loop, 0, on_next_turn);
    if (result == STREAM_WANTS_WRITE)
        timer_set(&duct->next_turn, duct->qmgr->loop, 10, on_next_turn);
    if (duct_input(duct).length > before)
        duct->handler->readable(duct);
    drop_consumed(duct);
    if (result == STREAM_ENDED)
        end(duct, fault.text);
}

static void on_next_turn(struct timer *timer)
{
    read_more(QM_OWNER(timer, struct duct, next_turn));
}

static void on_readable(evutil_socket_t socket, short what, void *duct)
{
    (void)socket, (void)what;
    read_more(duct);
}

static void drop_parcel(struct parcel *parcel)
{
    list_remove(&parcel->node);
    rope_free(&parcel->bytes);
    free(parcel);
}

/* One sync often frees many short parcels, such as confirms, which then leave in one write. */
static void join_parcels(struct duct *duct, struct parcel *first)
{
    uint64_t committed_index = appender_progress(duct->qmgr->appender)->committed_index;
    while (!first->is_begun && first->node.next != NULL) {
        struct parcel *next = LIST_OWNER(first->node.next, struct parcel, node);
        struct span bytes = writer_span(&next->bytes.own);
        if (next->reveal_index > committed_index || next->bytes.splice_count > 0 ||
            first->bytes.own.length + bytes.length > JOINED_BYTES ||
            write_room(&first->bytes.own, bytes.length) == NULL)
            break;
        write_bytes(&first->bytes.own, bytes.bytes, bytes.length);
        drop_parcel(next);
    }
    first->is_begun = true;
}

static void on_committed(struct commit_wait *wait);

/* Returns false if the socket is to be waited for. */
static bool send_parcels(struct duct *duct)
{
    size_t goal = duct->parcelled_bytes - QM_MIN(duct->parcelled_bytes, 2 * FULL_BYTES);
    for (struct parcel *first;
         (first = LIST_HEAD_OF(&duct->parcels, struct parcel, node)) != NULL;) {
        if (duct->commit.node.list != NULL ||
            appender_await(duct->qmgr->appender, &duct->commit, first->reveal_index, on_committed))
            return true;
        join_parcels(duct, first);
        struct fault fault;
        size_t before = duct->sent_bytes;
        enum stream_result result =
            stream_write(&duct->stream, &first->bytes, &duct->sent_bytes, &fault);
        duct->parcelled_bytes -= duct->sent_bytes - before;
        if (result == STREAM_ENDED)
            end(duct, fault.text);
        if (result != STREAM_DONE || duct->parcelled_bytes < goal)
            return result == STREAM_ENDED;
        if (duct->sent_bytes == rope_length(&first->bytes)) {
            drop_parcel(first);
            duct->sent_bytes = 0;
        }
    }
    if (duct->is_finishing)
        shutdown(duct->stream.socket, SHUT_WR);
    return true;
}

static bool owes_room(const struct duct *duct)
{
    return duct->is_asked_for_room && duct_unsent_bytes(duct) < FULL_BYTES / 2;
}

/* Room is announced in a later turn, or a fast consumer would keep the core to itself. */
static void write_more(struct duct *duct)
{
    if (duct->end_cause == NULL && (!send_parcels(duct) || owes_room(duct)) &&
        duct->end_cause == NULL)
        event_add(duct->write_event, NULL);
}

static void on_writable(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct duct *duct = context;
    if (owes_room(duct)) {
        duct->is_asked_for_room = false;
        duct->handler->has_room(duct);
    }
    write_more(duct);
}

static void on_write_task(struct task *task)
{
    struct duct *duct = QM_OWNER(task, struct duct, write_task);
    if (duct->filling.own.failed) {
        end(duct, "out of memory for a frame");
    } else if (rope_length(&duct->filling) > 0) {
        struct parcel *parcel = NEW(struct parcel);
        parcel->bytes = duct->filling;
        parcel->reveal_index = duct->handler->reveal_index(duct);
        duct->filling = (struct rope){0};
        duct->parcelled_bytes += rope_length(&parcel->bytes);
        list_append(&duct->parcels, &parcel->node);
    }
    if (!event_pending(duct->write_event, EV_WRITE, NULL))
        write_more(duct);
}

static void on_committed(struct commit_wait *wait)
{
    duct_output(QM_OWNER(wait, struct duct, commit));
}

void duct_open(struct duct *duct, struct qmgr *qmgr, struct stream stream,
               const struct duct_handler *handler)
{
    struct event_base *events = loop_events(qmgr->loop);
    *duct = (struct duct){
        .qmgr = qmgr,
        .stream = stream,
        .handler = handler,
        .read_event = event_new(events, stream.socket, EV_READ | EV_PERSIST, on_readable, duct),
        .write_event = event_new(events, stream.socket, EV_WRITE, on_writable, duct),
    };
    if (duct->read_event == NULL || duct->write_event == NULL)
        qm_fatal("out of memory for a connection");
    event_add(duct->read_event, NULL);
}

void duct_close(struct duct *duct)
{
    event_free(duct->read_event);
    event_free(duct->write_event);
    timer_cancel(&duct->next_turn);
    loop_cancel_deferred(&duct->write_task);
    loop_cancel_deferred(&duct->end_task);
    commit_wait_cancel(&duct->commit);
    stream_close(&duct->stream);
    LIST_EACH (parcel, &duct->parcels, struct parcel, node)
        drop_parcel(parcel);
    rope_free(&duct->filling);
    writer_free(&duct->input);
    free(duct->end_cause);
}

struct span duct_input(const struct duct *duct)
{
    size_t length = duct->input.length - duct->consumed_bytes;
    return span_of(length == 0 ? NULL : duct->input.bytes + duct->consumed_bytes, length);
}

void duct_consume(struct duct *duct, size_t count)
{
    duct->consumed_bytes += count;
}

void duct_pause(struct duct *duct, bool is_paused)
{
    if (is_paused == duct->is_paused || duct->end_cause != NULL)
        return;
    duct->is_paused = is_paused;
    if (is_paused) {
        event_del(duct->read_event);
        return;
    }
    event_add(duct->read_event, NULL);
    if (stream_has_buffered(&duct->stream))
        timer_set(&duct->next_turn, duct->qmgr->loop, 0, on_next_turn);
}

struct rope *duct_output(struct duct *duct)
{
    loop_defer(duct->qmgr->loop, &duct->write_task, on_write_task);
    return &duct->filling;
}

void duct_expect_more(struct duct *duct)
{
    if (duct->write_task.node.list == NULL)
        return;
    loop_cancel_deferred(&duct->write_task);
    duct_output(duct);
}

size_t duct_unsent_bytes(const struct duct *duct)
{
    size_t filling_bytes = rope_length(&duct->filling);
    return duct->parcelled_bytes + filling_bytes +
           (duct->parcels.count + (filling_bytes > 0)) * PARCEL_BYTES;
}

bool duct_is_full(struct duct *duct)
{
    bool is_full = duct_unsent_bytes(duct) >= FULL_BYTES;
    duct->is_asked_for_room |= is_full;
    return is_full;
}

void duct_finish(struct duct *duct)
{
    duct->is_finishing = true;
    duct_pause(duct, false);
    duct_output(duct);
}
