/* wording - the tuner's numbers as short texts, which last until the end of the expression. */
#ifndef BENCH_TUNE_WORDING_H
#define BENCH_TUNE_WORDING_H

#include <stddef.h>

struct words {
    char text[96];
};

/* Exact, and as qm.ini takes them. */
struct words words_of_count(size_t count);
struct words words_of_size(size_t bytes);
struct words words_of_delay(size_t delay_us);

/* Rounded, for people: 12,345; 12.3 ms; 12.3 MB/s. */
struct words words_of_number(double number);
struct words words_of_time(double time_us);
struct words words_of_bandwidth(double bytes_a_second);

#endif
