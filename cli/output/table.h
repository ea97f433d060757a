/* table - prints JSON: as it is, or an array of objects in columns. */
#ifndef CLI_OUTPUT_TABLE_H
#define CLI_OUTPUT_TABLE_H

#include "base/json.h"

enum { MAX_COLUMNS = 7 };

struct table_form {
    const char *key;
    struct {
        const char *title, *key;
    } columns[MAX_COLUMNS];
};

void table_print(const struct table_form *form, const json_t *rows);

/* Ends the line, and releases the value. */
void print_json(json_t *value, size_t flags);

#endif
