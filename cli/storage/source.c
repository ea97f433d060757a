#include "cli/storage/source.h"

#include "base/text.h"
#include "base/unicode.h"
#include "message/message.h"

#include <string.h>

/* JSON can take three bytes for one of text, and the properties come on top. */
#define LINE_MAX_BYTES (4 * MESSAGE_MAX_BYTES)
#define UTF8_MARK "\xef\xbb\xbf"

static qm_status spool(struct source *source, struct fault *fault)
{
    FILE *stream = source->file;
    source->file = tmpfile();
    source->start = 0;
    char bytes[64 * KIB];
    bool is_well = source->file != NULL;
    for (size_t count; is_well && (count = fread(bytes, 1, sizeof bytes, stream)) > 0;)
        is_well = fwrite(bytes, 1, count, source->file) == count;
    qm_status status = is_well && !ferror(stream) && fflush(source->file) == 0
                           ? QM_OK
                           : fault_from_errno(fault, "cannot keep a copy of the input in /tmp");
    fclose(stream);
    return status;
}

qm_status source_open(struct source *source, const char *path, struct fault *fault)
{
    *source = (struct source){.file = text_equal(path, "-") ? stdin : fopen(path, "re")};
    if (source->file == NULL)
        return fault_from_errno(fault, "cannot open %s", path);
    source->start = ftello(source->file);
    qm_status status = source->start < 0 ? spool(source, fault) : QM_OK;
    if (status != QM_OK)
        return status;
    source_rewind(source);
    int first = getc(source->file);
    int second = getc(source->file);
    if (first == 0xff || (first > 0 && second == 0))
        source->encoding = SOURCE_UTF16_LITTLE;
    else if (first == 0xfe || (first == 0 && second > 0))
        source->encoding = SOURCE_UTF16_BIG;
    source_rewind(source);
    return ferror(source->file) ? fault_from_errno(fault, "cannot read %s", path) : QM_OK;
}

void source_rewind(struct source *source)
{
    fseeko(source->file, source->start, SEEK_SET);
    source->line_number = 0;
}

void source_close(struct source *source)
{
    if (source->file != NULL)
        fclose(source->file);
    writer_free(&source->line);
}

/* Half a unit becomes a NUL, which JSON refuses. */
static int read_unit(struct source *source)
{
    int first = getc_unlocked(source->file);
    if (source->encoding == SOURCE_UTF8 || first == EOF)
        return first;
    int second = getc_unlocked(source->file);
    if (second == EOF)
        return 0;
    return source->encoding == SOURCE_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

/* A surrogate is left to JSON, which has an escape for it and checks its pairing. */
static void add_unit(struct source *source, int unit)
{
    if (source->encoding == SOURCE_UTF8)
        write_u8(&source->line, (uint8_t)unit);
    else if (unit >= 0xd800 && unit <= 0xdfff)
        write_format(&source->line, "\\u%04x", (unsigned)unit);
    else
        utf8_write(&source->line, (uint32_t)unit);
    if (source->line.length == 3 && memcmp(source->line.bytes, UTF8_MARK, 3) == 0)
        source->line.length = 0;
}

qm_status source_next(struct source *source, struct fault *fault)
{
    struct writer *line = &source->line;
    for (int unit = 0; unit != EOF;) {
        line->length = 0;
        source->line_number++;
        while ((unit = read_unit(source)) != EOF && unit != '\n' && !line->failed) {
            if (line->length >= LINE_MAX_BYTES)
                return fault_set(fault, QM_TOO_BIG, "it is longer than the limit of %zu MiB",
                                 LINE_MAX_BYTES / MIB);
            add_unit(source, unit);
        }
        if (ferror(source->file) || line->failed)
            return fault_from_errno(fault, "cannot read it");
        if (strspn(writer_text(line), " \t\r") < line->length)
            return QM_OK;
    }
    return QM_NOT_FOUND;
}
