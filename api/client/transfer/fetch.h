/* fetch - gets one message for MQGET or for a callback: from what was read ahead, or else from the
 * queue manager; then fills the message handle, and converts. */
#ifndef API_CLIENT_TRANSFER_FETCH_H
#define API_CLIENT_TRANSFER_FETCH_H

#include "base/bytes.h"

#include <cmqc.h>

struct conversation;

struct fetch {
    MQHOBJ handle;
    MQMD descriptor; /* Its Version is the program's. */
    MQGMO options;
    MQLONG buffer_bytes;
};

struct fetched {
    size_t which;
    bool has_message;
    bool is_passed_over; /* A message failed its policy, and the next get will not meet it. */
    struct span data;    /* Borrowed until the connection's next call. */
    MQLONG data_length;
};

/* Copies in and checks the program's structures. The MQMD may be NULL beside a message handle. */
QM_MUST_USE MQLONG fetch_read(struct conversation *conversation, const void *descriptor,
                              const void *options, struct fetch *out);

/* Waits for the first of the fetches to end, and updates its descriptor and options. The wait is
 * cancelled, with MQI_CANCELLED, if `bell` rings. */
QM_MUST_USE MQLONG fetch_any(struct conversation *conversation, struct fetch *fetches, size_t count,
                             int bell, struct fetched *out);

/* For MQI_COMMIT: asks that its reply bring more for a handle that is being read ahead, so that the
 * disk and the reading overlap. Returns that handle, or NULL. */
struct opened *fetch_ask_for_more(struct conversation *conversation, struct writer *frame);

/* Sends back what was read ahead for that handle. */
void fetch_release(struct conversation *conversation, MQHOBJ handle);

#endif
