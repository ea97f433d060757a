#include "qmgr/access/turnstile.h"

#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>

struct turnstile {
    struct qmgr *qmgr;
    struct list waiting;
    size_t running;
    struct map bars;
};

struct bar {
    struct turnstile *turnstile;
    char *key;
    struct timer timer;
};

struct turnstile *turnstile_new(struct qmgr *qmgr)
{
    struct turnstile *turnstile = NEW(struct turnstile);
    turnstile->qmgr = qmgr;
    return turnstile;
}

static void remove_bar(struct bar *bar)
{
    timer_cancel(&bar->timer);
    map_remove(&bar->turnstile->bars, span_of_text(bar->key));
    free(bar->key);
    free(bar);
}

void turnstile_free(struct turnstile *turnstile)
{
    struct map_cursor cursor = {0};
    for (struct bar *bar; (bar = map_next(&turnstile->bars, &cursor)) != NULL;)
        remove_bar(bar);
    map_free(&turnstile->bars);
    free(turnstile);
}

static void let_through(struct turnstile *turnstile);

static void work(struct job *job)
{
    struct turn *turn = QM_OWNER(job, struct turn, job);
    turn->work(turn);
}

static void on_worked(struct job *job)
{
    struct turn *turn = QM_OWNER(job, struct turn, job);
    struct turnstile *turnstile = turn->turnstile;
    turn->is_running = false;
    turnstile->running--;
    turn->done(turn);
    let_through(turnstile);
}

static void let_through(struct turnstile *turnstile)
{
    struct list_node *node = turnstile->waiting.last;
    while (node != NULL && turnstile->running < TURNSTILE_MAX_THREADS) {
        struct turn *turn = LIST_OWNER(node, struct turn, node);
        node = node->previous;
        if (map_get(&turnstile->bars, span_of_text(turn->key)) != NULL)
            continue;
        list_remove(&turn->node);
        turn->is_running = true;
        turnstile->running++;
        pool_submit(turnstile->qmgr->pool, &turn->job, work, turnstile->qmgr->loop, on_worked);
    }
}

void turnstile_enter(struct turnstile *turnstile, struct turn *turn)
{
    turn->turnstile = turnstile;
    list_append(&turnstile->waiting, &turn->node);
    let_through(turnstile);
}

bool turnstile_withdraw(struct turn *turn)
{
    list_remove(&turn->node);
    return !turn->is_running;
}

static void on_bar_over(struct timer *timer)
{
    struct bar *bar = QM_OWNER(timer, struct bar, timer);
    struct turnstile *turnstile = bar->turnstile;
    remove_bar(bar);
    let_through(turnstile);
}

void turnstile_bar(struct turnstile *turnstile, const char *key, int64_t delay_ms)
{
    struct bar *bar = map_get(&turnstile->bars, span_of_text(key));
    if (bar == NULL) {
        bar = NEW(struct bar);
        *bar = (struct bar){.turnstile = turnstile, .key = memory_text(key)};
        map_add(&turnstile->bars, span_of_text(key), bar);
    }
    timer_set(&bar->timer, turnstile->qmgr->loop, delay_ms, on_bar_over);
}
