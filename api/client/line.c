#include "api/client/line.h"

#include "api/client/cause.h"

void line_init(struct line *line, struct stream stream)
{
    *line = (struct line){.stream = stream, .input.limit_bytes = FRAME_MAX_BYTES};
}

void line_close(struct line *line)
{
    stream_close(&line->stream);
    rope_free(&line->output);
    deframer_free(&line->input);
}

static MQLONG break_off(struct line *line, const char *cause)
{
    stream_close(&line->stream);
    return refuse(MQRC_CONNECTION_BROKEN, "lost the queue manager: %s", cause);
}

struct rope *line_begin(struct line *line, enum mqi_frame type)
{
    deframer_consume(&line->input);
    line->request = frame_begin(&line->output, type);
    return &line->output;
}

static MQLONG send_all(struct line *line)
{
    struct fault fault;
    if (line->stream.socket < 0)
        return break_off(line, "the connection failed earlier");
    if (line->output.own.failed)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    for (size_t offset = 0; offset < rope_length(&line->output);)
        if (stream_write(&line->stream, &line->output, &offset, &fault) == STREAM_ENDED)
            return break_off(line, fault.text);
    return MQRC_NONE;
}

static MQLONG receive(struct line *line, struct frame *frame)
{
    while (!deframer_peek(&line->input, frame)) {
        struct fault fault;
        struct iovec space;
        size_t count = 0;
        if (deframer_space(&line->input, &space, &fault) != QM_OK ||
            stream_read(&line->stream, space, &count, &fault) == STREAM_ENDED)
            return break_off(line, fault.text);
        deframer_filled(&line->input, count);
    }
    return MQRC_NONE;
}

MQLONG line_call(struct line *line, struct reader *reply)
{
    struct frame frame = {0};
    *reply = (struct reader){0};
    frame_end(&line->output, line->request);
    MQLONG reason = send_all(line);
    rope_clear(&line->output);
    if (reason == MQRC_NONE)
        reason = receive(line, &frame);
    if (reason != MQRC_NONE)
        return reason;
    *reply = reader_of(frame.body);
    reply->failed = frame.type != MQI_REPLY;
    reason = read_signed(reply);
    struct span cause = read_span(reply);
    if (reason != MQRC_NONE && !reply->failed)
        refuse(reason, "%.*s", (int)cause.length, (const char *)cause.bytes);
    return line_check_reply(line, reply, reason);
}

MQLONG line_check_reply(struct line *line, const struct reader *reply, MQLONG reason)
{
    return reply->failed ? break_off(line, "its reply was malformed") : reason;
}
