#include "tests/simulation/rig/campaign.h"

#include "tests/support/test.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_IDLE_HISTORIES = 20 };

static uint64_t setting(const char *name, uint64_t usual)
{
    const char *text = getenv(name);
    return text == NULL ? usual : strtoull(text, NULL, 10);
}

void campaign_run(const char *test_name, episode *play, unsigned rounds)
{
    uint64_t first_seed = setting("SEED", 1), wanted = setting("ROUNDS", rounds), seed = first_seed;
    uint64_t struck = 0, starts = 0, calls = 0, delivered = 0, unanswered = 0, digest = 0;
    for (; struck < wanted; seed++) {
        struct history *history = history_new(seed);
        for (int i = 0; i < EPISODES_IN_HISTORY; i++)
            struck += play(history);
        if (!history->is_judged)
            history_judge(history);
        ck_assert_msg(history->failure[0] == '\0',
                      "seed %" PRIu64 ", %sReplay it with: SEED=%" PRIu64 " ROUNDS=1 %s %s", seed,
                      history->failure, seed, program_invocation_name, test_name);
        ck_assert_msg(struck > 0 || seed - first_seed < MAX_IDLE_HISTORIES, "no mishap strikes");
        starts += history->lives;
        calls += history->drive.call_count;
        delivered += history->verdict.delivered;
        unanswered += history->verdict.unknown_units;
        digest ^= history->drive.digest;
        history_free(history);
    }
    if (getenv("ROUNDS") != NULL)
        printf("seeds %" PRIu64 " to %" PRIu64 ": %" PRIu64 " mishaps, %" PRIu64 " starts, %" PRIu64
               " disk calls (digest %016" PRIx64 "), %" PRIu64 " unanswered commits; %" PRIu64
               " messages and records, none lost or repeated\n",
               first_seed, seed - 1, struck, starts, calls, digest, unanswered, delivered);
}
