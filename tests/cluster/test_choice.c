#include "base/status.h"
#include "cluster/routing/choice.h"
#include "tests/support/test.h"

#include <string.h>

#define HOST(...)                       \
    {                                   \
        .takes_puts = true, __VA_ARGS__ \
    }
#define READY(...) HOST(.fitness = FITNESS_READY, __VA_ARGS__)
#define WITH(fitness_) HOST(.fitness = FITNESS_##fitness_, .weight = 1)

static const struct {
    struct contender hosts[3];
    bool binds;
    const char *turns; /* A dash where none is chosen. */
} cases[] = {
    {{READY(.weight = 50), READY(.weight = 50), READY(.weight = 50)}, false, "abcabc"},
    {{READY(.weight = 5), READY(.weight = 1), READY(.weight = 1)}, false, "aabacaaaabacaa"},
    {{{.fitness = FITNESS_READY, .weight = 9, .rank = 9}, WITH(DOWN)}, false, "bb"},
    {{{.fitness = FITNESS_READY, .weight = 1}}, false, "--"},
    {{READY(.weight = 99), HOST(.fitness = FITNESS_DOWN, .weight = 1, .rank = 1)}, false, "bb"},
    {{READY(.weight = 99), READY(.weight = 1, .priority = 1)}, false, "bb"},
    {{READY(.weight = 1), HOST(.fitness = FITNESS_DOWN, .weight = 1, .priority = 9)}, false, "aa"},
    {{WITH(DOWN), WITH(DOWN)}, false, "abab"},
    {{WITH(DOWN), WITH(SUSPENDED)}, false, "bb"},
    {{WITH(SUSPENDED), WITH(FULL)}, false, "bb"},
    {{WITH(FULL), WITH(UNHEARD)}, true, "bb"},
    {{WITH(UNHEARD), WITH(READY)}, false, "abab"},
    {{WITH(UNHEARD), WITH(READY)}, true, "bb"},
    {{READY(.weight = 1, .backlog = 7), READY(.weight = 1, .backlog = 8)}, false, "abab"},
    {{READY(.weight = 1), READY(.weight = 1, .backlog = 2)}, false, "abaaba"},
    {{READY(.weight = 1), READY(.weight = 64, .backlog = 20)}, false, "abab"},
    {{WITH(DOWN), READY(.weight = 1, .backlog = 5), READY(.weight = 1, .backlog = 6)},
     false,
     "bcbc"},
};

TEST(hosts_take_turns_after_rank_fitness_and_priority)
{
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        struct contender hosts[3];
        char turns[32] = "";
        memcpy(hosts, cases[i].hosts, sizeof hosts);
        for (size_t turn = 0; turn < strlen(cases[i].turns); turn++)
            turns[turn] = "abc-"[choose_host(hosts, 3, cases[i].binds)];
        ck_assert_msg(strcmp(turns, cases[i].turns) == 0, "case %zu gave %s", i, turns);
    }
}

TEST(a_backlog_must_be_both_deep_and_old)
{
    ck_assert_uint_eq(backlog_level(1, 86400000, 50), 0);
    ck_assert_uint_eq(backlog_level(100000, 100, 50), 0);
    ck_assert_uint_eq(backlog_level(100000, 3200, 50), backlog_level(100000, 1600, 50) + 1);
    ck_assert_uint_eq(backlog_level(1000, 86400000, 10), backlog_level(7000, 86400000, 70));
}
