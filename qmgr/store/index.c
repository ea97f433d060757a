/* The store's index: small records that change together. */
#include "base/map.h"
#include "base/memory.h"
#include "qmgr/store/contents.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Its record sorts before all others. */
static const uint8_t tally_key[] = {INDEX_KEY_VOLUME};

struct selection {
    bool of_volumes;
    store_visitor *visit;
    void *context;
};

struct audit {
    struct store *store;
    struct writer last_key;
    bool has_tally;
    uint64_t stated_tally;
};

static uint64_t checksum(struct span key, struct span value)
{
    return XXH3_64bits_withSeed(value.bytes, value.length, XXH3_64bits(key.bytes, key.length));
}

static qm_status walk(struct store *store, store_visitor *visit, void *context, struct fault *fault)
{
    DBC *cursor = NULL;
    DBT key = {.flags = DB_DBT_REALLOC};
    DBT value = {.flags = DB_DBT_REALLOC};
    qm_status status = QM_OK;
    int result = store->index->cursor(store->index, NULL, &cursor, 0);
    while (status == QM_OK && result == 0) {
        result = cursor->get(cursor, &key, &value, DB_NEXT);
        if (result == 0)
            status =
                visit(context, span_of(key.data, key.size), span_of(value.data, value.size), fault);
    }
    if (cursor != NULL)
        cursor->close(cursor);
    free(key.data);
    free(value.data);
    if (status == QM_OK && result != DB_NOTFOUND)
        status = database_check(store, result, "read " INDEX_FILE, fault);
    return status;
}

static qm_status visit_if_selected(void *context, struct span key, struct span value,
                                   struct fault *fault)
{
    const struct selection *selection = context;
    bool is_volume = key.length > 0 && key.bytes[0] == INDEX_KEY_VOLUME;
    if (is_volume != selection->of_volumes || span_equal(key, MAP_KEY(tally_key)))
        return QM_OK;
    return selection->visit(selection->context, key, value, fault);
}

qm_status index_each(struct store *store, bool of_volumes, store_visitor *visit, void *context,
                     struct fault *fault)
{
    return walk(store, visit_if_selected, &(struct selection){of_volumes, visit, context}, fault);
}

static qm_status refuse_index(const struct store *store, struct fault *fault)
{
    return fault_set(fault, QM_DAMAGED,
                     "%s/" INDEX_FILE " is damaged: a page is blank or out of date" INDEX_ADVICE,
                     store->folder);
}

/* Stale links between pages could lead round in a circle, which the order of the keys betrays. */
static qm_status audit_record(void *context, struct span key, struct span value,
                              struct fault *fault)
{
    struct audit *audit = context;
    struct writer *last = &audit->last_key;
    int order = last->length == 0 || key.length == 0
                    ? 0
                    : memcmp(key.bytes, last->bytes, QM_MIN(key.length, last->length));
    if (order < 0 || (order == 0 && key.length <= last->length))
        return refuse_index(audit->store, fault);
    last->length = 0;
    write_bytes(last, key.bytes, key.length);
    struct reader in = reader_of(value);
    bool is_tally = span_equal(key, MAP_KEY(tally_key));
    audit->has_tally |= is_tally;
    if (is_tally)
        audit->stated_tally = read_u64(&in);
    else
        audit->store->tally += checksum(key, value);
    return QM_OK;
}

qm_status index_check(struct store *store, struct fault *fault)
{
    struct audit audit = {.store = store};
    qm_status status = walk(store, audit_record, &audit, fault);
    if (status == QM_OK && (!audit.has_tally || audit.stated_tally != store->tally))
        status = refuse_index(store, fault);
    writer_free(&audit.last_key);
    return status;
}

qm_status store_each(struct store *store, store_visitor *visit, void *context, struct fault *fault)
{
    return index_each(store, false, visit, context, fault);
}

qm_status store_peek(const char *folder, store_visitor *visit, void *context, struct fault *fault)
{
    struct store store = {.folder = memory_text(folder)};
    char *path = memory_format("%s/index.db", folder);
    int result = db_create(&store.index, NULL, 0);
    if (result == 0) {
        store.index->set_errfile(store.index, NULL);
        result = store.index->open(store.index, NULL, path, NULL, DB_BTREE, DB_RDONLY, 0);
    }
    qm_status status = database_check(&store, result, "open index.db", fault);
    if (status == QM_OK)
        status = store_each(&store, visit, context, fault);
    if (store.index != NULL)
        store.index->close(store.index, 0);
    free(path);
    free(store.folder);
    return status;
}

void store_change_set(struct writer *changes, struct span key, struct span value)
{
    write_span(changes, key);
    write_u8(changes, true);
    write_span(changes, value);
}

void store_change_erase(struct writer *changes, struct span key)
{
    write_span(changes, key);
    write_u8(changes, false);
}

static int apply_change(struct store *store, DB_TXN *transaction, struct reader *changes)
{
    DB *index = store->index;
    struct span name = read_span(changes);
    DBT key = database_thing(name), old = {.flags = DB_DBT_MALLOC};
    int result = index->get(index, transaction, &key, &old, 0);
    if (result == 0)
        store->tally -= checksum(name, span_of(old.data, old.size));
    free(old.data);
    if (result != 0 && result != DB_NOTFOUND)
        return result;
    if (!read_u8(changes))
        return result == 0 ? index->del(index, transaction, &key, 0) : 0;
    struct span bytes = read_span(changes);
    DBT value = database_thing(bytes);
    store->tally += checksum(name, bytes);
    return index->put(index, transaction, &key, &value, 0);
}

static int save_tally(struct store *store, DB_TXN *transaction)
{
    uint8_t bytes[sizeof store->tally];
    store_u64(bytes, store->tally);
    DBT key = database_thing(MAP_KEY(tally_key)), value = database_thing(MAP_KEY(bytes));
    return store->index->put(store->index, transaction, &key, &value, 0);
}

/* Only the writer touches the index, so this needs no lock. */
static int transact(struct store *store, struct span own_changes, struct span changes)
{
    struct span lists[] = {own_changes, changes};
    DB_TXN *transaction = NULL;
    int result = store->environment->txn_begin(store->environment, NULL, &transaction, 0);
    for (size_t i = 0; i < QM_COUNT(lists); i++)
        for (struct reader in = reader_of(lists[i]); result == 0 && in.left > 0;)
            result = apply_change(store, transaction, &in);
    if (result == 0)
        result = save_tally(store, transaction);
    if (result == 0)
        return transaction->commit(transaction, 0);
    if (transaction != NULL)
        transaction->abort(transaction);
    return result;
}

static qm_status sync_index(struct store *store, struct fault *fault)
{
    DB_ENV *environment = store->environment;
    qm_status status = database_check(
        store, environment->txn_checkpoint(environment, 0, 0, DB_FORCE), "sync " INDEX_FILE, fault);
    return status == QM_OK ? disk_sync_folder(store->folder, fault) : status;
}

qm_status store_commit(struct store *store, struct span changes, struct fault *fault)
{
    struct writer own_changes = {0};
    qm_status status = contents_prepare(store, &own_changes, fault);
    if (status == QM_OK)
        status = database_check(store, transact(store, writer_span(&own_changes), changes),
                                "write index.db", fault);
    writer_free(&own_changes);
    if (status == QM_OK)
        status = sync_index(store, fault);
    return status == QM_OK ? contents_conclude(store, fault) : status;
}
