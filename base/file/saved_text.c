#include "base/file/saved_text.h"

#include "base/file/file.h"
#include "base/unicode.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BYTE_ORDER_MARK = 0xfeff, CONTROL_Z = 0x1a };
enum encoding { UTF8_OR_LATIN1, UTF16_LITTLE, UTF16_BIG };

/* Without a mark, UTF-16 shows by the zero in its first character, which is nearly always ASCII. */
static enum encoding detect(struct span raw)
{
    if (raw.length < 2)
        return UTF8_OR_LATIN1;
    uint8_t first = raw.bytes[0], second = raw.bytes[1];
    if ((first == 0xff && second == 0xfe) || (first != 0 && second == 0))
        return UTF16_LITTLE;
    if ((first == 0xfe && second == 0xff) || (first == 0 && second != 0))
        return UTF16_BIG;
    return UTF8_OR_LATIN1;
}

static uint32_t read_unit(struct reader *in, enum encoding encoding)
{
    uint16_t unit = read_u16(in);
    return encoding == UTF16_BIG ? __builtin_bswap16(unit) : unit;
}

/* Gives 0 for what is no character. */
static uint32_t read_character(struct reader *in, enum encoding encoding)
{
    uint32_t character;
    if (encoding == UTF8_OR_LATIN1)
        return utf8_read(in, &character) ? character : read_u8(in);
    character = read_unit(in, encoding);
    if (character < 0xd800 || character > 0xdfff)
        return character;
    uint32_t low = read_unit(in, encoding);
    bool is_pair = character < 0xdc00 && low >= 0xdc00 && low <= 0xdfff;
    return is_pair ? 0x10000 + ((character - 0xd800) << 10) + (low - 0xdc00) : 0;
}

static uint32_t plain_form(uint32_t character)
{
    if (character == 0xa0 || character == 0x2007 || character == 0x202f || character == '\f')
        return ' ';
    return character == '\r' ? '\n' : character;
}

qm_status saved_text_clean(struct span raw, struct writer *out, struct fault *fault)
{
    enum encoding encoding = detect(raw);
    size_t line = 1;
    uint32_t previous = '\n';
    for (struct reader in = reader_of(raw); in.left > 0;) {
        uint32_t character = read_character(&in, encoding);
        if (character == 0)
            return fault_set(fault, QM_INVALID, "line %zu is not text; save the file as UTF-8",
                             line);
        if (character == BYTE_ORDER_MARK || character == CONTROL_Z)
            continue;
        if (character != '\n' || previous != '\r') {
            utf8_write(out, plain_form(character));
            line += plain_form(character) == '\n';
        }
        previous = character;
    }
    if (plain_form(previous) != '\n')
        write_u8(out, '\n');
    return out->failed ? fault_set(fault, QM_NO_MEMORY, "out of memory") : QM_OK;
}

qm_status saved_text_read(const char *path, size_t limit_bytes, struct writer *out,
                          struct fault *fault)
{
    struct writer raw = {0};
    qm_status status = file_read(path, limit_bytes, &raw, fault);
    if (status == QM_OK && (status = saved_text_clean(writer_span(&raw), out, fault)) != QM_OK)
        fault_prefix(fault, "%s", path);
    writer_free(&raw);
    return status;
}

qm_status saved_text_read_some(int descriptor, size_t limit_bytes, struct writer *pending,
                               struct writer *out, bool *has_ended, struct fault *fault)
{
    uint8_t *room = write_room(pending, 64 * KIB);
    ssize_t count = room == NULL ? -1 : read(descriptor, room, 64 * KIB);
    if (count < 0)
        return errno == EINTR ? QM_OK : fault_from_errno(fault, "cannot read the input");
    pending->length += (size_t)count;
    if (pending->length > limit_bytes)
        return fault_set(fault, QM_TOO_BIG, "the input is longer than the limit of %zu MiB",
                         limit_bytes / MIB);
    *has_ended = count == 0;
    const uint8_t *newline = memrchr(room, '\n', (size_t)count);
    if (!*has_ended && (newline == NULL || detect(writer_span(pending)) != UTF8_OR_LATIN1))
        return QM_OK;
    size_t whole = *has_ended ? pending->length : (size_t)(newline + 1 - pending->bytes);
    qm_status status = saved_text_clean(span_of(pending->bytes, whole), out, fault);
    pending->length -= whole;
    memmove(pending->bytes, pending->bytes + whole, pending->length);
    return status;
}

bool saved_text_next_line(struct reader *in, struct span *line)
{
    const uint8_t *end = in->left == 0 ? NULL : memchr(in->next, '\n', in->left);
    if (end == NULL)
        return false;
    *line = span_of(in->next, (size_t)(end - in->next));
    read_take(in, line->length + 1);
    return true;
}
