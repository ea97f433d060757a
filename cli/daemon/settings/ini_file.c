#include "cli/daemon/settings/ini_file.h"

#include "base/file/saved_text.h"
#include "base/text.h"

#include <ini.h>
#include <string.h>

#define BLANKS " \t"

enum { MAX_LINE_BYTES = 8192 };

struct spot {
    size_t line, column; /* From 1. */
};

struct scan {
    ini_visitor *visit;
    void *context;
    struct reader text;
    size_t line;
    bool has_colon;
    struct spot parts[INI_PART_COUNT];
    struct spot blamed; /* For whatever fails next. */
    qm_status status;
    struct fault *fault;
};

static int on_entry(void *context, const char *section, const char *name, const char *value)
{
    struct scan *scan = context;
    char trimmed[64];
    section += strspn(section, BLANKS);
    text_from_field(trimmed, sizeof trimmed, section, strlen(section));
    struct ini_entry entry = {trimmed, name, value, scan->has_colon && value[0] == '\0', INI_NAME};
    scan->status = scan->visit(scan->context, &entry, scan->fault);
    scan->blamed = scan->parts[entry.blamed];
    return scan->status == QM_OK;
}

static struct spot first_after_blanks(const struct scan *scan, const char *line, const char *from)
{
    return (struct spot){scan->line, (size_t)(from - line) + strspn(from, BLANKS) + 1};
}

/* inih tells of no columns, and would drop whatever follows a section's name. */
static qm_status survey_line(struct scan *scan, const char *line)
{
    const char *separator = strpbrk(line, "=:"), *bracket = strchr(line, ']');
    scan->blamed = scan->parts[INI_NAME] = first_after_blanks(scan, line, line);
    scan->has_colon = separator != NULL && *separator == ':';
    if (separator != NULL)
        scan->parts[INI_VALUE] = first_after_blanks(scan, line, separator + 1);
    if (line[scan->blamed.column - 1] != '[' || bracket == NULL)
        return QM_OK;
    scan->parts[INI_SECTION] = scan->blamed;
    scan->blamed = first_after_blanks(scan, line, bracket + 1);
    if (strchr(";#\n", line[scan->blamed.column - 1]) != NULL)
        return QM_OK;
    return fault_set(scan->fault, QM_INVALID, "a [section] needs a line of its own");
}

static char *next_line(char *line, int capacity, void *context)
{
    struct scan *scan = context;
    struct span text;
    if (scan->status != QM_OK || !saved_text_next_line(&scan->text, &text))
        return NULL;
    scan->line++;
    if (text.length + 2 > (size_t)capacity) {
        scan->blamed = (struct spot){scan->line, (size_t)capacity - 1};
        scan->status =
            fault_set(scan->fault, QM_TOO_BIG, "a line may be %d bytes long", capacity - 2);
        return NULL;
    }
    snprintf(line, (size_t)capacity, "%.*s\n", (int)text.length, text.bytes);
    scan->status = survey_line(scan, line);
    return scan->status == QM_OK ? line : NULL;
}

qm_status ini_file_read(const char *path, ini_visitor *visit, void *context, struct fault *fault)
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
    struct scan scan = {visit, context, reader_of(writer_span(&text)), .fault = fault};
    if (ini_parse_stream(next_line, &scan, on_entry, &scan) != 0 && scan.status == QM_OK)
        scan.status = fault_set(fault, QM_INVALID, "expected [section] or name = value");
    if (scan.status != QM_OK)
        fault_prefix(fault, "%s:%zu:%zu", path, scan.blamed.line, scan.blamed.column);
    writer_free(&text);
    return scan.status;
}
