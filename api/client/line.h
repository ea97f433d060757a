/* line - a program's connection to a queue manager: requests out, and one reply at a time.
 * Threads: one caller at a time. A remote line's heartbeat may be sent from another thread.
 * Failure: once it has failed, every call gives MQRC_CONNECTION_BROKEN, unless it can be mended.
 *          Then a request that has no reply is silently lost, and the next call mends it. */
#ifndef API_CLIENT_LINE_H
#define API_CLIENT_LINE_H

#include "wire/frame.h"
#include "wire/mqi.h"
#include "wire/slate.h"
#include "wire/stream.h"

#include <pthread.h>

struct line {
    struct stream stream; /* Blocking if local; otherwise TLS, and not. */
    bool is_local;        /* Even once the stream is closed. */
    pthread_mutex_t stream_lock;
    int64_t patience_ms; /* For a silent peer; 0 for no end. */
    struct rope output;
    struct frame_mark request;
    struct deframer input;
    bool has_reply; /* The oldest frame of the input. */
    struct slate slate;
    bool has_asked_for_slate, is_corked;

    /* NULL unless it reconnects. Gives the request's reply, or else begins the request again. */
    MQLONG (*mend)(struct line *line, int bell, struct span *reply);
    bool is_final;     /* It must not be mended. */
    bool holds_output; /* It has been sent, and the last request may have to go again. */
    enum mqi_frame request_type;
    uint64_t request_count;
    bool was_request_sent; /* Even in part. */
    int64_t called_ms;     /* By the wall clock. */
};

void line_init(struct line *line);
void line_close(struct line *line);
bool line_is_open(const struct line *line);
bool line_may_be_mended(const struct line *line);

/* Closes the stream, and makes ready for another. */
void line_hang_up(struct line *line);

/* Starts a request; write its fields to the rope. A shared slice must stay until it is sent. */
struct rope *line_begin(struct line *line, enum mqi_frame type);

/* Ends a request that has no reply. If it `may_wait`, it can go with later ones. */
QM_MUST_USE MQLONG line_post(struct line *line, bool may_wait);

/* The same, for one that can wait for the next call, which reports any failure. */
void line_post_quietly(struct line *line);

/* The fields of the last call's request, on a line that has `mend`. */
void line_copy_request(const struct line *line, struct writer *out);

/* Says that the program has the oldest message read ahead for the handle. If it `may_wait`, the
 * queue manager may hear of that only with the next request or when the program dies, and ahead of
 * puts that had no reply. A broken local line fails even if it can be mended, because the message
 * goes back to its queue. */
QM_MUST_USE MQLONG line_tell_taken(struct line *line, MQHOBJ handle, bool may_wait);

/* Sends the request and gives the reason. The reply's fields stay valid until the next request. */
QM_MUST_USE MQLONG line_call(struct line *line, struct reader *reply);

/* The same for MQI_GET, which is cancelled if `bell` (an eventfd, or -1) rings first. */
QM_MUST_USE MQLONG line_call_until(struct line *line, int bell, struct reader *reply);

/* The reason as it was, unless decoding the reply has failed. */
QM_MUST_USE MQLONG line_check_reply(struct line *line, const struct reader *reply, MQLONG reason);

struct probe {
    bool is_quiescing, has_open_unit;
};
QM_MUST_USE MQLONG line_probe(struct line *line, struct probe *out);

/* From any thread. A failure is left for the next call to find. */
void line_send_heartbeat(struct line *line);

#endif
