#include "cli/output/table.h"

#include "base/status.h"

#include <stdio.h>
#include <string.h>

/* Row 0 is the titles. */
static const char *cell(const struct table_form *form, const json_t *rows, size_t row,
                        size_t column, char space[24])
{
    if (row == 0)
        return form->columns[column].title;
    const json_t *value = json_object_get(json_array_get(rows, row - 1), form->columns[column].key);
    if (json_is_string(value))
        return json_string_length(value) == 0 ? "-" : json_string_value(value);
    if (!json_is_number(value))
        return "-";
    if (json_is_real(value))
        snprintf(space, 24, "%.1f", json_real_value(value));
    else
        snprintf(space, 24, "%lld", (long long)json_integer_value(value));
    return space;
}

void table_print(const struct table_form *form, const json_t *rows)
{
    size_t widths[MAX_COLUMNS] = {0}, columns = 0;
    char space[24];
    while (columns < MAX_COLUMNS && form->columns[columns].key != NULL)
        columns++;
    for (size_t row = 0; row <= json_array_size(rows); row++)
        for (size_t column = 0; column + 1 < columns; column++)
            widths[column] =
                QM_MAX(widths[column], strlen(cell(form, rows, row, column, space)) + 2);
    putchar('\n');
    for (size_t row = 0; row <= json_array_size(rows); row++) {
        for (size_t column = 0; column < columns; column++)
            printf("%-*s", (int)widths[column], cell(form, rows, row, column, space));
        putchar('\n');
    }
}

void print_json(json_t *value, size_t flags)
{
    struct writer text = {0};
    json_write(value, flags, &text);
    puts(writer_text(&text));
    writer_free(&text);
}
