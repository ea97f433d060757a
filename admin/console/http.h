/* http - the console's connections, on libevent's HTTP server. It knows nothing of queues.
 * Promise: strangers can hold only so many connections, so much memory and so much time. When
 *          there is no room, the connection that has been idle longest makes way.
 * Threads: its loop's. */
#ifndef ADMIN_CONSOLE_HTTP_H
#define ADMIN_CONSOLE_HTTP_H

#include "base/bytes.h"
#include "base/thread/loop.h"
#include "wire/tcp.h"

#include <openssl/types.h>

#define HTTP_LOG_SUBJECT "console"
#define HTTP_MAX_HEAD_BYTES (16 * KIB)
#define HTTP_MAX_BODY_BYTES MIB
enum { HTTP_MAX_CONNECTIONS = 128 };

enum http_status {
    STATUS_OK = 200,
    STATUS_BAD_REQUEST = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_WRONG_METHOD = 405,
    STATUS_CONFLICT = 409,
    STATUS_TOO_LARGE = 413,
    STATUS_WRONG_MEDIA = 415,
    STATUS_UNAVAILABLE = 503,
};

/* One request, from its arrival until it is answered or its caller has gone. */
struct http_call {
    bool is_post;
    const char *path, *query; /* Neither is decoded. */
    char address[ADDRESS_TEXT_BYTES];

    /* For the handler to set. `ended` comes once, perhaps within one of the last three functions.
     */
    void *owner;
    void (*ended)(void *owner);
};

struct http_handler {
    void (*called)(void *context, struct http_call *call);
    SSL *(*secure)(void *context); /* Gives each connection its TLS. NULL for clear text. */
    void *context;
    int64_t patience_ms; /* For a caller to take an answer, and to make its next request. */
};

struct http_server;

QM_MUST_USE qm_status http_listen(struct loop *loop, const struct endpoint *endpoint,
                                  const struct http_handler *handler, struct http_server **out,
                                  struct fault *fault);
void http_close(struct http_server *server);

const char *http_header(const struct http_call *call, const char *name); /* "" if absent. */
struct span http_body(const struct http_call *call);
void http_add_header(struct http_call *call, const char *name, const char *value);

/* Appends the next part of an answer, never an empty one, and returns whether more are to come. */
typedef bool http_producer(void *context, struct writer *part);

/* Each ends the call. A stream makes a part in a turn, once the caller has taken the last. */
void http_reply(struct http_call *call, enum http_status status, struct span body);
void http_stream(struct http_call *call, http_producer *produce, void *context);
void http_hang_up(struct http_call *call);

#endif
