#include "cli/daemon/config.h"

#include "base/file/saved_text.h"
#include "base/text.h"

#include <ini.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_LINE_BYTES = 8192 };

struct reading {
    struct config *config;
    const char *path;
    struct reader text;
    size_t line;
    unsigned seen; /* A bit for each row of the table. */
    qm_status status;
    struct fault *fault;
};

struct setting_def {
    const char *section;
    const char *name;
    qm_status (*parse)(struct reading *reading, const struct setting_def *def, const char *value);
    size_t offset;
    size_t minimum, maximum;
};

static qm_status store_in_range(struct reading *reading, const struct setting_def *def,
                                double number, const char *value, const char *range)
{
    if (!(number >= (double)def->minimum && number <= (double)def->maximum))
        return fault_set(reading->fault, QM_INVALID, "%s must be %s, not '%s'", def->name, range,
                         value);
    size_t whole = (size_t)number;
    memcpy((char *)reading->config + def->offset, &whole, sizeof whole);
    return QM_OK;
}

/* K, M, G and T are powers of 1024, however they are spelt. */
static qm_status parse_size(struct reading *reading, const struct setting_def *def,
                            const char *value)
{
    static const char prefixes[] = "KkMmGgTt";
    char *unit = NULL;
    double bytes = strtod(value, &unit);
    unit += strspn(unit, " \t");
    const char *prefix = *unit == '\0' ? NULL : strchr(prefixes, *unit);
    if (prefix != NULL) {
        bytes *= (double)(UINT64_C(1) << 10 * (1 + (prefix - prefixes) / 2));
        unit += 1 + (unit[1] == 'i' || unit[1] == 'I');
    }
    bool is_size = *unit == '\0' || strcasecmp(unit, "B") == 0;
    char range[64];
    snprintf(range, sizeof range, "a size from %zuK to %zuG, such as 128M", def->minimum / KIB,
             def->maximum / MIB / KIB);
    return store_in_range(reading, def, is_size ? bytes : -1, value, range);
}

static qm_status parse_count(struct reading *reading, const struct setting_def *def,
                             const char *value)
{
    int64_t count = -1;
    text_to_number(value, 0, INT64_MAX, &count);
    char range[64];
    snprintf(range, sizeof range, "a number from %zu to %zu", def->minimum, def->maximum);
    return store_in_range(reading, def, (double)count, value, range);
}

static qm_status add_script(struct reading *reading, struct span name)
{
    char *folder = memory_text(reading->path);
    char *path = name.bytes[0] == '/'
                     ? memory_copy(name.bytes, name.length)
                     : memory_format("%s/%.*s", dirname(folder), (int)name.length, name.bytes);
    qm_status status = start_up_add(&reading->config->start_up, path, reading->fault);
    free(path);
    free(folder);
    return status;
}

/* Commas separate the paths, and a path may be in quotes. */
static qm_status parse_scripts(struct reading *reading, const struct setting_def *def,
                               const char *value)
{
    (void)def;
    qm_status status = QM_OK;
    while (status == QM_OK && *(value += strspn(value, ", \t")) != '\0') {
        bool is_quoted = *value == '"' || *value == '\'';
        size_t length = strcspn(value + is_quoted, is_quoted ? (char[]){*value, '\0'} : ",");
        struct span name = span_of(value + is_quoted, text_field_length(value + is_quoted, length));
        if (is_quoted && value[1 + length] == '\0')
            return fault_set(reading->fault, QM_INVALID, "the quote in %s is never closed", value);
        if (name.length > 0) /* No name would mean this file's whole folder. */
            status = add_script(reading, name);
        value += is_quoted + length;
        value += *value != '\0';
    }
    return status;
}

#define AT(member) offsetof(struct config, member)
#define TIB (MIB * MIB)

static const struct setting_def settings[] = {
    {"qmgr", "mqsc", parse_scripts, 0, 0, 0},
    {"qmgr", "memory", parse_size, AT(qmgr.memory_bytes), MIB, TIB},
    {"qmgr", "checkpoint", parse_size, AT(qmgr.checkpoint_bytes), 64 * KIB, TIB},
    {"qmgr", "max_connections", parse_count, AT(qmgr.max_connections), 1, 1000000},
    {"qmgr", "quiesce", parse_count, AT(qmgr.quiesce_seconds), 0, 86400},
    {"qmgr", "max_queues", parse_count, AT(qmgr.max_queues), 100, 10000000},
};

