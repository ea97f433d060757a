/* The index of wildcard patterns. */
#include "qmgr/topic/tree.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static const struct topic_syntax slashes = {.separator = '/', .one_level = '+', .any_levels = '#'};
static const struct topic_syntax dots = {'.', '*', '#', .empty_has_no_levels = true};
static const struct topic_syntax characters = {.one_level = '?', .any_levels = '*', .escape = '%'};

static size_t count_matches(struct topic_tree *tree, const char *topic)
{
    struct topic_matches matches = {0};
    topic_tree_match(tree, span_of_text(topic), &matches);
    free(matches.items);
    return matches.count;
}

static const struct {
    const struct topic_syntax *syntax;
    const char *pattern, *topic;
    size_t count;
} cases[] = {
    {&slashes, "a/b", "a/b", 1},
    {&slashes, "a/b", "a/B", 0},
    {&slashes, "a/+", "a/", 1},
    {&slashes, "a/+", "a", 0},
    {&slashes, "a/#", "a", 1},
    {&slashes, "#/c", "a/b/c", 1},
    {&slashes, "a/#/c", "a/c", 1},
    {&slashes, "#/#/#", "a/b/c", 1},
    {&slashes, "#/a/#", "a/a/a", 1},
    {&slashes, "a#", "ab", 0},
    {&slashes, "a+/b", "a+/b", 1},
    {&slashes, "a/b", "a/#", 0},
    {&slashes, "+", "", 1},
    {&slashes, "+/a", "/a", 1},
    {&dots, "*", "", 0},
    {&dots, "#", "", 1},
    {&dots, "", "", 1},
    {&dots, "a.*.c", "a..c", 1},
    {&dots, "a.+", "a.b", 0},
    {&characters, "a*", "a/b/c", 1},
    {&characters, "a?c", "aéc", 1},
    {&characters, "a?c", "ac", 0},
    {&characters, "a%*", "a*", 1},
    {&characters, "a%*", "ab", 0},
    {&characters, "5%%*", "5% o", 1},
    {&characters, "%a%", "%a%", 1},
};

TEST(patterns_match_what_their_syntax_says)
{
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct topic_tree *tree = topic_tree_new(*cases[i].syntax);
        topic_tree_add(tree, span_of_text(cases[i].pattern), tree);
        ck_assert_msg(count_matches(tree, cases[i].topic) == cases[i].count, "%s against %s",
                      cases[i].pattern, cases[i].topic);
        topic_tree_free(tree);
    }
}

TEST(the_plain_part_ends_at_the_first_wildcard)
{
    ck_assert_uint_eq(topic_plain_length(slashes, span_of_text("a/b#/+/#")), 5);
    ck_assert_uint_eq(topic_plain_length(slashes, span_of_text("a/b")), 3);
    ck_assert_uint_eq(topic_plain_length(characters, span_of_text("a%*b?")), 4);
}

/* Levels of one character each, so the next is two bytes on. */
static bool matches_by_trial(const char *pattern, const char *topic)
{
    if (*pattern == '\0')
        return *topic == '\0';
    const char *more_pattern = pattern + 1 + (pattern[1] != '\0');
    const char *more_topic = *topic == '\0' ? NULL : topic + 1 + (topic[1] != '\0');
    if (*pattern == '#')
        return matches_by_trial(more_pattern, topic) ||
               (more_topic != NULL && matches_by_trial(pattern, more_topic));
    return more_topic != NULL && (*pattern == '+' || *pattern == *topic) &&
           matches_by_trial(more_pattern, more_topic);
}

static void invent(char text[16], const char *alphabet, unsigned *seed)
{
    size_t length = 2 * (size_t)(rand_r(seed) % 6) + 1;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(i % 2 == 1 ? '/' : alphabet[(size_t)rand_r(seed) % strlen(alphabet)]);
    text[length] = '\0';
}

TEST(it_agrees_with_trying_every_pattern_as_entries_come_and_go)
{
    enum { SLOTS = 60 };
    struct {
        char pattern[16];
        struct topic_entry *entry;
        int hits;
    } slots[SLOTS] = {0};
    struct topic_tree *tree = topic_tree_new(slashes);
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        int slot = rand_r(&seed) % SLOTS;
        topic_tree_remove(slots[slot].entry);
        invent(slots[slot].pattern, "ab+#", &seed);
        slots[slot].entry =
            topic_tree_add(tree, span_of_text(slots[slot].pattern), &slots[slot].hits);
        char topic[16];
        invent(topic, "ab", &seed);
        struct topic_matches matches = {0};
        topic_tree_match(tree, span_of_text(topic), &matches);
        for (size_t i = 0; i < matches.count; i++)
            ++*(int *)matches.items[i];
        free(matches.items);
        for (int i = 0; i < SLOTS; slots[i++].hits = 0)
            if (slots[i].hits != matches_by_trial(slots[i].pattern, topic))
                ck_abort_msg("%s against %s", slots[i].pattern, topic);
    }
    topic_tree_free(tree);
}

/* Trying each way in turn would not end. */
TEST(many_wildcards_do_not_multiply_the_work)
{
    const char *pattern = "b", *topic = "a";
    for (int i = 0; i < 100; i++) {
        pattern = format("#/a/%s", pattern);
        topic = format("a/a/a/%s", topic);
    }
    struct topic_tree *tree = topic_tree_new(slashes);
    topic_tree_add(tree, span_of_text(pattern), tree);
    ck_assert_uint_eq(count_matches(tree, topic), 0);
    ck_assert_uint_eq(count_matches(tree, format("%s/b", topic)), 1);
    topic_tree_free(tree);
}
