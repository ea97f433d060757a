/* reply - the codes with which a channel or a connection is closed, or a message is returned. */
#ifndef AMQP_REPLY_H
#define AMQP_REPLY_H

#include "amqp/codec/method.h"

#define REPLY_CODES(X)          \
    X(NO_ROUTE, 312)            \
    X(CONNECTION_FORCED, 320)   \
    X(ACCESS_REFUSED, 403)      \
    X(NOT_FOUND, 404)           \
    X(RESOURCE_LOCKED, 405)     \
    X(PRECONDITION_FAILED, 406) \
    X(FRAME_ERROR, 501)         \
    X(COMMAND_INVALID, 503)     \
    X(CHANNEL_ERROR, 504)       \
    X(UNEXPECTED_FRAME, 505)    \
    X(NOT_ALLOWED, 530)         \
    X(NOT_IMPLEMENTED, 540)     \
    X(INTERNAL_ERROR, 541)

#define AS_REPLY(name, number) REPLY_##name = (number),
enum reply_code { REPLY_CODES(AS_REPLY) };

const char *reply_name(enum reply_code code);

/* "NAME - detail", cut at a whole character to fit a short string. */
void reply_word(enum reply_code code, const char *detail, char text[SHORT_STRING_BYTES]);

/* For a reason that qmgr/exchange/ gave. */
enum reply_code reply_for_reason(int32_t reason);

#endif
