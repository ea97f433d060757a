#include "base/clock.h"

static int64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_steady_ms(void)
{
    return read_us(CLOCK_MONOTONIC) / 1000;
}

int64_t clock_steady_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

int64_t clock_wall_ms(void)
{
    return read_us(CLOCK_REALTIME) / 1000;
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
