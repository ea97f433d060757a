#include "base/clock.h"

static int64_t read_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t clock_steady_ms(void)
{
    return read_ms(CLOCK_MONOTONIC);
}

int64_t clock_wall_ms(void)
{
    return read_ms(CLOCK_REALTIME);
}

struct tm clock_utc(int64_t wall_ms)
{
    struct tm parts = {0};
    gmtime_r(&(time_t){wall_ms / 1000}, &parts);
    return parts;
}

struct tm clock_local(int64_t wall_ms)
{
    struct tm parts = {0};
    localtime_r(&(time_t){wall_ms / 1000}, &parts);
    return parts;
}
