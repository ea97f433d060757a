/* sheet - lays out what a DISPLAY shows about one thing: two columns, as scripts expect to cut
 * them. The headings come first, and the other items in alphabetical order. */
#ifndef ADMIN_MQSC_SHOW_SHEET_H
#define ADMIN_MQSC_SHOW_SHEET_H

#include "base/bytes.h"
#include "base/memory.h"

struct sheet_item {
    const char *name;
    char *text;
    size_t rank; /* A heading's position, or SIZE_MAX. */
};

/* Zeroed means empty. */
struct sheet {
    ARRAY(struct sheet_item) items;
};

void sheet_add(struct sheet *sheet, const char *name, bool is_heading, const char *text);

/* Writes the sheet, and frees it. */
void sheet_finish(struct sheet *sheet, struct writer *out);

void sheet_free(struct sheet *sheet);

#endif
