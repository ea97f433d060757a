#include "api/client/line.h"

#include "api/client/cause.h"
#include "base/clock.h"
#include "wire/tcp.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#define WORTH_SENDING_BYTES (64 * KIB)

enum wake { WAKE_READY, WAKE_BELL, WAKE_SILENCE };

void line_init(struct line *line)
{
    *line = (struct line){.stream.socket = -1, .input.limit_bytes = FRAME_MAX_BYTES};
    pthread_mutex_init(&line->stream_lock, NULL);
}

void line_close(struct line *line)
{
    stream_close(&line->stream);
    rope_free(&line->output);
    deframer_free(&line->input);
    slate_free(&line->slate);
    pthread_mutex_destroy(&line->stream_lock);
}

bool line_is_open(const struct line *line)
{
    return line->stream.socket >= 0;
}

bool line_may_be_mended(const struct line *line)
{
    return line->mend != NULL && !line->is_final;
}

void line_hang_up(struct line *line)
{
    pthread_mutex_lock(&line->stream_lock);
    stream_close(&line->stream);
    pthread_mutex_unlock(&line->stream_lock);
    rope_free(&line->output);
    deframer_free(&line->input);
    slate_free(&line->slate);
    line->input.limit_bytes = FRAME_MAX_BYTES;
    line->has_reply = line->has_asked_for_slate = line->is_corked = line->holds_output = false;
}

static MQLONG break_off(struct line *line, const char *cause)
{
    pthread_mutex_lock(&line->stream_lock);
    stream_close(&line->stream);
    pthread_mutex_unlock(&line->stream_lock);
    return refuse(MQRC_CONNECTION_BROKEN, "lost the queue manager: %s", cause);
}

static enum wake await(const struct line *line, enum stream_result wanted, int bell)
{
    struct pollfd watched[] = {
        {line->stream.socket, wanted == STREAM_WANTS_WRITE ? POLLOUT : POLLIN, 0},
        {bell, POLLIN, 0}};
    int64_t deadline_ms = clock_steady_ms() + line->patience_ms;
    for (;;) {
        int64_t left_ms = QM_MAX(deadline_ms - clock_steady_ms(), 0);
        int ready = poll(watched, QM_COUNT(watched),
                         line->patience_ms == 0 ? -1 : (int)QM_MIN(left_ms, INT32_MAX));
        if (ready > 0)
            return watched[0].revents != 0 ? WAKE_READY : WAKE_BELL;
        if (ready == 0 || errno != EINTR)
            return WAKE_SILENCE;
    }
}

/* A queue manager that is too busy to read still sends heartbeats, which pile up meanwhile. */
static bool has_heard_more(const struct line *line, int *unread_bytes)
{
    int before = *unread_bytes;
    return ioctl(line->stream.socket, FIONREAD, unread_bytes) == 0 && *unread_bytes > before;
}

static bool send_rope(struct line *line, const struct rope *rope, struct fault *fault)
{
    enum stream_result result = STREAM_DONE;
    int unread_bytes = 0;
    pthread_mutex_lock(&line->stream_lock);
    if (!line_is_open(line)) {
        fault_set(fault, QM_IO, "the connection failed earlier");
        result = STREAM_ENDED;
    }
    for (size_t offset = 0; result != STREAM_ENDED && offset < rope_length(rope);) {
        result = stream_write(&line->stream, rope, &offset, fault);
        if (result != STREAM_DONE && result != STREAM_ENDED &&
            await(line, result, -1) == WAKE_SILENCE && !has_heard_more(line, &unread_bytes)) {
            fault_set(fault, QM_IO, "it has fallen silent");
            shutdown(line->stream.socket, SHUT_RDWR); /* Half a frame may have gone. */
            result = STREAM_ENDED;
        }
    }
    pthread_mutex_unlock(&line->stream_lock);
    return result != STREAM_ENDED;
}

static bool send_empty(struct line *line, enum mqi_frame type, struct fault *fault)
{
    uint8_t header[FRAME_HEADER_BYTES] = {0};
    store_u32(header + 4, type);
    return send_rope(line, &(struct rope){.own = {.bytes = header, .length = sizeof header}},
                     fault);
}

