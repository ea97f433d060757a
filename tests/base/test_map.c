#include "base/map.h"
#include "tests/support/test.h"

enum { COUNT = 1000 };
static int values[COUNT];

static struct map numbered(void)
{
    struct map map = {0};
    for (int key = 0; key < COUNT; key++)
        map_add(&map, MAP_KEY(key), &values[key]);
    return map;
}

TEST(an_empty_map_has_nothing)
{
    struct map map = {0};
    ck_assert_ptr_null(map_get(&map, span_of_text("a")));
    ck_assert_ptr_null(map_remove(&map, span_of_text("a")));
    ck_assert_ptr_null(map_next(&map, &(struct map_cursor){0}));
}

TEST(keys_differ_by_length_and_may_be_empty)
{
    struct map map = {0};
    for (size_t length = 0; length < 3; length++)
        map_add(&map, span_of("\0\0", length), &values[length]);
    for (size_t length = 0; length < 3; length++)
        ck_assert_ptr_eq(map_get(&map, span_of("\0\0", length)), &values[length]);
    map_free(&map);
}

TEST(entries_outlast_growth_and_the_removal_of_others)
{
    struct map map = numbered();
    for (int key = 0; key < COUNT; key += 2)
        ck_assert_ptr_eq(map_remove(&map, MAP_KEY(key)), &values[key]);
    ck_assert_uint_eq(map.count, COUNT / 2);
    for (int key = 0; key < COUNT; key++)
        ck_assert_ptr_eq(map_get(&map, MAP_KEY(key)), key % 2 == 0 ? NULL : &values[key]);
    map_free(&map);
}

TEST(a_walk_that_removes_as_it_goes_visits_each_entry_once)
{
    struct map map = numbered();
    struct map_cursor cursor = {0};
    for (int *value; (value = map_next(&map, &cursor)) != NULL; ++*value)
        ck_assert_ptr_eq(map_remove(&map, cursor.key), value);
    for (int key = 0; key < COUNT; key++)
        ck_assert_int_eq(values[key], 1);
    map_free(&map);
}

static void count_visit(void *context, void *value)
{
    (void)context;
    ++*(int *)value;
}

TEST(a_walk_visits_each_lasting_key_once_though_the_map_grows)
{
    static int newcomers;
    struct map map = numbered();
    struct map_walk walk = {0};
    for (int key = COUNT; map_walk_on(&map, &walk, 7, count_visit, NULL);)
        for (int added = 0; added < 50; added++, key++)
            map_add(&map, MAP_KEY(key), &newcomers);
    ck_assert_uint_gt(map.bucket_count, 4 * walk.stripe_count);
    for (int key = 0; key < COUNT; key++)
        ck_assert_int_eq(values[key], 1);
    map_free(&map);
}
