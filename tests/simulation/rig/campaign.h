/* campaign - runs histories with seeds in a row, until enough mishaps have struck.
 * SEED and ROUNDS in the environment override the first seed and the number of mishaps. A failure
 * ends the test, and gives the command that replays that one history; TRACE=1 adds its I/O. */
#ifndef TESTS_SIMULATION_RIG_CAMPAIGN_H
#define TESTS_SIMULATION_RIG_CAMPAIGN_H

#include "tests/simulation/rig/history.h"

enum { EPISODES_IN_HISTORY = 10 };

/* Makes some things happen to a history, and returns how many mishaps struck. */
typedef unsigned episode(struct history *history);

void campaign_run(const char *test_name, episode *play, unsigned rounds);

/* CAMPAIGN(name, rounds) { ... history ... return struck; } is a test, given by its episode. */
#define CAMPAIGN(name, rounds)                       \
    static episode episode_##name;                   \
    TEST(name)                                       \
    {                                                \
        campaign_run(#name, episode_##name, rounds); \
    }                                                \
    static unsigned episode_##name(struct history *history)

#endif
