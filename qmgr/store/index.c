/* The store's index: small records that change together. */
#include "base/memory.h"
#include "qmgr/store/contents.h"

#include <stdlib.h>

qm_status index_each(struct store *store, bool of_volumes, store_visitor *visit, void *context,
                     struct fault *fault)
{
    DBC *cursor = NULL;
    DBT key = {.flags = DB_DBT_REALLOC};
    DBT value = {.flags = DB_DBT_REALLOC};
    qm_status status = QM_OK;
    int result = store->index->cursor(store->index, NULL, &cursor, 0);
    while (status == QM_OK && result == 0) {
        result = cursor->get(cursor, &key, &value, DB_NEXT);
        bool is_volume = result == 0 && key.size > 0 && *(uint8_t *)key.data == INDEX_KEY_VOLUME;
        if (result == 0 && of_volumes && !is_volume)
            result = DB_NOTFOUND; /* They sort first. */
        if (result == 0 && is_volume == of_volumes)
            status =
                visit(context, span_of(key.data, key.size), span_of(value.data, value.size), fault);
    }
    if (cursor != NULL)
        cursor->close(cursor);
    free(key.data);
    free(value.data);
    if (status == QM_OK && result != DB_NOTFOUND)
        status = database_check(store, result, "read index.db", fault);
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

static int apply_change(DB *index, DB_TXN *transaction, struct reader *changes)
{
    DBT key = database_thing(read_span(changes));
    if (read_u8(changes)) {
        DBT value = database_thing(read_span(changes));
        return index->put(index, transaction, &key, &value, 0);
    }
    int result = index->del(index, transaction, &key, 0);
    return result == DB_NOTFOUND ? 0 : result;
}

/* Only the writer touches the index, so this needs no lock. */
static int transact(struct store *store, struct span own_changes, struct span changes)
{
    struct span lists[] = {own_changes, changes};
    DB_TXN *transaction = NULL;
    int result = store->environment->txn_begin(store->environment, NULL, &transaction, 0);
    for (size_t i = 0; i < QM_COUNT(lists); i++)
        for (struct reader in = reader_of(lists[i]); result == 0 && in.left > 0;)
            result = apply_change(store->index, transaction, &in);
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
        store, environment->txn_checkpoint(environment, 0, 0, DB_FORCE), "sync the store", fault);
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
