#include "base/thread/spin.h"

#include "base/clock.h"

#include <sched.h>
#include <stdatomic.h>

enum { CROWDED_US = 1500, REST_US = 50 * 1000 };

static _Atomic int64_t longest_us;

void spin_set_limit(int64_t limit_us)
{
    longest_us = limit_us;
}

void spin_expect(struct spin *spin, int64_t within_us)
{
    int64_t now_us = clock_steady_us();
    bool is_allowed = within_us <= longest_us && now_us >= spin->rests_until_us;
    spin->until_us = is_allowed ? now_us + within_us : 0;
}

bool spin_again(struct spin *spin)
{
    int64_t before_us = spin->until_us == 0 ? 0 : clock_steady_us();
    if (before_us >= spin->until_us) {
        spin->until_us = 0;
        return false;
    }
    sched_yield();
    int64_t after_us = clock_steady_us();
    if (after_us - before_us > CROWDED_US)
        spin->rests_until_us = after_us + REST_US;
    return true;
}