static qm_status refuse_setting(struct reading *reading, const char *section, const char *name)
{
    struct suggestion other_section = {0}, other_name = {0};
    for (size_t i = 0; i < QM_COUNT(settings); i++) {
        text_suggest(&other_section, section, settings[i].section);
        if (strcasecmp(section, settings[i].section) == 0)
            text_suggest(&other_name, name, settings[i].name);
    }
    bool is_known_section = other_section.best != NULL && other_section.distance == 0;
    const char *best = is_known_section ? other_name.best : other_section.best;
    char hint[64] = "";
    if (best != NULL)
        snprintf(hint, sizeof hint, "; did you mean %s?", best);
    if (section[0] == '\0')
        return fault_set(reading->fault, QM_INVALID, "%s must come after a section, such as [qmgr]",
                         name);
    if (!is_known_section)
        return fault_set(reading->fault, QM_INVALID, "this ferry has no section [%s]%s", section,
                         hint);
    return fault_set(reading->fault, QM_INVALID, "[%s] has no setting %s%s", section, name, hint);
}

static qm_status parse_unquoted(struct reading *reading, const struct setting_def *def,
                                const char *value)
{
    size_t length = strlen(value);
    size_t quotes = length >= 2 && strchr("\"'", value[0]) != NULL && value[length - 1] == value[0];
    char *bare = memory_copy(value + quotes, length - 2 * quotes);
    qm_status status = def->parse(reading, def, bare);
    free(bare);
    return status;
}

static qm_status apply_setting(struct reading *reading, const char *section, const char *name,
                               const char *value)
{
    for (size_t i = 0; i < QM_COUNT(settings); i++) {
        const struct setting_def *def = &settings[i];
        if (strcasecmp(def->section, section) != 0 || strcasecmp(def->name, name) != 0)
            continue;
        if (def->parse == parse_scripts) /* A list: it may be repeated, and quotes each item. */
            return parse_scripts(reading, def, value);
        if (reading->seen & 1U << i)
            return fault_set(reading->fault, QM_INVALID, "%s is set twice", def->name);
        reading->seen |= 1U << i;
        return parse_unquoted(reading, def, value);
    }
    return refuse_setting(reading, section, name);
}

static int on_setting(void *context, const char *section, const char *name, const char *value)
{
    struct reading *reading = context;
    char trimmed[64];
    section += strspn(section, " \t");
    text_from_field(trimmed, sizeof trimmed, section, strlen(section));
    reading->status = apply_setting(reading, trimmed, name, value);
    return reading->status == QM_OK;
}

/* Ends the file early after a failure, so that `line` stays where it was. */
static char *next_line(char *line, int capacity, void *context)
{
    struct reading *reading = context;
    struct span text;
    if (reading->status != QM_OK || !saved_text_next_line(&reading->text, &text))
        return NULL;
    reading->line++;
    if (text.length + 2 > (size_t)capacity) {
        reading->status =
            fault_set(reading->fault, QM_TOO_BIG, "a line may be %d bytes long", capacity - 2);
        return NULL;
    }
    snprintf(line, (size_t)capacity, "%.*s\n", (int)text.length, text.bytes);
    return line;
}

struct config config_default(void)
{
    return (struct config){.qmgr = qmgr_default_settings()};
}

qm_status config_read(struct config *config, const char *path, struct fault *fault)
{
    struct writer text = {0};
    qm_status status = saved_text_read(path, MIB, &text, fault);
    if (status != QM_OK) {
        writer_free(&text);
        return status;
    }
    ini_allow_multiline = false;
    ini_stop_on_first_error = true;
    ini_inline_comment_prefixes = ";#";
    ini_max_line = MAX_LINE_BYTES;
    struct reading reading = {config, path, reader_of(writer_span(&text)), .fault = fault};
    if (ini_parse_stream(next_line, &reading, on_setting, &reading) != 0 && reading.status == QM_OK)
        reading.status = fault_set(fault, QM_INVALID, "expected [section] or name = value");
    if (reading.status != QM_OK)
        fault_prefix(fault, "%s:%zu", path, reading.line);
    writer_free(&text);
    return reading.status;
}

void config_free(struct config *config)
{
    start_up_free(&config->start_up);
}
