/* tree - an index from wildcard patterns to opaque values.
 * Promise: a match gives each entry once. It looks only at patterns that agree with the topic so
 *          far, and at each level of those at most once for each level of the topic.
 * A wildcard is one only where it fills a whole level of a pattern. In a topic it is plain text. */
#ifndef QMGR_TOPIC_TREE_H
#define QMGR_TOPIC_TREE_H

#include "base/bytes.h"

struct topic_syntax {
    char separator;           /* With none, each character of UTF-8 is a level. */
    char one_level;           /* The wildcard for exactly one. */
    char any_levels;          /* The wildcard for none or more. */
    char escape;              /* With no separator: makes a wildcard, or itself, plain text. */
    bool empty_has_no_levels; /* Otherwise "" is one empty level. */
};

/* An array, as for ARRAY_ADD(). The caller frees `items`. */
struct topic_matches {
    void **items;
    size_t count, capacity;
};

struct topic_tree;
struct topic_entry;

struct topic_tree *topic_tree_new(struct topic_syntax syntax);
void topic_tree_free(struct topic_tree *tree); /* With its entries, but not their values. */

/* A pattern may have many entries. */
struct topic_entry *topic_tree_add(struct topic_tree *tree, struct span pattern, void *value);
void topic_tree_remove(struct topic_entry *entry);

/* Appends the value of each entry that matches; those of one pattern, oldest first. */
void topic_tree_match(struct topic_tree *tree, struct span topic, struct topic_matches *matches);

bool topic_tree_has_match(struct topic_tree *tree, struct span topic);

/* How many bytes of the pattern come before its first wildcard; all of them if it has none. */
size_t topic_plain_length(struct topic_syntax syntax, struct span pattern);

#endif
