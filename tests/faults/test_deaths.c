/* A busy daemon kills itself at chosen points of its work. */
#include "tests/faults/rig/sabotage.h"
#include "tests/faults/rig/works.h"

#include <signal.h>

static const struct {
    const char *name;
    struct death_point point;
} points[] = {
    /* First, while the journal is in its first segment, which is short. */
    {"as the journal rolls over", {BEFORE, CALL_RENAME, ".segment"}},
    {"with a new segment that is still empty", {AFTER, CALL_RENAME, ".segment"}},
    {"before a commit is written", {BEFORE, CALL_WRITE, ".segment"}},
    {"between a commit and its answer", {AFTER, CALL_WRITE, ".segment"}},
    {"just after an answer", {AFTER, CALL_SEND, "socket"}},
    {"before the store's log is synced", {BEFORE, CALL_SYNC, "/log."}},
    {"after the store's log is synced", {AFTER, CALL_SYNC, "/log."}},
    {"amid the pages of messages", {AFTER, CALL_WRITE, "contents-"}},
    {"amid the pages of the index", {AFTER, CALL_WRITE, "index.db"}},
    {"between a checkpoint and the trimming of the journal", {AFTER, CALL_SYNC, "index.db"}},
};

struct victim {
    struct daemon *daemon;
    struct sabotage *orders;
    const char *doom; /* The name of the point that it has yet to reach. */
};

static void doom(struct victim *victim, size_t point)
{
    victim->doom = points[point].name;
    victim->orders->point = points[point].point;
    victim->orders->passes_to_death = 1;
    /* Whether or not it is answered, the next checkpoint then has a message to store. */
    shell("ferry put -m %s SCRAP ballast", victim->daemon->name);
}

static void revive_if_dead(struct victim *victim)
{
    int status;
    if (!daemon_has_ended(victim->daemon, &status))
        return;
    ck_assert_int_eq(status, 128 + SIGKILL);
    victim->doom = NULL;
    daemon_resume(victim->daemon);
}

/* The two ends take a point each, and so die amid each other's troubles. An even SEED swaps them.
 */
TEST(death_at_each_named_point_loses_and_repeats_nothing)
{
    unsigned seed = (unsigned)number_from_environment("SEED", 1);
    struct works works;
    struct victim ends[] = {{&works.pair.shop, sabotage_prepare("SHOP"), NULL},
                            {&works.pair.depot, sabotage_prepare("DEPOT"), NULL}};
    works = works_start(seed);
    for (size_t i = 0; i < QM_COUNT(points); i += 2) {
        doom(&ends[seed % 2], i);
        doom(&ends[1 - seed % 2], i + 1);
        for (int64_t deadline_ms = 0; ends[0].doom != NULL || ends[1].doom != NULL;) {
            await_again(&deadline_ms, ends[ends[0].doom == NULL].doom, __FILE__, __LINE__);
            revive_if_dead(&ends[0]);
            revive_if_dead(&ends[1]);
        }
        works_await_traffic(&works, 20 * KIB);
    }
    expect_sound(works_finish(&works));
}
