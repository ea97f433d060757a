/* Calls that fail, on the simulated disk. */
#include "tests/simulation/rig/campaign.h"
#include "tests/support/test.h"

#include <errno.h>
#include <string.h>

enum { STEPS = 300 };

/* `nth` is the limit for a throw. */
static enum ending suffer(struct history *history, struct mishap mishap)
{
    mishap.nth = dice_below(&history->dice, mishap.nth);
    enum ending ending = history_live(history, mishap, STEPS);
    if (dice_chance(&history->dice, 30))
        history_cut_power(history);
    return ending;
}

static struct mishap aim_anywhere(struct history *history, unsigned calls, enum harm harm,
                                  int error)
{
    static const char *const files[] = {NULL,    "/journal", ".segment", "/store",
                                        "/log.", "index.db", "contents-"};
    static const unsigned limits[] = {4, 20, 100};
    struct mishap mishap = {.calls = calls, .harm = harm, .error = error};
    mishap.file = DICE_PICK(&history->dice, files);
    mishap.counts_start = dice_chance(&history->dice, 40);
    mishap.nth = DICE_PICK(&history->dice, limits);
    mishap.persists = error != EINTR && dice_chance(&history->dice, 50);
    return mishap;
}

CAMPAIGN(a_failed_sync_stops_the_daemon_whether_the_pages_are_kept_or_lost, 15)
{
    static const char *const files[] = {".segment", "/store", "/log.", "index.db", "contents-"};
    struct mishap mishap = {CALL_SYNC, .nth = 5, .harm = HARM_ERROR, .error = EIO};
    mishap.file = DICE_PICK(&history->dice, files);
    mishap.counts_start = dice_chance(&history->dice, 20);
    mishap.dooms_pages = dice_chance(&history->dice, 70);
    if (suffer(history, mishap) == ENDED_CLEANLY && history->drive.has_struck &&
        strstr(history->last_words, "cannot close the store") == NULL)
        history_fail(history, "it went on after a failed sync of %s", history->drive.struck_path);
    return history->drive.has_struck;
}

CAMPAIGN(short_and_interrupted_transfers_are_finished, 10)
{
    bool is_short = dice_chance(&history->dice, 50);
    struct mishap mishap = aim_anywhere(history, CALL_READ | CALL_WRITE,
                                        is_short ? HARM_SHORT : HARM_ERROR, is_short ? 0 : EINTR);
    /* Berkeley DB repeats an interrupted read(), but then reports it as a failure. */
    if (suffer(history, mishap) != ENDED_CLEANLY &&
        (is_short || strstr(history->drive.struck_path, "/store/") == NULL))
        history_fail(history, "it did not finish a transfer for %s", history->drive.struck_path);
    return history->drive.has_struck;
}

CAMPAIGN(any_call_may_fail_once_or_for_good, 20)
{
    static const unsigned calls[] = {CALL_ANY, CALL_READ, CALL_WRITE, CALL_OPEN | CALL_NAME};
    suffer(history, aim_anywhere(history, DICE_PICK(&history->dice, calls), HARM_ERROR, EIO));
    return history->drive.has_struck;
}

CAMPAIGN(a_disk_that_is_full_beyond_the_reserve_loses_nothing, 10)
{
    suffer(history, aim_anywhere(history, CALL_WRITE | CALL_NAME, HARM_ERROR, ENOSPC));
    return history->drive.has_struck;
}
