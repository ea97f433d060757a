/* Random harm to two busy queue managers, their channel and their programs. The seed fixes the
 * harms and the work, though not how the processes interleave. */
#include "base/clock.h"
#include "tests/faults/rig/sabotage.h"
#include "tests/faults/rig/works.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct ordeal {
    struct works works;
    unsigned seed;
    long kills, early_kills, harms;
    int64_t start_us; /* How long the latest start took. */
};

static size_t below(struct ordeal *ordeal, size_t limit)
{
    return (size_t)rand_r(&ordeal->seed) % limit;
}

static struct daemon *either_end(struct ordeal *ordeal)
{
    return below(ordeal, 2) == 0 ? &ordeal->works.pair.shop : &ordeal->works.pair.depot;
}

/* This is how long a harm lasts, and no wait for anything. */
static void linger(struct ordeal *ordeal, size_t limit_us)
{
    usleep((useconds_t)below(ordeal, limit_us + 1));
}

static void strike(struct ordeal *ordeal, struct daemon *daemon)
{
    daemon_kill(daemon);
    ordeal->kills++;
}

static void revive(struct ordeal *ordeal, struct daemon *daemon)
{
    int64_t began_us = clock_steady_us();
    daemon_resume(daemon);
    ordeal->start_us = clock_steady_us() - began_us;
}

static void kill_one(struct ordeal *ordeal)
{
    struct daemon *daemon = either_end(ordeal);
    strike(ordeal, daemon);
    revive(ordeal, daemon);
}

static void kill_both(struct ordeal *ordeal)
{
    strike(ordeal, &ordeal->works.pair.shop);
    strike(ordeal, &ordeal->works.pair.depot);
    revive(ordeal, &ordeal->works.pair.shop);
    revive(ordeal, &ordeal->works.pair.depot);
}

static void kill_during_recovery(struct ordeal *ordeal)
{
    struct daemon *daemon = either_end(ordeal);
    strike(ordeal, daemon);
    daemon_launch(daemon);
    linger(ordeal, (size_t)ordeal->start_us);
    strike(ordeal, daemon);
    ordeal->early_kills += read_file(format("%s.out", daemon->name))[0] == '\0';
    revive(ordeal, daemon);
}

static void stop_cleanly(struct ordeal *ordeal)
{
    struct daemon *daemon = either_end(ordeal);
    daemon_stop(daemon);
    revive(ordeal, daemon);
}

/* It wakes to frames from a partner that may since have died and come back. */
static void pause_one(struct ordeal *ordeal)
{
    struct pair *pair = &ordeal->works.pair;
    struct daemon *paused = either_end(ordeal);
    struct daemon *other = paused == &pair->shop ? &pair->depot : &pair->shop;
    kill(paused->process, SIGSTOP);
    linger(ordeal, 30000);
    if (below(ordeal, 2) == 0) {
        strike(ordeal, other);
        revive(ordeal, other);
    }
    kill(paused->process, SIGCONT);
}

static void cut_link(struct ordeal *ordeal)
{
    proxy_break(ordeal->works.pair.proxy);
    linger(ordeal, 10000);
    proxy_mend(ordeal->works.pair.proxy);
}

/* Leaves batches in doubt: stored but not confirmed, or sent but not stored. */
static void lose_frames(struct ordeal *ordeal)
{
    proxy_swallow(ordeal->works.pair.proxy, below(ordeal, 3) == 0 ? PROXY_OUTWARD : PROXY_HOMEWARD);
    linger(ordeal, 30000);
    if (below(ordeal, 2) == 0)
        kill_one(ordeal);
    cut_link(ordeal);
}

static void kill_program(struct ordeal *ordeal)
{
    crew_kill(ordeal->works.crew, below(ordeal, WORKS_MEMBERS));
}

/* A backlog builds up in front of it, and is paged out. */
static void idle_program(struct ordeal *ordeal)
{
    size_t member = below(ordeal, WORKS_MEMBERS);
    crew_rest(ordeal->works.crew, member, true);
    linger(ordeal, 200000);
    kill_one(ordeal);
    crew_rest(ordeal->works.crew, member, false);
}

static void reshape_channel(struct ordeal *ordeal)
{
    size_t sockets = 1 + below(ordeal, 4), batch_messages = 1 + below(ordeal, 50);
    mqsc(&ordeal->works.pair.shop, ALTER_SENDER "SOCKETS(%zu) BATCHSZ(%zu)", sockets,
         batch_messages);
    cut_link(ordeal);
}

static void (*const harms[])(struct ordeal *) = {
    kill_one, kill_both,   kill_during_recovery, stop_cleanly, pause_one,
    cut_link, lose_frames, kill_program,         idle_program, reshape_channel};

/* Each round does every harm once, in a new order. */
static struct checker_verdict torture(long kills)
{
    struct ordeal ordeal = {.seed = (unsigned)number_from_environment("SEED", 1),
                            .start_us = 20000};
    ordeal.works = works_start(ordeal.seed);
    while (ordeal.kills < kills)
        for (unsigned left = (1u << QM_COUNT(harms)) - 1; left != 0;) {
            size_t harm = below(&ordeal, QM_COUNT(harms));
            if ((left & 1u << harm) == 0)
                continue;
            left &= ~(1u << harm);
            works_await_traffic(&ordeal.works, 10 * KIB + below(&ordeal, 100 * KIB));
            harms[harm](&ordeal);
            ordeal.harms++;
        }
    ck_assert_int_gt(status_number(&ordeal.works.pair.depot, "journal", "checkpointed"), 0);
    struct checker_verdict verdict = works_finish(&ordeal.works);
    printf("%ld harms; %ld kills of a daemon, %ld of them before it was ready: %s\n", ordeal.harms,
           ordeal.kills, ordeal.early_kills, verdict.text);
    return verdict;
}

TEST(random_harm_loses_repeats_and_reorders_nothing)
{
    expect_sound(torture(number_from_environment("KILLS", 6)));
    ASSERT_LACKS(read_file("SHOP.log"), "restored or rebuilt");
}

/* Proves the test above: here the receiver cannot tell the sender what it has already stored. */
TEST(without_the_duplicate_check_the_checker_objects)
{
    sabotage_prepare("DEPOT")->forgets_batches = true;
    struct works works = works_start(1);
    struct proxy *proxy = works.pair.proxy;
    works_await_traffic(&works, 100 * KIB);
    proxy_swallow(proxy, PROXY_HOMEWARD);
    AWAIT(proxy_swallowed_bytes(proxy, PROXY_HOMEWARD) > 0);
    proxy_break(proxy);
    proxy_mend(proxy);
    struct checker_verdict verdict = works_finish(&works);
    printf("the checker says: %s\n", verdict.text);
    ck_assert_int_eq(verdict.finding, CHECKER_REPEATED);
}
