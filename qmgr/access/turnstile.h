/* turnstile - lets logins use a few of the pool's threads, and makes those that failed wait.
 * The newest goes first: in a flood the oldest are about to time out, and a real client that comes
 * after it is still served. */
#ifndef QMGR_ACCESS_TURNSTILE_H
#define QMGR_ACCESS_TURNSTILE_H

#include "qmgr/qmgr.h"

enum { TURNSTILE_MAX_THREADS = 4 };

/* It lives inside its owner, which must stay until `done` has run or it is withdrawn. */
struct turn {
    char key[160];                   /* Who is trying what; see turnstile_bar(). */
    void (*work)(struct turn *turn); /* In the pool. */
    void (*done)(struct turn *turn); /* On the core, and never within turnstile_enter(). */

    struct turnstile *turnstile;
    struct list_node node;
    struct job job;
    bool is_running;
};

struct turnstile *turnstile_new(struct qmgr *qmgr);
void turnstile_free(struct turnstile *turnstile);

void turnstile_enter(struct turnstile *turnstile, struct turn *turn);

/* False if it is too late, and `done` will run. */
bool turnstile_withdraw(struct turn *turn);

/* Holds back every turn with that key, for that long. */
void turnstile_bar(struct turnstile *turnstile, const char *key, int64_t delay_ms);

#endif
