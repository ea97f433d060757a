/* The store's own checks of its index. */
#include "qmgr/store/database.h"
#include "tests/support/shell.h"

TEST(an_index_that_has_lost_its_checksum_record_is_refused)
{
    const char *folder = format("%s/store", test_dir());
    struct store *store = NULL;
    struct fault fault;
    ck_assert_int_eq(store_open(folder, true, &store, &fault), QM_OK);
    ck_assert_int_eq(store_commit(store, (struct span){0}, &fault), QM_OK);
    store_close(store);

    ck_assert_int_eq(store_open(folder, false, &store, &fault), QM_OK);
    DBT key = database_thing(span_of(&(uint8_t){INDEX_KEY_VOLUME}, 1));
    ck_assert_int_eq(store->index->del(store->index, NULL, &key, 0), 0);
    ck_assert_int_eq(store->environment->txn_checkpoint(store->environment, 0, 0, DB_FORCE), 0);
    store_close(store);

    ck_assert_int_eq(store_open(folder, false, &store, &fault), QM_DAMAGED);
    ASSERT_CONTAINS(fault.text, "index.db is damaged");
}

TEST(a_damaged_label_is_reported_and_costs_no_content)
{
    const char *folder = format("%s/store", test_dir());
    struct store *store = NULL;
    struct fault fault;
    struct rope content = {0};
    write_text(&content.own, "content");
    ck_assert_int_eq(store_open(folder, true, &store, &fault), QM_OK);
    ck_assert_int_eq(store_write_content(store, STORE_DURABLE, 1, &content,
                                         span_of_text(format("%20000s", "LABEL")), &fault),
                     QM_OK);
    ck_assert_int_eq(store_commit(store, (struct span){0}, &fault), QM_OK);
    ck_assert_int_eq(store_check_labels(store, &fault), QM_OK);

    output_of("LC_ALL=C sed -i s/LABEL/LIBEL/ %s/contents-*.db", folder);
    struct blob *bytes = NULL;
    ck_assert_int_ne(store_check_labels(store, &fault), QM_OK);
    ASSERT_CONTAINS(fault.text, "contents-1.db");
    ck_assert_int_eq(store_read_content(store, STORE_DURABLE, 1, &bytes, &fault), QM_OK);
    blob_release(bytes);
    rope_free(&content);
    store_close(store);
}
