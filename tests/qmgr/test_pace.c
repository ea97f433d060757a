#include "qmgr/queue/pace.h"
#include "tests/support/test.h"

enum { LEAD = 768, START_MS = 1000 };

static struct pacing pace;

static size_t ask(size_t available, int64_t after_ms)
{
    return pace_judge(&pace, &(struct pace_facts){available, 1024, 0, START_MS + after_ms});
}

TEST(a_put_waits_only_for_what_is_past_the_lead)
{
    ck_assert_uint_eq(ask(LEAD, 0), 0);
    ck_assert_uint_eq(ask(LEAD + 256, 0), 256);
    ck_assert_uint_eq(ask(LEAD + 64, 2), 64);
    ck_assert_uint_eq(ask(LEAD, 3), 0);
}

TEST(nobody_waits_for_consumers_that_are_not_getting)
{
    struct pace_facts facts = {100000, 1024, .since_get_ms = 1000, .now_ms = START_MS};
    ck_assert_uint_eq(pace_judge(&pace, &facts), 0);
    ck_assert_uint_eq(ask(100000 + LEAD + 1, 1), 1); /* Nor, later, for what piled up meanwhile. */
}

TEST(slow_consumers_hold_a_producer_up_for_little_of_its_time)
{
    size_t available = 0;
    int64_t paused_ms = 0;
    for (int64_t now_ms = 0; now_ms < 10000; now_ms++) {
        bool must_wait = ask(available, now_ms) > 0;
        paused_ms += must_wait;
        available += must_wait ? 0 : 100;
        available--;
    }
    ck_assert_int_gt(paused_ms, 0);
    ck_assert_int_le(paused_ms, 200);
}

TEST(fast_consumers_are_waited_for_again_soon_after_one_stall)
{
    ck_assert_uint_eq(ask(LEAD + 256, 0), 256);
    ck_assert_uint_eq(ask(LEAD + 246, PACE_SLICE_MS), 0);
    ck_assert_uint_eq(ask(5000, 2 * PACE_SLICE_MS - 1), 0);
    ck_assert_uint_eq(ask(5000 + LEAD + 5, 2 * PACE_SLICE_MS), 5);
}

TEST(even_fast_consumers_of_a_deep_backlog_do_not_starve_a_producer)
{
    int64_t waited_ms = 0;
    while (ask(1000000 - 100 * (size_t)waited_ms, waited_ms) > 0)
        waited_ms += PACE_SLICE_MS;
    ck_assert_int_eq(waited_ms, 100);
}
