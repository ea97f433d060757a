#include "qmgr/access/turnstile.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

struct turnstile {
    struct qmgr *qmgr;
    struct list waiting, running;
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
    struct entrant *entrant = QM_OWNER(job, struct entrant, job);
    entrant->work(entrant);
}

static void on_worked(struct job *job)
{
    struct entrant *entrant = QM_OWNER(job, struct entrant, job);
    struct turnstile *turnstile = entrant->turnstile;
    list_remove(&entrant->node);
    entrant->is_running = false;
    entrant->done(entrant);
    let_through(turnstile);
}

static size_t running_for(const struct turnstile *turnstile, const char *source)
{
    size_t count = 0;
    LIST_EACH (entrant, &turnstile->running, struct entrant, node)
        count += text_equal(entrant->source, source);
    return count;
}

static struct entrant *choose(const struct turnstile *turnstile)
{
    struct entrant *best = NULL;
    size_t fewest = SIZE_MAX;
    for (struct list_node *node = turnstile->waiting.last; node != NULL && fewest > 0;
         node = node->previous) {
        struct entrant *entrant = LIST_OWNER(node, struct entrant, node);
        size_t running = running_for(turnstile, entrant->source);
        if (running < fewest && map_get(&turnstile->bars, span_of_text(entrant->key)) == NULL) {
            best = entrant;
            fewest = running;
        }
    }
    return best;
}

static void let_through(struct turnstile *turnstile)
{
    for (struct entrant *next;
         turnstile->running.count < TURNSTILE_MAX_THREADS && (next = choose(turnstile)) != NULL;) {
        list_remove(&next->node);
        list_append(&turnstile->running, &next->node);
        next->is_running = true;
        pool_submit(turnstile->qmgr->pool, &next->job, work, turnstile->qmgr->loop, on_worked);
    }
}

void turnstile_enter(struct turnstile *turnstile, struct entrant *entrant)
{
    entrant->turnstile = turnstile;
    list_append(&turnstile->waiting, &entrant->node);
    let_through(turnstile);
}

bool turnstile_withdraw(struct entrant *entrant)
{
    if (!entrant->is_running)
        list_remove(&entrant->node);
    return !entrant->is_running;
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
