#include "message/property/selector/like.h"

#include "message/property/spans.h"

/* UTF-8 uses neither byte. */
enum { ANY_ONE = 0xfe, ANY_RUN = 0xff };

/* What starting a search costs, as bytes looked at. */
enum { SEARCH_COST = 4 };

bool like_compile(uint8_t *pattern, size_t *length, struct span escape)
{
    struct span rest = span_of(pattern, *length);
    for (*length = 0; rest.length > 0; rest = span_after(rest, 1)) {
        bool is_escaped = escape.length > 0 && span_begins(rest, escape);
        if (is_escaped)
            rest = span_after(rest, escape.length);
        if (rest.length == 0)
            return false;
        uint8_t byte = rest.bytes[0];
        if (!is_escaped && (byte == '%' || byte == '_'))
            byte = byte == '%' ? ANY_RUN : ANY_ONE;
        pattern[(*length)++] = byte;
    }
    return true;
}

static bool continues_character(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

/* A piece is the part of a pattern between two runs. These take it off the text, if it is there. */
static bool take_from_start(struct span piece, struct span *text, int64_t *allowance)
{
    size_t used = 0, matched = 0;
    for (; matched < piece.length && used < text->length; matched++) {
        if (piece.bytes[matched] != ANY_ONE && piece.bytes[matched] != text->bytes[used])
            break;
        used++;
        while (piece.bytes[matched] == ANY_ONE && continues_character(span_at(*text, used)))
            used++;
    }
    *allowance -= (int64_t)used;
    if (matched == piece.length)
        *text = span_after(*text, used);
    return matched == piece.length;
}

static bool take_from_within(struct span piece, struct span *text, int64_t *allowance)
{
    /* "%_a" means the same as "_%a", which leaves something to search for. */
    for (; span_at(piece, 0) == ANY_ONE; piece = span_after(piece, 1))
        if (!take_from_start(span_of(piece.bytes, 1), text, allowance))
            return false;
    struct span literal = span_until(piece, ANY_ONE);
    if (literal.length == 0)
        return true;
    while (*allowance >= 0 && text->length > 0) {
        const uint8_t *found = memmem(text->bytes, text->length, literal.bytes, literal.length);
        size_t skipped = found == NULL ? text->length : (size_t)(found - text->bytes);
        *allowance -= (int64_t)skipped + SEARCH_COST;
        if (found == NULL)
            return false;
        *text = span_after(*text, skipped);
        if (take_from_start(piece, text, allowance))
            return true;
        *text = span_after(*text, 1);
    }
    return false;
}

static bool ends_with(struct span piece, struct span text, int64_t *allowance)
{
    size_t end = text.length, left = piece.length;
    for (; left > 0 && end > 0; left--) {
        uint8_t wanted = piece.bytes[left - 1];
        end--;
        if (wanted != ANY_ONE && wanted != text.bytes[end])
            break;
        while (wanted == ANY_ONE && end > 0 && continues_character(text.bytes[end]))
            end--;
    }
    *allowance -= (int64_t)(text.length - end);
    return left == 0;
}

bool like_matches(struct span pattern, struct span text, int64_t *allowance)
{
    struct span piece = span_until(pattern, ANY_RUN);
    if (!take_from_start(piece, &text, allowance))
        return false;
    if (piece.length == pattern.length)
        return text.length == 0;
    for (;;) {
        pattern = span_after(pattern, piece.length + 1);
        piece = span_until(pattern, ANY_RUN);
        if (piece.length == pattern.length)
            return ends_with(piece, text, allowance);
        if (!take_from_within(piece, &text, allowance))
            return false;
    }
}
