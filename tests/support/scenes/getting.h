/* getting - a queue manager QM with the queues A and REPLIES, for tests of MQGET. */
#ifndef TESTS_SUPPORT_SCENES_GETTING_H
#define TESTS_SUPPORT_SCENES_GETTING_H

#include "tests/support/mqi.h"

#include <pthread.h>

#define EVERY_USE (MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_OUTPUT)

struct scene {
    struct daemon qm;
    struct queue_handle mine, theirs; /* A, for every use, on two connections. */
};

/* The script runs after the queues have been defined. */
struct scene scene_start(const char *script, const char *settings);
void scene_restart(struct scene *scene, void (*stop)(struct daemon *));
void scene_stop(struct scene *scene);

/* Puts each of the texts, which are joined by commas. */
void put_each(struct queue_handle queue, const char *texts);

/* Must succeed. Returns the letter as the put left it. */
struct letter put_letter(struct queue_handle queue, struct letter letter);

/* A letter for a get, which may wait for 30 seconds. */
struct letter asking(MQLONG options);
struct letter get_letter(struct queue_handle queue, MQLONG options);
MQLONG try_get_within(struct queue_handle queue, struct letter *letter, MQLONG capacity);

/* Gets with those options until none is left, and joins the bodies with commas. */
const char *get_each(struct queue_handle queue, MQLONG options);

/* A get that is waiting on a thread of its own, when waiter_start() returns. */
struct waiter {
    struct queue_handle queue;
    struct letter letter;
    MQLONG reason;
    pthread_t thread;
    _Atomic pid_t thread_id;
};
void waiter_start(struct waiter *waiter, struct queue_handle queue, struct letter letter);
const char *waiter_finish(struct waiter *waiter); /* As for get_text(). */

#endif
