#include "tests/support/data/specimen.h"

#include "base/text.h"
#include "tests/support/shell.h"

#include <stdio.h>
#include <stdlib.h>

void specimen_integer(struct specimen *specimen, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        size_t place = specimen->form.encoding == MQENC_NORMAL ? width - 1 - i : i;
        write_u8(&specimen->data, (uint8_t)(value >> 8 * place));
    }
}

void specimen_longs(struct specimen *specimen, const MQLONG *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        specimen_integer(specimen, (uint64_t)values[i], sizeof(MQLONG));
}

void specimen_set(struct specimen *specimen, size_t offset, size_t value)
{
    size_t length = specimen->data.length;
    specimen->data.length = offset;
    specimen_integer(specimen, value, sizeof(MQLONG));
    specimen->data.length = length;
}

static void write_character(struct specimen *specimen, char character)
{
    static const char latin1[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 \xe9";
    static const char cp500[] =
        "\xc1\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xd1\xd2\xd3\xd4\xd5\xd6\xd7\xd8\xd9\xe2"
        "\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9\x40\x51";
    if (specimen->form.ccsid == 500)
        write_bytes(&specimen->data, &cp500[strchr(latin1, character) - latin1], 1);
    else if (specimen->form.ccsid == 1208 && character == '\xe9')
        write_bytes(&specimen->data, "\xc3\xa9", 2);
    else
        specimen_integer(specimen, (uint8_t)character, specimen->form.ccsid == 1200 ? 2 : 1);
}

void specimen_text(struct specimen *specimen, const char *text, size_t width)
{
    size_t end = specimen->data.length + width;
    for (; *text != '\0'; text++)
        write_character(specimen, *text);
    while (specimen->data.length < end)
        write_character(specimen, ' ');
}

size_t specimen_text_bytes(const struct specimen *specimen, const char *text)
{
    struct specimen trial = {.form = specimen->form};
    specimen_text(&trial, text, 0);
    size_t length = trial.data.length;
    writer_free(&trial.data);
    return length;
}

struct row {
    char structure[32], field[32], type[32];
};

static void write_field(struct specimen *specimen, const struct row *row, const char *next_format)
{
    size_t bytes = QM_MAX(strtoul(row->type + strlen("MQCHAR"), NULL, 10), 1);
    bool is_bridge = text_equal(row->structure, "MQCIH") || text_equal(row->structure, "MQIIH");
    if (text_equal(row->field, "StrucId"))
        specimen_text(specimen,
                      format("%.*s", (int)strcspn(row->structure, "12") - 2, row->structure + 2),
                      bytes);
    else if (text_equal(row->field, "Format"))
        specimen_text(specimen, next_format, bytes);
    else if (text_equal(row->field, "Encoding") && !is_bridge)
        SPECIMEN_LONGS(specimen, specimen->form.encoding);
    else if (text_equal(row->field, "CodedCharSetId") && !is_bridge)
        SPECIMEN_LONGS(specimen, specimen->form.ccsid);
    else if (text_starts_with(row->type, "MQCHAR"))
        specimen_text(specimen, bytes == 1 ? "C" : "\xe9X", bytes);
    else if (text_starts_with(row->type, "MQBYTE"))
        for (size_t i = 0; i < bytes; i++)
            write_u8(&specimen->data, (uint8_t)(0xc0 + i));
    else if (text_equal(row->type, "MQLONG"))
        SPECIMEN_LONGS(specimen, 0x01020300 + row->field[0]);
    else
        specimen_header(specimen, row->type, next_format);
}

size_t specimen_header(struct specimen *specimen, const char *structure, const char *next_format)
{
    size_t start = specimen->data.length;
    bool has_length = false;
    FILE *table = fopen(format("%s/api/include/structs.tsv", test_source_dir()), "r");
    ck_assert_ptr_nonnull(table);
    for (char line[512]; fgets(line, sizeof line, table) != NULL;) {
        struct row row = {0};
        if (sscanf(line, "%31s %31s %31s", row.structure, row.field, row.type) != 3 ||
            !text_equal(row.structure, structure))
            continue;
        write_field(specimen, &row, next_format);
        has_length |= text_equal(row.field, "StrucLength");
    }
    fclose(table);
    ck_assert_uint_gt(specimen->data.length, start);
    if (has_length)
        specimen_set(specimen, start + offsetof(MQRFH, StrucLength), specimen->data.length - start);
    return start;
}
