/* The order in which waiting logins get a thread. */
#include "base/text.h"
#include "qmgr/access/turnstile.h"
#include "tests/support/test.h"

enum { FLOOD = 20, REAL = TURNSTILE_MAX_THREADS + 2 };

static struct entrant entrants[FLOOD];
static size_t done_count;

static void work(struct entrant *entrant)
{
    (void)entrant;
}

static void done(struct entrant *entrant)
{
    if (++done_count == 2)
        ck_assert(entrants[REAL].is_running || entrant == &entrants[REAL]);
}

TEST(a_login_in_the_midst_of_anothers_flood_gets_the_first_free_thread)
{
    struct qmgr qmgr = {.loop = loop_new(),
                        .pool = pool_new("worker", TURNSTILE_MAX_THREADS, 1000)};
    struct turnstile *turnstile = turnstile_new(&qmgr);
    for (size_t i = 0; i < FLOOD; i++) {
        entrants[i] = (struct entrant){.work = work, .done = done};
        TEXT_COPY(entrants[i].source, i == REAL ? "real" : "flood");
        turnstile_enter(turnstile, &entrants[i]);
    }
    while (done_count < FLOOD)
        loop_turn(qmgr.loop);
    turnstile_free(turnstile);
    pool_free(qmgr.pool);
    loop_free(qmgr.loop);
}
