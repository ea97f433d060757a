/* desk - a queue manager named QM and one connection to it, with checks on what the MQI gives. */
#ifndef TESTS_SUPPORT_SCENES_DESK_H
#define TESTS_SUPPORT_SCENES_DESK_H

#include "tests/support/mqi.h"

struct desk {
    struct daemon qmgr;
    MQHCONN connection;
};

struct desk desk_start(const char *script);
void desk_stop(struct desk *desk);

/* Ends the daemon with daemon_stop() or daemon_kill(), starts it again, and connects anew. */
void desk_restart(struct desk *desk, void (*end)(struct daemon *daemon));

MQOD object_at(const char *qmgr_name, const char *name);

/* The reason that MQOPEN gives. A handle that it makes is closed again. */
MQLONG reason_of_open(MQHCONN connection, MQOD object, MQLONG options);

MQLONG try_put1(MQHCONN connection, MQOD *object, struct letter *letter);

/* As legacy servers do: the reply's CorrelId is the request's MsgId. */
void put_reply(MQHCONN connection, const struct letter *request, const char *text);

/* With the default descriptor and options. */
MQLONG try_put_text(struct queue_handle queue, const char *text);

/* Waits for the next message, which must come. */
struct letter take_letter(struct queue_handle queue);

MQLONG inquire_number(struct queue_handle queue, MQLONG selector);

/* The field must hold the text, and then blanks alone. */
#define ASSERT_PADDED(field, text) \
    ck_assert_mem_eq(field, format("%-*s", (int)sizeof(field), text), sizeof(field))

#endif