void line_send_heartbeat(struct line *line)
{
    struct fault ignored;
    send_empty(line, MQI_HEARTBEAT, &ignored);
}

struct rope *line_begin(struct line *line, enum mqi_frame type)
{
    if (line->has_reply)
        deframer_consume(&line->input);
    line->has_reply = false;
    if (line->holds_output)
        rope_clear(&line->output);
    line->holds_output = false;
    line->request_type = type;
    line->request_count++;
    line->request = frame_begin(&line->output, type);
    return &line->output;
}

static void set_corked(struct line *line, bool is_corked)
{
    if (is_corked != line->is_corked && line->stream.tls != NULL)
        tcp_set_corked(line->stream.socket, is_corked);
    line->is_corked = is_corked;
}

static void look_for_farewell(struct line *line);

/* Earlier requests may be waiting in the output, so running out of memory breaks the line. */
static MQLONG send_output(struct line *line)
{
    struct fault fault;
    if (line->output.own.failed)
        fault_set(&fault, QM_NO_MEMORY, "the program is out of memory");
    line->is_final |= line->output.own.failed;
    bool is_sent = !line->output.own.failed && send_rope(line, &line->output, &fault);
    line->holds_output = line->mend != NULL;
    if (!line->holds_output)
        rope_clear(&line->output);
    if (!is_sent && line_may_be_mended(line) && line_is_open(line))
        look_for_farewell(line);
    return is_sent ? MQRC_NONE : break_off(line, fault.text);
}

static MQLONG excuse(const struct line *line, MQLONG reason)
{
    return line_may_be_mended(line) ? MQRC_NONE : reason;
}

static MQLONG send_now(struct line *line)
{
    MQLONG reason = send_output(line);
    set_corked(line, false);
    return reason;
}

void line_post_quietly(struct line *line)
{
    frame_end(&line->output, line->request);
}

void line_copy_request(const struct line *line, struct writer *out)
{
    size_t offset = line->request.rope_offset + FRAME_HEADER_BYTES;
    for (struct span piece; (piece = rope_piece(&line->output, offset)).length > 0;
         offset += piece.length)
        write_bytes(out, piece.bytes, piece.length);
}

MQLONG line_post(struct line *line, bool may_wait)
{
    frame_end(&line->output, line->request);
    if (may_wait && line_is_open(line) && !line->output.own.failed &&
        line->output.shared_bytes == 0 && rope_length(&line->output) < WORTH_SENDING_BYTES)
        return MQRC_NONE;
    return excuse(line, send_now(line));
}

static MQLONG ask_for_slate(struct line *line)
{
    line->has_asked_for_slate = true;
    line_begin(line, MQI_SLATE);
    frame_end(&line->output, line->request);
    MQLONG reason = send_now(line);
    if (reason == MQRC_NONE && !slate_receive(&line->slate, line->stream.socket))
        return break_off(line, "the connection failed");
    return reason;
}

/* A corked socket gathers frames in the kernel, which still sends them if the program dies. */
MQLONG line_tell_taken(struct line *line, MQHOBJ handle, bool may_wait)
{
    if (may_wait && line->is_local && !line->has_asked_for_slate) {
        MQLONG reason = ask_for_slate(line);
        if (reason != MQRC_NONE)
            return reason;
    }
    if (may_wait && line_is_open(line) && slate_note(&line->slate, handle))
        return MQRC_NONE;
    write_signed(&line_begin(line, MQI_TAKE)->own, handle);
    frame_end(&line->output, line->request);
    if (may_wait)
        set_corked(line, true);
    MQLONG reason = may_wait ? send_output(line) : send_now(line);
    return line->is_local ? reason : excuse(line, reason);
}

static enum stream_result read_some(struct line *line, struct fault *fault)
{
    struct iovec space;
    size_t count = 0;
    if (deframer_space(&line->input, &space, fault) != QM_OK)
        return STREAM_ENDED;
    pthread_mutex_lock(&line->stream_lock);
    enum stream_result result = stream_read(&line->stream, space, &count, fault);
    pthread_mutex_unlock(&line->stream_lock);
    deframer_filled(&line->input, count);
    return result;
}

