/* table - prints a JSON array of objects in columns. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include <jansson.h>

enum { MAX_COLUMNS = 7 };

struct table_form {
    const char *key;
    struct {
        const char *title, *key;
    } columns[MAX_COLUMNS];
};

void table_print(const struct table_form *form, const json_t *rows);

#endif
