#include "admin/console/monitoring/exposition.h"

#include "base/text.h"

#include <string.h>

static void write_plain(struct writer *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

/* printf would take most of the time of a large scrape. */
static void write_digits(struct writer *out, uint64_t value, size_t least)
{
    char digits[20];
    size_t start = sizeof digits;
    for (; value > 0 || sizeof digits - start < least; value /= 10)
        digits[--start] = (char)('0' + value % 10);
    write_bytes(out, digits + start, sizeof digits - start);
}

static void write_escaped(struct writer *out, const char *text)
{
    for (;;) {
        size_t length = strcspn(text, "\\\"\n");
        write_bytes(out, text, length);
        if (text[length] == '\0')
            return;
        write_format(out, "\\%c", text[length] == '\n' ? 'n' : text[length]);
        text += length + 1;
    }
}

void expose_heading(const struct metric *metric, struct writer *out)
{
    const char *ending = strrchr(metric->name, '_');
    write_format(out, "# HELP ferry_%s %s\n# TYPE ferry_%s %s\n", metric->name, metric->help,
                 metric->name,
                 ending != NULL && text_equal(ending, "_total") ? "counter" : "gauge");
}

void expose_sample(const struct metric *metric, const char *const *labels, uint64_t value,
                   struct writer *out)
{
    write_plain(out, "ferry_");
    write_plain(out, metric->name);
    for (size_t i = 0; labels != NULL && labels[i] != NULL; i += 2) {
        write_plain(out, i == 0 ? "{" : ",");
        write_plain(out, labels[i]);
        write_plain(out, "=\"");
        write_escaped(out, labels[i + 1]);
        write_plain(out, labels[i + 2] == NULL ? "\"}" : "\"");
    }
    write_u8(out, ' ');
    write_digits(out, metric->is_in_ms ? value / 1000 : value, 1);
    if (metric->is_in_ms && value % 1000 != 0) {
        write_u8(out, '.');
        write_digits(out, value % 1000, 3);
    }
    write_u8(out, '\n');
}

void expose(const struct metric *metric, const char *const *labels, uint64_t value,
            struct writer *out)
{
    expose_heading(metric, out);
    expose_sample(metric, labels, value, out);
}
