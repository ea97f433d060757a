#include "security/login/address_pattern.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARTS = 8, MAX_TEXT_BYTES = 64 };

struct range {
    unsigned long low, high;
};

/* With no parts, it is every address of either family. */
struct ranges {
    struct range parts[MAX_PARTS];
    size_t count;
};

struct family {
    const char *separator;
    size_t part_count;
    int base;
    unsigned long maximum;
};

static bool parse_number(const char *text, const struct family *family, unsigned long *out)
{
    char *end = NULL;
    *out = strtoul(text, &end, family->base);
    return isxdigit((unsigned char)text[0]) && *end == '\0' && *out <= family->maximum;
}

static bool parse_range(char *text, const struct family *family, struct range *out)
{
    *out = (struct range){0, family->maximum};
    if (text_equal(text, "*"))
        return true;
    const char *low = strsep(&text, "-");
    return parse_number(low, family, &out->low) &&
           parse_number(text == NULL ? low : text, family, &out->high) && out->low <= out->high;
}

/* Counts the stars, and notes where the last one is. */
static bool parse_parts(char *text, const struct family *family, struct ranges *out, size_t *stars,
                        size_t *star_at)
{
    for (char *rest = text[0] == '\0' ? NULL : text; rest != NULL; out->count++) {
        char *part = strsep(&rest, family->separator);
        if (text_equal(part, "*")) {
            ++*stars;
            *star_at = out->count;
        }
        if (out->count == family->part_count || !parse_range(part, family, &out->parts[out->count]))
            return false;
    }
    return true;
}

static void widen(struct ranges *ranges, size_t at, size_t count, struct range filling)
{
    size_t added = count - ranges->count;
    memmove(ranges->parts + at + added, ranges->parts + at,
            (ranges->count - at) * sizeof ranges->parts[0]);
    for (size_t i = 0; i < added; i++)
        ranges->parts[at + i] = filling;
    ranges->count = count;
}

static bool parse(const char *pattern, struct ranges *out)
{
    static const struct family four = {".", 4, 10, 0xff}, six = {":", 8, 16, 0xffff};
    const struct family *family = strchr(pattern, ':') == NULL ? &four : &six;
    char text[MAX_TEXT_BYTES];
    size_t stars = 0, star_at = 0;
    *out = (struct ranges){0};
    if (pattern[0] == '\0' || text_equal(pattern, "*"))
        return true;
    TEXT_COPY(text, pattern);
    char *gap = strstr(text, "::");
    if (gap != NULL)
        *gap = '\0';
    if (strlen(pattern) >= sizeof text || !parse_parts(text, family, out, &stars, &star_at))
        return false;
    size_t gap_at = out->count;
    if (gap != NULL && !parse_parts(gap + 2, family, out, &stars, &star_at))
        return false;
    if (gap != NULL)
        widen(out, gap_at, family->part_count, (struct range){0, 0});
    else if (stars == 1 || (stars > 1 && star_at == out->count - 1))
        widen(out, star_at, family->part_count, out->parts[star_at]);
    return out->count == family->part_count;
}

qm_status address_pattern_check(const char *pattern, struct fault *fault)
{
    struct ranges ranges;
    if (parse(pattern, &ranges))
        return QM_OK;
    return fault_set(fault, QM_INVALID,
                     "'%.80s' is no IP address, nor a pattern like 10.1.* or 10.1.2.8-15; ferry "
                     "does not look up callers' host names",
                     pattern);
}

bool address_pattern_matches(const char *pattern, const char *address)
{
    char unzoned[MAX_TEXT_BYTES];
    struct ranges wanted, given;
    text_copy(unzoned, QM_MIN(sizeof unzoned, strcspn(address, "%") + 1), address);
    if (!parse(pattern, &wanted))
        return false;
    if (wanted.count > 0 && (!parse(unzoned, &given) || given.count != wanted.count))
        return false;
    for (size_t i = 0; i < wanted.count; i++)
        if (given.parts[i].low < wanted.parts[i].low || given.parts[i].high > wanted.parts[i].high)
            return false;
    return true;
}

int address_pattern_compare(const char *first, const char *second)
{
    struct ranges one, other;
    if (!parse(first, &one) || !parse(second, &other) || one.count != other.count)
        return one.count > 0 ? 1 : -1;
    for (size_t i = 0; i < one.count; i++) {
        unsigned long width = one.parts[i].high - one.parts[i].low;
        unsigned long other_width = other.parts[i].high - other.parts[i].low;
        if (width != other_width)
            return width < other_width ? 1 : -1;
    }
    return 0;
}
