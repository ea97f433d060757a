#include "admin/mqsc/syntax/script.h"

#include "base/file/saved_text.h"

#include <stdlib.h>

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static size_t skip_blanks(struct span line, size_t from)
{
    while (from < line.length && is_blank(line.bytes[from]))
        from++;
    return from;
}

bool script_is_comment(struct span line)
{
    size_t first = skip_blanks(line, 0);
    return first == line.length || line.bytes[first] == '*';
}

static void add_stretch(struct script *script, struct span line, size_t start, size_t end)
{
    if (script->text.length > COMMAND_MAX_BYTES || start >= end)
        return;
    *ARRAY_ADD(&script->stretches) =
        (struct stretch){script->text.length, {script->line_count, start + 1}};
    write_bytes(&script->text, line.bytes + start, QM_MIN(end - start, COMMAND_MAX_BYTES + 1));
}

bool script_finish(struct script *script)
{
    struct span text = writer_span(&script->text);
    bool goes_on =
        skip_blanks(text, 0) == text.length || script->command_found(script->context, script, text);
    script->text.length = script->stretches.count = 0;
    script->continuation = 0;
    script->in_quotes = false;
    return goes_on;
}

/* An indented star cannot start a command, so there it can only be a comment. */
static bool is_skipped(const struct script *script, struct span line, size_t from)
{
    size_t first = skip_blanks(line, from);
    return first == line.length ||
           (line.bytes[first] == '*' && (first == 0 || script->continuation == 0));
}

bool script_feed_line(struct script *script, struct span line)
{
    script->line_count++;
    while (line.length > 0 && is_blank(line.bytes[line.length - 1]))
        line.length--;
    if (is_skipped(script, line, 0))
        return true;
    size_t start = script->continuation == '-' ? 0 : skip_blanks(line, 0);
    for (size_t at = start; at < line.length; at++) {
        script->in_quotes ^= line.bytes[at] == '\'';
        if (line.bytes[at] != ';' || script->in_quotes)
            continue;
        add_stretch(script, line, start, at);
        bool goes_on = script_finish(script);
        start = at + 1;
        if (!goes_on || is_skipped(script, line, start))
            return goes_on;
    }
    uint8_t last = line.bytes[line.length - 1];
    script->continuation = (char)(last == '+' || last == '-' ? last : 0);
    add_stretch(script, line, start, line.length - (script->continuation != 0));
    return script->continuation != 0 || script_finish(script);
}

bool script_feed(struct script *script, struct span clean_text)
{
    struct span line;
    for (struct reader in = reader_of(clean_text); saved_text_next_line(&in, &line);)
        if (!script_feed_line(script, line))
            return false;
    return script_finish(script);
}

void script_free(struct script *script)
{
    writer_free(&script->text);
    free(script->stretches.items);
}

struct position script_position(const struct script *script, size_t offset)
{
    const struct stretch *stretch = &script->stretches.items[script->stretches.count - 1];
    while (stretch->offset > offset)
        stretch--;
    return (struct position){stretch->position.line,
                             stretch->position.column + offset - stretch->offset};
}
