#include "cli/daemon/settings/values.h"

#include "base/memory.h"
#include "base/text.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A table of them goes from small to large, and ends with a factor of 0. */
struct unit_of_measure {
    size_t factor;
    const char *spellings[5]; /* Messages use the first. */
};

static const struct unit_of_measure size_units[] = {
    {1, {"", "B", "bytes"}},
    {KIB, {"K", "KB", "Ki", "KiB"}},
    {MIB, {"M", "MB", "Mi", "MiB"}},
    {KIB * MIB, {"G", "GB", "Gi", "GiB"}},
    {MIB * MIB, {"T", "TB", "Ti", "TiB"}},
    {0},
};

static const struct unit_of_measure time_units[] = {
    {1, {"us", "\u00b5s", "\u03bcs", "usec"}},
    {1000, {"ms", "msec"}},
    {SECOND_US, {"s", "sec", "second", "seconds"}},
    {60 * SECOND_US, {"min", "m", "minute", "minutes"}},
    {3600 * SECOND_US, {"h", "hour", "hours"}},
    {0},
};

static void *member_of(const struct reading *reading, const struct setting_def *def)
{
    return (char *)reading->config + def->offset;
}

/* Negative if the text is no such amount. A number with no unit is multiplied by `bare_factor`. */
static double read_amount(const char *text, const struct unit_of_measure *units, double bare_factor)
{
    char *name = NULL;
    double number = strtod(text, &name);
    if (name == text || name != text + strspn(text, "+0123456789."))
        return -1;
    name += strspn(name, " \t");
    if (*name == '\0')
        return number * bare_factor;
    for (; units->factor != 0; units++)
        for (const char *const *spelling = units->spellings; *spelling != NULL; spelling++)
            if (strcasecmp(name, *spelling) == 0)
                return number * (double)units->factor;
    return -1;
}

static void write_amount(struct writer *out, size_t amount, const struct unit_of_measure *units)
{
    while (amount > 0 && units[1].factor != 0 && amount % units[1].factor == 0)
        units++;
    write_format(out, "%zu%s", amount / units->factor, amount == 0 ? "" : units->spellings[0]);
}

struct quantity {
    const char *noun, *example;
    const struct unit_of_measure *units;
};

static qm_status store_in_range(struct reading *reading, const struct setting_def *def,
                                double amount, const char *value, struct quantity quantity)
{
    if (amount >= (double)def->minimum && amount <= (double)def->maximum) {
        *(size_t *)member_of(reading, def) = (size_t)(amount + 0.5);
        return QM_OK;
    }
    struct writer range = {0};
    write_amount(&range, def->minimum, quantity.units);
    write_format(&range, " to ");
    write_amount(&range, def->maximum, quantity.units);
    fault_set(reading->fault, QM_INVALID, "%s must be %s from %s%s, not '%s'", def->name,
              quantity.noun, writer_text(&range), quantity.example, value);
    writer_free(&range);
    return QM_INVALID;
}

qm_status parse_count(struct reading *reading, const struct setting_def *def, const char *value)
{
    static const struct unit_of_measure plain[] = {{1, {""}}, {0}};
    int64_t count = -1;
    text_to_number(value, 0, INT64_MAX, &count);
    return store_in_range(reading, def, (double)count, value,
                          (struct quantity){"a number", "", plain});
}

qm_status parse_size(struct reading *reading, const struct setting_def *def, const char *value)
{
    return store_in_range(reading, def, read_amount(value, size_units, 1), value,
                          (struct quantity){"a size", ", such as 128M", size_units});
}

/* A bare number is seconds. Where those are too long to be what was meant, only 0 may be bare. */
qm_status parse_duration(struct reading *reading, const struct setting_def *def, const char *value)
{
    bool is_long = def->maximum >= 60 * SECOND_US;
    return store_in_range(
        reading, def, read_amount(value, time_units, is_long ? (double)SECOND_US : -1), value,
        (struct quantity){"a time", is_long ? ", such as 30s" : ", such as 5ms", time_units});
}

qm_status parse_switch(struct reading *reading, const struct setting_def *def, const char *value)
{
    static const char *const usual[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
    bool is_usual = def->words[0] == NULL;
    const char *const *words = is_usual ? usual : def->words;
    for (size_t i = 0; i < (is_usual ? QM_COUNT(usual) : QM_COUNT(def->words)); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *(bool *)member_of(reading, def) = i % 2 == 1;
            return QM_OK;
        }
    }
    return fault_set(reading->fault, QM_INVALID, "%s must be %s or %s, not '%s'", def->name,
                     words[0], words[1], value);
}

char *reading_full_path(const struct reading *reading, struct span name)
{
    char *folder = memory_text(reading->path);
    char *path = name.bytes[0] == '/'
                     ? memory_copy(name.bytes, name.length)
                     : memory_format("%s/%.*s", dirname(folder), (int)name.length, name.bytes);
    free(folder);
    return path;
}

qm_status parse_path(struct reading *reading, const struct setting_def *def, const char *value)
{
    if (value[0] == '\0')
        return QM_OK;
    char *path = reading_full_path(reading, span_of_text(value));
    bool fits = strlen(path) < PATH_MAX;
    text_copy(member_of(reading, def), PATH_MAX, path);
    free(path);
    return fits ? QM_OK
                : fault_set(reading->fault, QM_TOO_BIG, "%s may be %d bytes long", def->name,
                            PATH_MAX - 1);
}
