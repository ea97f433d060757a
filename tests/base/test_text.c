/* Fields, numbers, suggestions, UTF-8, and the log's lines. */
#include "base/log.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tests/support/shell.h"

#include <fcntl.h>
#include <unistd.h>

TEST(a_copy_is_cut_to_fit)
{
    char text[4];
    TEXT_COPY(text, "abcdef");
    ck_assert_str_eq(text, "abc");
}

TEST(a_field_is_padded_with_blanks_and_ends_at_a_nul)
{
    char field[20], text[21], little[3];
    TEXT_TO_FIELD(field, "A B");
    ck_assert_mem_eq(field, "A B                 ", sizeof field);
    TEXT_FROM_FIELD(text, field);
    ck_assert_str_eq(text, "A B");
    TEXT_TO_FIELD(field, "longer than the twenty bytes");
    TEXT_FROM_FIELD(text, field);
    ck_assert_str_eq(text, "longer than the twen");
    TEXT_FROM_FIELD(little, field);
    ck_assert_str_eq(little, "lo");
    ck_assert_uint_eq(text_field_length("A \0junk", 7), 1);
}

TEST(hexadecimal_has_exactly_two_digits_a_byte)
{
    char text[5];
    uint8_t bytes[2];
    ck_assert(text_to_bytes("0aFf", bytes, 2));
    text_from_bytes(text, bytes, 2);
    ck_assert_str_eq(text, "0AFF");
    ck_assert(!text_to_bytes("0AF", bytes, 2));
    ck_assert(!text_to_bytes("0AFF0", bytes, 2));
    ck_assert(!text_to_bytes("0AFG", bytes, 2));
}

TEST(a_number_is_whole_and_within_bounds)
{
    static const char *const refused[] = {"", "-", "11", "-6", "1x", "1.0", "0x1"};
    int64_t number = 0;
    ck_assert(text_to_number("10", -5, 10, &number) && number == 10);
    ck_assert(text_to_number("-5", -5, 10, &number) && number == -5);
    for (size_t i = 0; i < QM_COUNT(refused); i++)
        ck_assert_msg(!text_to_number(refused[i], -5, 10, &number), "took '%s'", refused[i]);
    ck_assert(!text_to_number("9223372036854775808", 0, INT64_MAX, &number));
}

static const char *meant_by(const char *word)
{
    static const char *const candidates[] = {"MAXMSGL", "MAXDEPTH", "GET", "PUT"};
    struct suggestion suggestion = {0};
    for (size_t i = 0; i < QM_COUNT(candidates); i++)
        text_suggest(&suggestion, word, candidates[i]);
    return suggestion.best;
}

TEST(only_a_near_word_is_suggested)
{
    ck_assert_pstr_eq(meant_by("maxdepht"), "MAXDEPTH");
    ck_assert_pstr_eq(meant_by("PTU"), "PUT");
    ck_assert_ptr_null(meant_by("TRIGGER"));
    ck_assert_ptr_null(meant_by("MAXDEPTHMAXDEPTHMAXDEPTHMAXDEPTHMAXDEPTH"));
}

TEST(utf8_takes_the_shortest_form_both_ways)
{
    static const uint32_t edges[] = {0, 0x7f, 0x80, 0x7ff, 0x800, 0xffff, 0x10000, 0x10ffff};
    for (size_t i = 0; i < QM_COUNT(edges); i++) {
        struct writer out = {0};
        utf8_write(&out, edges[i]);
        ck_assert_uint_eq(out.length, 1 + i / 2);
        struct reader in = reader_of(writer_span(&out));
        uint32_t character = 1;
        ck_assert(utf8_read(&in, &character) && read_finished(&in));
        ck_assert_uint_eq(character, edges[i]);
        writer_free(&out);
    }
}

TEST(malformed_utf8_is_not_consumed)
{
    static const char *const malformed[] = {
        "",      "\x80",         "\xc0\xaf",         "\xe2\x82",
        "\xc3(", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf9\x80\x80\x80",
    };
    for (size_t i = 0; i < QM_COUNT(malformed); i++) {
        struct reader in = reader_of(span_of_text(malformed[i]));
        uint32_t character;
        ck_assert_msg(!utf8_read(&in, &character), "took case %zu", i);
        ck_assert(!in.failed && in.left == strlen(malformed[i]));
    }
}

TEST(printable_text_escapes_controls_and_stray_bytes)
{
    struct writer out = {0};
    utf8_write_printable(&out, span_of_text("é\t\x1b[0m\n\xc2\x9b\xff"));
    ck_assert_str_eq(writer_text(&out), "é\t\\x1b[0m\\x0a\\xc2\\x9b\\xff");
    writer_free(&out);
}

/* What the log says after the time. */
static const char *logged(const char *object, const char *event)
{
    enter_test_folder();
    int saved = dup(STDERR_FILENO), file = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    ck_assert(saved >= 0 && file >= 0);
    dup2(file, STDERR_FILENO);
    log_warning(object, "%s", event);
    dup2(saved, STDERR_FILENO);
    close(file);
    close(saved);
    return read_file("log") + strlen("2000-01-01T00:00:00.000Z ");
}

TEST(a_log_line_cannot_be_broken_or_forged)
{
    ck_assert_str_eq(logged("Q\n1", "é\r\nerror %s\x1b[2K\x7f"), "warning Q?1: é??error %s?[2K?\n");
}

/* Terminals and log viewers act on these too: next line, escape, and the two separators. */
TEST(a_log_line_has_no_controls_from_beyond_ascii)
{
    ck_assert_str_eq(logged("Q", "\xc2\x85 \xc2\x9b \x9b \xe2\x80\xa8 \xe2\x80\xa9 €"),
                     "warning Q: ? ? ? ? ? €\n");
}

TEST(an_overlong_event_still_ends_its_line)
{
    const char *line = logged(format("%0500d", 1), format("%05000d", 2));
    ck_assert_uint_lt(strlen(line), 2048);
    ck_assert_pstr_eq(strchr(line, '\n'), "\n");
}
