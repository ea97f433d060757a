/* reading - browses a queue for a request, a slice of its messages in each turn of the loop.
 * Ownership: a reading lives inside its owner, which is the request's work. */
#ifndef ADMIN_CONSOLE_API_READING_H
#define ADMIN_CONSOLE_API_READING_H

#include "admin/console/request.h"
#include "qmgr/client/get/get.h"

struct web_reading {
    struct web_request *request;
    const json_t *tokens; /* The messages that are wanted; NULL for the next `limit`. */
    size_t limit;
    bool adds_messages; /* So it waits whenever the disk is behind. */

    /* Is given each message, with the handle's cursor on it. Returns whether to go on. */
    bool (*visit)(struct web_reading *reading, const struct delivery *delivery);

    /* The reason is MQRC_NONE unless a browse failed. */
    void (*finished)(struct web_reading *reading, MQLONG reason);

    struct handle *handle;
    size_t count; /* Browses so far. */
    size_t gone;  /* Those by token that found nothing. */
    struct get get;
    struct timer next_slice;
    struct task room;
};

/* Reads a token's 32 digits. */
QM_MUST_USE bool web_token_read(const char *digits, MQBYTE16 token);
json_t *web_token_of(const struct delivery *delivery);

/* Opens the queue that the request names, to browse and with those options. It makes no dynamic
 * queue. Gives false if it has refused the request. */
QM_MUST_USE bool web_reading_open(struct web_reading *reading, MQLONG options);

/* The owner has set the first three groups of fields, and opened it. */
void web_reading_start(struct web_reading *reading);
void web_reading_cancel(struct web_reading *reading);

/* As handle_open(), but it refuses a model queue. */
QM_MUST_USE MQLONG web_open(struct client *client, const struct route *name, MQLONG options,
                            struct handle **out);

#endif
