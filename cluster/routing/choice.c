#include "cluster/routing/choice.h"

#include "base/status.h"

#include <limits.h>

enum {
    MOST_HALVINGS = 6,
    USUAL_WEIGHT = 50,
    FIRST_LEVEL_DEPTH = 8,
    FIRST_LEVEL_AGE_MS = 200,
    HIGHEST_LEVEL = 20,
};

/* Orders hosts by all that comes before weight. 0 for one that is out of the question. */
static uint64_t merit_of(const struct contender *host, bool binds)
{
    enum fitness fitness =
        host->fitness == FITNESS_UNHEARD && !binds ? FITNESS_READY : host->fitness;
    if (!host->takes_puts)
        return 0;
    return (uint64_t)(host->rank + 1) << 32 | (uint64_t)fitness << 16 | host->priority;
}

static size_t first_of_best(const struct contender *hosts, size_t count, bool binds)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (merit_of(&hosts[i], binds) > (best == count ? 0 : merit_of(&hosts[best], binds)))
            best = i;
    return best;
}

enum fitness best_fitness(const struct contender *hosts, size_t count)
{
    size_t best = first_of_best(hosts, count, false);
    return best == count ? FITNESS_DOWN : hosts[best].fitness;
}

/* One level of difference may be no more than the moment at which each host reported. */
static int64_t share_of(const struct contender *host, unsigned least_backlog)
{
    unsigned excess = host->backlog - least_backlog;
    unsigned halvings = excess < 2 ? 0 : QM_MIN(excess - 1, (unsigned)MOST_HALVINGS);
    return (int64_t)host->weight << (MOST_HALVINGS - halvings);
}

size_t choose_host(struct contender *hosts, size_t count, bool binds)
{
    size_t chosen = first_of_best(hosts, count, binds);
    if (chosen == count)
        return count;
    uint64_t merit = merit_of(&hosts[chosen], binds);
    unsigned least_backlog = UINT_MAX;
    for (size_t i = chosen; i < count; i++)
        if (merit_of(&hosts[i], binds) == merit)
            least_backlog = QM_MIN(least_backlog, hosts[i].backlog);
    int64_t total = 0;
    for (size_t i = chosen; i < count; i++) {
        if (merit_of(&hosts[i], binds) != merit)
            continue;
        int64_t share = share_of(&hosts[i], least_backlog);
        total += share;
        hosts[i].credit += share;
        chosen = hosts[i].credit > hosts[chosen].credit ? i : chosen;
    }
    hosts[chosen].credit -= total;
    return chosen;
}

static unsigned doublings(uint64_t amount)
{
    unsigned count = 0;
    for (; amount > 0 && count < HIGHEST_LEVEL; amount /= 2)
        count++;
    return count;
}

unsigned backlog_level(size_t depth, int64_t age_ms, unsigned weight)
{
    unsigned by_depth = doublings((uint64_t)depth * USUAL_WEIGHT / weight / FIRST_LEVEL_DEPTH);
    unsigned by_age = doublings((uint64_t)QM_MAX(age_ms, 0) / FIRST_LEVEL_AGE_MS);
    return QM_MIN(by_depth, by_age);
}