static bool has_reply(struct line *line, struct frame *frame)
{
    for (; deframer_peek(&line->input, frame); deframer_consume(&line->input))
        if (frame->type != MQI_HEARTBEAT)
            return true;
    return false;
}

/* A write may fail before the queue manager's last words have been read. The reply that the program
 * is reading from stays where it is. */
static void look_for_farewell(struct line *line)
{
    struct fault fault;
    struct frame frame;
    struct deframer kept = line->input;
    line->input = (struct deframer){.limit_bytes = FRAME_MAX_BYTES};
    write_bytes(&line->input.buffer, kept.buffer.bytes + kept.start,
                deframer_buffered_bytes(&kept));
    shutdown(line->stream.socket, SHUT_RD); /* So that reading cannot block. */
    do
        for (; has_reply(line, &frame); deframer_consume(&line->input))
            line->is_final |= frame.type == MQI_FAREWELL;
    while (read_some(line, &fault) == STREAM_DONE);
    deframer_free(&line->input);
    line->input = kept;
}

/* Otherwise it polls first, though a local read would block: the kernel wakes such a reader for
 * nothing as soon as the queue manager takes in the request. */
static bool has_buffered_input(struct line *line)
{
    if (line->stream.tls == NULL)
        return false;
    pthread_mutex_lock(&line->stream_lock);
    bool has_buffered = stream_has_buffered(&line->stream);
    pthread_mutex_unlock(&line->stream_lock);
    return has_buffered;
}

static MQLONG receive(struct line *line, int bell, struct frame *frame)
{
    struct fault fault;
    for (enum stream_result result = STREAM_DONE; !has_reply(line, frame);) {
        bool must_wait = result != STREAM_DONE || !has_buffered_input(line);
        enum wake wake = must_wait ? await(line, result, bell) : WAKE_READY;
        if (wake == WAKE_SILENCE)
            return break_off(line, "it has fallen silent");
        if (wake == WAKE_BELL)
            bell = -1;
        if (wake == WAKE_BELL ? !send_empty(line, MQI_CANCEL, &fault)
                              : (result = read_some(line, &fault)) == STREAM_ENDED)
            return break_off(line, fault.text);
    }
    line->has_reply = true;
    if (frame->type != MQI_FAREWELL)
        return MQRC_NONE;
    line->is_final = true;
    return break_off(line, "it has ended the connection");
}

static MQLONG exchange(struct line *line, int bell, struct frame *frame)
{
    frame_end(&line->output, line->request);
    if (line->mend != NULL) {
        line->was_request_sent = line_is_open(line);
        line->called_ms = clock_wall_ms();
    }
    MQLONG reason = send_now(line);
    return reason == MQRC_NONE ? receive(line, bell, frame) : reason;
}

MQLONG line_call_until(struct line *line, int bell, struct reader *reply)
{
    struct frame frame = {0};
    *reply = (struct reader){0};
    MQLONG reason;
    while ((reason = exchange(line, bell, &frame)) != MQRC_NONE && line->mend != NULL) {
        frame = (struct frame){.type = MQI_REPLY};
        if ((reason = line->mend(line, bell, &frame.body)) != MQRC_NONE || frame.body.length > 0)
            break;
    }
    if (reason != MQRC_NONE)
        return reason;
    *reply = reader_of(frame.body);
    reply->failed = frame.type != MQI_REPLY;
    reason = read_signed(reply);
    struct span cause = read_span(reply);
    if (reason != MQRC_NONE && !reply->failed)
        keep_cause("%.*s", (int)cause.length, (const char *)cause.bytes);
    return line_check_reply(line, reply, reason);
}

MQLONG line_call(struct line *line, struct reader *reply)
{
    return line_call_until(line, -1, reply);
}

MQLONG line_check_reply(struct line *line, const struct reader *reply, MQLONG reason)
{
    return reply->failed && line_is_open(line) ? break_off(line, "its reply was malformed")
                                               : reason;
}

MQLONG line_probe(struct line *line, struct probe *out)
{
    struct reader reply;
    line_begin(line, MQI_PROBE);
    MQLONG reason = line_call(line, &reply);
    out->is_quiescing = read_u8(&reply);
    out->has_open_unit = read_u8(&reply);
    return reason == MQRC_NONE ? line_check_reply(line, &reply, reason) : reason;
}
