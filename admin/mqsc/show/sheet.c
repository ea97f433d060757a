#include "admin/mqsc/show/sheet.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMN_WIDTH = 40 };

void sheet_add(struct sheet *sheet, const char *name, bool is_heading, const char *text)
{
    struct sheet_item item = {name, memory_text(text), is_heading ? sheet->items.count : SIZE_MAX};
    text_make_printable(item.text); /* Programs choose topic strings and subscriptions' names. */
    *ARRAY_ADD(&sheet->items) = item;
}

static int in_order(const void *first, const void *second)
{
    const struct sheet_item *one = first, *other = second;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    return strcmp(one->name, other->name);
}

static bool is_narrow(const struct sheet_item *item)
{
    return strlen(item->text) < COLUMN_WIDTH;
}

void sheet_finish(struct sheet *sheet, struct writer *out)
{
    struct sheet_item *items = sheet->items.items;
    size_t count = sheet->items.count;
    if (count > 1)
        qsort(items, count, sizeof *items, in_order);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && is_narrow(&items[i]) && is_narrow(&items[i + 1])) {
            write_format(out, "   %-*s%s\n", COLUMN_WIDTH, items[i].text, items[i + 1].text);
            i++;
        } else {
            write_format(out, "   %s\n", items[i].text);
        }
    }
    sheet_free(sheet);
}

void sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->items.count; i++)
        free(sheet->items.items[i].text);
    free(sheet->items.items);
    *sheet = (struct sheet){0};
}
