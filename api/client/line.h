/* line - a program's blocking connection to a queue manager: one request, then its reply.
 * Failure: once it has failed, every call gives MQRC_CONNECTION_BROKEN. */
#ifndef API_CLIENT_LINE_H
#define API_CLIENT_LINE_H

#include "wire/frame.h"
#include "wire/mqi.h"
#include "wire/stream.h"

struct line {
    struct stream stream;
    struct rope output;
    struct frame_mark request;
    struct deframer input;
};

void line_init(struct line *line, struct stream stream);
void line_close(struct line *line);

/* Starts a request; write its fields to the rope. A shared slice must stay until it is sent. */
struct rope *line_begin(struct line *line, enum mqi_frame type);

/* Sends the request and gives the reason. The reply's fields stay valid until the next request. */
QM_MUST_USE MQLONG line_call(struct line *line, struct reader *reply);

/* The reason as it was, unless decoding the reply has failed. */
QM_MUST_USE MQLONG line_check_reply(struct line *line, const struct reader *reply, MQLONG reason);

#endif
