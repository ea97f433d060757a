/* turnstile - lets logins use a few of the pool's threads, and makes those that failed wait.
 * Whichever source has the fewest threads goes next, so a flood from one shuts out no other. Within
 * a source the newest goes first, as the oldest are about to time out. */
#ifndef QMGR_ACCESS_TURNSTILE_H
#define QMGR_ACCESS_TURNSTILE_H

#include "qmgr/qmgr.h"

enum { TURNSTILE_MAX_THREADS = 4 };

/* It lives inside its owner, which must stay until `done` has run or it is withdrawn. */
struct entrant {
    char source[96];                       /* Where it comes from. */
    char key[160];                         /* Who is trying what; see turnstile_bar(). */
    void (*work)(struct entrant *entrant); /* In the pool. */
    void (*done)(struct entrant *entrant); /* On the core, and never within turnstile_enter(). */

    struct turnstile *turnstile;
    struct list_node node;
    struct job job;
    bool is_running;
};

struct turnstile *turnstile_new(struct qmgr *qmgr);
void turnstile_free(struct turnstile *turnstile);

void turnstile_enter(struct turnstile *turnstile, struct entrant *entrant);

/* False if it is too late, and `done` will run. */
bool turnstile_withdraw(struct entrant *entrant);

/* Holds back every entrant with that key, for that long. */
void turnstile_bar(struct turnstile *turnstile, const char *key, int64_t delay_ms);

#endif
