/* clock - the only source of time. Timeouts use the steady clock; stored times use the wall. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

int64_t clock_steady_ms(void);
int64_t clock_steady_us(void);
int64_t clock_wall_ms(void);

struct tm clock_utc(int64_t wall_ms);
struct tm clock_local(int64_t wall_ms);

#endif
