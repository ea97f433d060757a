/* mqi - short ways to call the public MQI library. Those that return no reason must succeed. */
#ifndef TESTS_SUPPORT_MQI_H
#define TESTS_SUPPORT_MQI_H

#include "tests/support/daemon.h"

#include <cmqc.h>

struct queue_handle {
    MQHCONN connection;
    MQHOBJ object;
};

/* The arguments and results of one put or get. */
struct letter {
    MQMD md;
    MQPMO pmo;
    MQGMO gmo;
    MQLONG length;
    MQLONG completion;
    char body[4096]; /* After a get, it ends with a NUL. */
};

/* Shareable, so that a test may have several, and use them from any thread. */
MQHCONN mq_connect(const struct daemon *daemon);
void mq_disconnect(MQHCONN connection);
void mq_commit(MQHCONN connection);
void mq_back_out(MQHCONN connection);

MQOD object_named(const char *name);
MQLONG try_open(MQHCONN connection, MQOD *object, MQLONG options, struct queue_handle *out);
struct queue_handle mq_open(MQHCONN connection, const char *name, MQLONG options);
MQLONG try_close(struct queue_handle queue, MQLONG options);

/* With the latest version of each structure, and otherwise the defaults. */
struct letter letter_of(const char *text);
MQLONG try_put(struct queue_handle queue, struct letter *letter);
MQLONG try_get(struct queue_handle queue, struct letter *letter);

/* A persistent message. */
void put_text(struct queue_handle queue, const char *text, MQLONG options);

/* The body, or "(2033)" and the like if the get fails. With MQGMO_WAIT it waits for 30 seconds. */
const char *get_text(struct queue_handle queue, MQLONG options);

/* Takes all there are, and joins them with commas. */
const char *drain(struct queue_handle queue);

#define ASSERT_REASON(actual, expected) assert_reason(actual, expected, __FILE__, __LINE__)
void assert_reason(MQLONG actual, MQLONG expected, const char *file, int line);

#endif
