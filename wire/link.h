/* link - frames over a non-blocking stream, on an event loop.
 * The owner pulls frames when it is ready for them; while it does not, the link reads little more.
 * What it writes during a turn goes out together at the end.
 * Ownership: the owner may free the link at any time, in its callbacks too.
 * Threads:   the loop's. A detached link may move to another. */
#ifndef WIRE_LINK_H
#define WIRE_LINK_H

#include "base/thread/loop.h"
#include "wire/frame.h"
#include "wire/stream.h"

struct link;

struct link_end {
    char *cause;
    bool is_violation; /* The peer broke a limit, rather than just going away. */
};

struct link_handler {
    void (*readable)(void *owner); /* There may be a frame. */
    void (*ended)(void *owner, const struct link_end *end);
    void (*drained)(void *owner); /* Optional. All that was written has been sent. */

    /* Optional. Asked before a long frame is read; after a refusal, until link_read_again(). */
    bool (*reserve)(void *owner, size_t bytes);
};

/* Takes over the stream, and starts with the limit for strangers. */
struct link *link_new(struct stream stream);
void link_free(struct link *link);

void link_attach(struct link *link, struct loop *loop, const struct link_handler *handler,
                 void *owner);
void link_detach(struct link *link);

const struct stream *link_stream(const struct link *link);
void link_set_limit(struct link *link, size_t frame_bytes);

/* A frame stays until it is consumed. */
bool link_peek(struct link *link, struct frame *frame);
void link_consume(struct link *link);
void link_read_again(struct link *link);

/* Makes a local peer's next write fail, and shows `visit` each whole frame that it sent before. */
void link_read_last(struct link *link, void (*visit)(void *owner, const struct frame *frame));

/* Append whole frames to this, during the present turn. */
struct rope *link_output(struct link *link);
size_t link_unsent_bytes(const struct link *link);

/* While held, what has been written since the last turn stays in the process. */
void link_hold(struct link *link, bool held);

/* Before link_free(): sends an empty frame in place of what is held, if the socket has room. */
void link_send_last(struct link *link, uint32_t type);

/* Sends what is left, then waits for the peer to close, so that our last words are not lost. */
void link_finish(struct link *link);

#endif
