#include "qmgr/state/table.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

struct value {
    size_t length;
    uint8_t bytes[];
};

struct table {
    char name[TABLE_NAME_BYTES];
    struct map values;
    struct map changed_keys; /* Since the last checkpoint was cut. */
    table_visitor *watcher;
    void *context;
};

struct tables {
    struct map by_name;
};

struct tables *tables_new(void)
{
    return NEW(struct tables);
}

void tables_free(struct tables *tables)
{
    struct map_cursor cursor = {0};
    for (struct table *table; (table = map_next(&tables->by_name, &cursor)) != NULL; free(table)) {
        struct map_cursor inner = {0};
        for (struct value *value; (value = map_next(&table->values, &inner)) != NULL;)
            free(value);
        map_free(&table->values);
        map_free(&table->changed_keys);
    }
    map_free(&tables->by_name);
    free(tables);
}

static struct table *table_named(const struct qmgr *qmgr, const char *name)
{
    struct table *table = map_get(&qmgr->tables->by_name, span_of_text(name));
    if (table == NULL) {
        table = NEW(struct table);
        TEXT_COPY(table->name, name);
        map_add(&qmgr->tables->by_name, span_of_text(name), table);
    }
    return table;
}

bool table_get(const struct qmgr *qmgr, const char *table, struct span key, struct span *value)
{
    const struct value *found = map_get(&table_named(qmgr, table)->values, key);
    *value = found == NULL ? span_of(NULL, 0) : span_of(found->bytes, found->length);
    return found != NULL;
}

void table_each(const struct qmgr *qmgr, const char *table, table_visitor *visit, void *context)
{
    const struct map *values = &table_named(qmgr, table)->values;
    struct map_cursor cursor = {0};
    for (const struct value *value; (value = map_next(values, &cursor)) != NULL;) {
        struct span bytes = span_of(value->bytes, value->length);
        visit(context, table, cursor.key, &bytes);
    }
}

void table_watch(struct qmgr *qmgr, const char *table, table_visitor *changed, void *context)
{
    struct table *watched = table_named(qmgr, table);
    watched->watcher = changed;
    watched->context = context;
}

void table_apply(struct qmgr *qmgr, const char *name, struct span key, const struct span *value)
{
    struct table *table = table_named(qmgr, name);
    free(map_remove(&table->values, key));
    if (value != NULL) {
        struct value *kept = memory_zeroed(sizeof *kept + value->length);
        kept->length = value->length;
        if (value->length > 0)
            memcpy(kept->bytes, value->bytes, value->length);
        map_add(&table->values, key, kept);
    }
    if (map_get(&table->changed_keys, key) == NULL)
        map_add(&table->changed_keys, key, table);
    if (table->watcher != NULL)
        table->watcher(table->context, name, key, value);
}

void tables_take_changes(struct qmgr *qmgr, table_visitor *visit, void *context)
{
    struct map_cursor cursor = {0};
    for (struct table *table; (table = map_next(&qmgr->tables->by_name, &cursor)) != NULL;) {
        struct map_cursor changed = {0};
        while (visit != NULL && map_next(&table->changed_keys, &changed) != NULL) {
            struct span value;
            bool exists = table_get(qmgr, table->name, changed.key, &value);
            visit(context, table->name, changed.key, exists ? &value : NULL);
        }
        map_free(&table->changed_keys);
    }
}
