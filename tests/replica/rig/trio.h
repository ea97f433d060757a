/* trio - real replicas of queue manager QM, named a, b and c, with room for d and e. Member X
 * has X.ini and X.log in the test's folder, and its data in home-X/QM. They share QM.mqsc. */
#ifndef TESTS_REPLICA_RIG_TRIO_H
#define TESTS_REPLICA_RIG_TRIO_H

#include "tests/support/mqi.h"

enum { TRIO = 3, MOST_MEMBERS = 5 };

struct member {
    const char *name;
    const char *address;
    const char *launcher; /* Put before its command, as to enter a namespace. */
    pid_t process;        /* 0 while it is down. */
};

struct trio {
    struct member members[MOST_MEMBERS];
};

/* Skips the test, or fails it if REPLICAS_REQUIRED is set. */
__attribute__((noreturn)) void trio_skip(const char *why);

/* Writes the script and the secret, and gives each a loopback address. Nothing is started. */
struct trio trio_prepare(const char *script);

/* Writes the settings of the first `count`, who list each other. `more` may open new sections. */
void trio_configure(const struct trio *trio, size_t count, const char *more);

/* All three, on loopback; returns once one is active and the others stand by. */
struct trio trio_start(const char *script, const char *more);

/* Waits until a running member is active, and sees that many standing by, with votes. */
struct member *trio_await(struct trio *trio, int standby_count);
struct member *trio_other(struct trio *trio, const struct member *member, int step);
void trio_stop(struct trio *trio);

void member_launch(struct member *member);
void member_stop(struct member *member); /* It must end with status 0. */
void member_kill(struct member *member);
void member_wipe(struct member *member);
void member_expect_alive(const struct member *member);

/* Makes it the one that commands and MQCONN reach. */
const struct daemon *at(const struct member *member);
void at_partner(void); /* Or one from daemon_start(). */

/* A value from `ferry replica status --json`; "" if it does not answer. */
const char *member_says(const struct member *member, const char *key);
const char *member_log(const struct member *member);
void member_await_log(const struct member *member, const char *text);

/* In `ferry status`. What a member knows of the others is a moment old, so never just assert it. */
void member_await_status(const struct member *member, const char *text);

/* The first must succeed, and gives its output. The second must fail, and name that cause. */
const char *run_at(const struct member *member, const char *command);
void expect_failure(const struct member *member, const char *command, const char *cause);

/* Makes it the active one, unless it is. */
void hand_over(struct trio *trio, const struct member *to);

#endif
