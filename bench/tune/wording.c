#include "bench/tune/wording.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

QM_PRINTF(1) static struct words words_of(const char *format, ...)
{
    struct words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

struct words words_of_count(size_t count)
{
    return words_of("%zu", count);
}

struct words words_of_size(size_t bytes)
{
    if (bytes == 0 || bytes % KIB != 0)
        return words_of_count(bytes);
    return bytes % MIB == 0 ? words_of("%zuM", bytes / MIB) : words_of("%zuK", bytes / KIB);
}

struct words words_of_delay(size_t delay_us)
{
    return delay_us == 0 || delay_us % 1000 != 0 ? words_of("%zuus", delay_us)
                                                 : words_of("%zums", delay_us / 1000);
}

static struct words grouped(size_t number)
{
    return number < 1000 ? words_of_count(number)
                         : words_of("%s,%03zu", grouped(number / 1000).text, number % 1000);
}

struct words words_of_number(double number)
{
    return grouped((size_t)(2 * number + 1) / 2);
}

static struct words three_figures(double number, const char *unit)
{
    if (number >= 100)
        return words_of("%s %s", words_of_number(number).text, unit);
    return words_of("%.*f %s", number >= 10 ? 1 : 2, number, unit);
}

struct words words_of_time(double time_us)
{
    return time_us < 1000 ? words_of("%.0f µs", time_us) : three_figures(time_us / 1000, "ms");
}

struct words words_of_bandwidth(double bytes_a_second)
{
    return three_figures(bytes_a_second / 1e6, "MB/s");
}
