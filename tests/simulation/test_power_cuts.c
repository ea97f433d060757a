/* Power cuts and kills, on the simulated disk. */
#include "base/file/disk.h"
#include "tests/simulation/rig/campaign.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <string.h>

enum { STEPS = 400 };

/* Each aims at calls that an even spread would seldom hit. `nth` is the limit for a throw. */
static const struct mishap at_work[] = {
    {CALL_CHANGE, .nth = 200},
    {CALL_CHANGE, .nth = 60},
    {CALL_WRITE, ".segment", .nth = 40},
    {CALL_SYNC | CALL_NAME, "/journal", .nth = 8},
    {CALL_SYNC | CALL_NAME, "/store", .nth = 12},
    {CALL_WRITE, "index.db", .nth = 8},
    {CALL_WRITE, "/log.", .nth = 5},
};

static const struct mishap in_recovery[] = {
    {CALL_CHANGE, .counts_start = true, .nth = 100},
    {CALL_SYNC | CALL_NAME, .counts_start = true, .nth = 20},
    {CALL_WRITE, ".db", .counts_start = true, .nth = 8},
    {CALL_CHANGE, "/journal", .counts_start = true, .nth = 8},
};

static bool halt(struct history *history, struct mishap aim)
{
    aim.nth = dice_below(&history->dice, aim.nth);
    return history_live(history, aim, STEPS) == ENDED_HALTED;
}

static unsigned cut(struct history *history, struct mishap aim)
{
    bool has_struck = halt(history, aim);
    history_cut_power(history);
    return has_struck;
}

/* A kill first leaves the next life unsynced writes, which it may take for durable. */
static unsigned cut_anywhere(struct history *history)
{
    struct dice *dice = &history->dice;
    if (dice_chance(dice, 20))
        halt(history, DICE_PICK(dice, at_work));
    return cut(history,
               dice_chance(dice, 25) ? DICE_PICK(dice, in_recovery) : DICE_PICK(dice, at_work));
}

CAMPAIGN(power_cuts_lose_and_repeat_nothing, 40)
{
    return cut_anywhere(history);
}

CAMPAIGN(a_name_may_be_lost_until_its_folder_is_synced, 10)
{
    static const struct mishap aims[] = {
        {CALL_NAME, .counts_start = true, .nth = 12},
        {CALL_SYNC, "/journal", .nth = 6},
        {CALL_SYNC, "/store", .nth = 30},
    };
    return cut(history, DICE_PICK(&history->dice, aims));
}

CAMPAIGN(recovery_may_itself_be_cut_again_and_again, 20)
{
    unsigned struck = 0;
    halt(history, DICE_PICK(&history->dice, at_work));
    for (int depth = 0; depth < 3; depth++) {
        if (dice_chance(&history->dice, 50))
            history_cut_power(history);
        struck += halt(history, DICE_PICK(&history->dice, in_recovery));
    }
    history_cut_power(history);
    return struck;
}

/* These calls are the steps of a checkpoint: the store's syncs, and the removal of either log. */
CAMPAIGN(journal_and_store_agree_after_a_cut_at_any_step_of_a_checkpoint, 10)
{
    static const struct mishap aims[] = {
        {CALL_SYNC | CALL_NAME, "/store", .nth = 12},
        {CALL_NAME, "/spare-", .nth = 2},
    };
    return cut(history, DICE_PICK(&history->dice, aims));
}

static struct history *cut_often(uint64_t seed)
{
    struct history *history = history_new(seed);
    for (int i = 0; i < EPISODES_IN_HISTORY; i++)
        cut_anywhere(history);
    history_judge(history);
    return history;
}

TEST(a_seed_decides_all_the_io)
{
    uint64_t digests[3];
    for (size_t i = 0; i < QM_COUNT(digests); i++) {
        struct history *history = cut_often(100 + i / 2);
        digests[i] = history->drive.digest;
        history_free(history);
    }
    ck_assert_uint_eq(digests[0], digests[1]);
    ck_assert_uint_ne(digests[0], digests[2]);
}

static int open_without_sync(const char *path, int flags, mode_t mode)
{
    return open(path, flags & ~O_DSYNC, mode);
}

/* There is no checkpoint and no rollover, so nothing but the checker can tell. */
TEST(without_the_journals_sync_the_checker_finds_a_loss)
{
    disk_calls.open = open_without_sync;
    bool has_found_loss = false;
    for (uint64_t seed = 1; seed < 30 && !has_found_loss; seed++) {
        struct history *history = history_new(seed);
        history->drive.refuses_direct = false;
        history->settings = qmgr_default_settings();
        history_live(history, (struct mishap){CALL_WRITE, ".segment", .nth = 20}, STEPS);
        history_cut_power(history);
        history_judge(history);
        has_found_loss = history->verdict.finding == CHECKER_LOST;
        history_free(history);
    }
    ck_assert(has_found_loss);
}
