#include "tests/faults/rig/works.h"

#include "base/text.h"

#include <sys/wait.h>

enum { HISTORY_CAPACITY = 200 * 1000 * 1000, SHOP_MEMBERS = 4 };

/* In the order of the flow, which is the order of dismissal. */
static const struct duty duties[WORKS_MEMBERS] = {
    {.qmgr = "SHOP", .to = "BASKET"},
    {.qmgr = "SHOP", .to = "BASKET"},
    {.qmgr = "SHOP", .to = "ORDERS"},
    {.qmgr = "SHOP", .from = "BASKET", .to = "ORDERS"},
    {.qmgr = "DEPOT", .from = "ORDERS", .to = "PACKED", .feeds_rivals = true},
    {.qmgr = "DEPOT", .from = "PACKED", .has_rivals = true},
    {.qmgr = "DEPOT", .from = "PACKED", .has_rivals = true},
};

struct works works_start(unsigned seed)
{
    struct works works = {.checker = checker_new(HISTORY_CAPACITY)};
    works.crew = crew_start(works.checker, duties, WORKS_MEMBERS, seed);
    works.pair = pair_start(TIGHT_SETTINGS);
    mqsc(&works.pair.depot, "DEFINE QLOCAL(PACKED) MAXDEPTH(999999)");
    mqsc(&works.pair.shop, "DEFINE QLOCAL(BASKET) MAXDEPTH(999999)\n" ALTER_SENDER
                           "SHORTRTY(999999999)\n" START_CHANNEL);
    for (size_t i = 0; i < WORKS_MEMBERS; i++)
        crew_rest(works.crew, i, false);
    return works;
}

static size_t traffic(const struct works *works)
{
    crew_units(works->crew);
    return proxy_recorded_bytes(works->pair.proxy, PROXY_OUTWARD);
}

void works_await_traffic(struct works *works, size_t bytes)
{
    proxy_forget(works->pair.proxy);
    AWAIT(traffic(works) >= bytes);
}

bool daemon_has_ended(struct daemon *daemon, int *status)
{
    if (waitpid(daemon->process, status, WNOHANG) != daemon->process)
        return false;
    *status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
    daemon->process = 0;
    return true;
}

static bool has_sent_all(const struct daemon *shop)
{
    return text_equal(pair_status(shop, "STATUS"), "RUNNING") && depth_of(shop, "DEPOT") == 0 &&
           text_equal(pair_status(shop, "INDOUBT"), "NO") && depth_of(shop, "DEPOT") == 0;
}

struct checker_verdict works_finish(struct works *works)
{
    for (size_t i = 0; i < WORKS_MEMBERS; i++) {
        if (i == SHOP_MEMBERS)
            AWAIT(has_sent_all(&works->pair.shop));
        crew_dismiss(works->crew, i);
    }
    pair_stop(&works->pair);
    output_of("ferry verify -m SHOP && ferry verify -m DEPOT");
    struct checker_verdict verdict = checker_judge(works->checker);
    crew_free(works->crew);
    checker_free(works->checker);
    return verdict;
}
