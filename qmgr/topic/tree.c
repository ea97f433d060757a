#include "qmgr/topic/tree.h"

#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum level_kind { LEVEL_ONE, LEVEL_ANY, LEVEL_PLAIN };

struct level {
    enum level_kind kind;
    struct span text;
};

/* One level of the patterns that agree up to here. */
struct node {
    struct node *parent;
    struct node *wild_children[LEVEL_PLAIN];
    struct map plain_children;
    struct list entries;
    struct list_node in_tree;
    uint64_t reached_in_step;
    enum level_kind kind;
    size_t text_length;
    uint8_t text[];
};

struct topic_entry {
    struct list_node in_node;
    struct node *node;
    void *value;
};

struct frontier {
    struct node **items;
    size_t count, capacity;
};

struct topic_tree {
    struct topic_syntax syntax;
    struct node *root;
    struct list nodes;
    uint64_t step;
    struct frontier reached, previous; /* Kept so that a match allocates nothing. */
};

struct splitter {
    struct topic_syntax syntax;
    struct span rest;
    bool is_pattern, is_done;
};

static struct splitter split(struct topic_syntax syntax, struct span text, bool is_pattern)
{
    bool is_done = text.length == 0 && (syntax.empty_has_no_levels || syntax.separator == '\0');
    return (struct splitter){syntax, text.length == 0 ? span_of("", 0) : text, is_pattern, is_done};
}

static struct span take(struct splitter *splitter, size_t length)
{
    struct span rest = splitter->rest;
    splitter->rest = span_of(rest.bytes + length, rest.length - length);
    return span_of(rest.bytes, length);
}

static struct span take_word(struct splitter *splitter)
{
    struct span rest = splitter->rest;
    const uint8_t *end = memchr(rest.bytes, splitter->syntax.separator, rest.length);
    struct span word = take(splitter, end == NULL ? rest.length : (size_t)(end - rest.bytes));
    splitter->is_done = end == NULL;
    take(splitter, end != NULL);
    return word;
}

static struct span take_character(struct splitter *splitter)
{
    size_t length = 1;
    while (length < splitter->rest.length && (splitter->rest.bytes[length] & 0xc0) == 0x80)
        length++;
    splitter->is_done = length == splitter->rest.length;
    return take(splitter, length);
}

static bool is_at_escape(const struct splitter *splitter)
{
    struct topic_syntax syntax = splitter->syntax;
    const char *next = (const char *)splitter->rest.bytes;
    return splitter->is_pattern && syntax.escape != '\0' && splitter->rest.length > 1 &&
           next[0] == syntax.escape &&
           (next[1] == syntax.escape || next[1] == syntax.one_level ||
            next[1] == syntax.any_levels);
}

static struct level next_level(struct splitter *splitter)
{
    struct topic_syntax syntax = splitter->syntax;
    bool is_escaped = is_at_escape(splitter);
    take(splitter, is_escaped);
    struct span text = syntax.separator == '\0' ? take_character(splitter) : take_word(splitter);
    bool may_be_wild = splitter->is_pattern && !is_escaped && text.length == 1;
    if (may_be_wild && (char)text.bytes[0] == syntax.one_level)
        return (struct level){LEVEL_ONE, text};
    if (may_be_wild && (char)text.bytes[0] == syntax.any_levels)
        return (struct level){LEVEL_ANY, text};
    return (struct level){LEVEL_PLAIN, text};
}

size_t topic_plain_length(struct topic_syntax syntax, struct span pattern)
{
    for (struct splitter splitter = split(syntax, pattern, true); !splitter.is_done;) {
        struct level level = next_level(&splitter);
        if (level.kind != LEVEL_PLAIN)
            return (size_t)(level.text.bytes - pattern.bytes);
    }
    return pattern.length;
}

static struct node *node_new(struct topic_tree *tree, struct node *parent, struct level level)
{
    struct node *node = memory_zeroed(sizeof *node + level.text.length);
    node->parent = parent;
    node->kind = level.kind;
    node->text_length = level.text.length;
    memcpy(node->text, level.text.bytes, level.text.length);
    list_append(&tree->nodes, &node->in_tree);
    return node;
}

static void node_free(struct node *node)
{
    LIST_EACH (entry, &node->entries, struct topic_entry, in_node)
        free(entry);
    list_remove(&node->in_tree);
    map_free(&node->plain_children);
    free(node);
}

struct topic_tree *topic_tree_new(struct topic_syntax syntax)
{
    struct topic_tree *tree = NEW(struct topic_tree);
    tree->syntax = syntax;
    tree->root = node_new(tree, NULL, (struct level){LEVEL_PLAIN, span_of("", 0)});
    return tree;
}

void topic_tree_free(struct topic_tree *tree)
{
    if (tree == NULL)
        return;
    LIST_EACH (node, &tree->nodes, struct node, in_tree)
        node_free(node);
    free(tree->reached.items);
    free(tree->previous.items);
    free(tree);
}

static struct node *descend(struct topic_tree *tree, struct node *parent, struct level level)
{
    if (level.kind == LEVEL_ANY && parent->kind == LEVEL_ANY)
        return parent;
    bool is_plain = level.kind == LEVEL_PLAIN;
    struct node *child =
        is_plain ? map_get(&parent->plain_children, level.text) : parent->wild_children[level.kind];
    if (child != NULL)
        return child;
    child = node_new(tree, parent, level);
    if (is_plain)
        map_add(&parent->plain_children, level.text, child);
    else
        parent->wild_children[level.kind] = child;
    return child;
}

struct topic_entry *topic_tree_add(struct topic_tree *tree, struct span pattern, void *value)
{
    struct topic_entry *entry = NEW(struct topic_entry);
    entry->value = value;
    entry->node = tree->root;
    for (struct splitter splitter = split(tree->syntax, pattern, true); !splitter.is_done;)
        entry->node = descend(tree, entry->node, next_level(&splitter));
    list_append(&entry->node->entries, &entry->in_node);
    return entry;
}

static bool is_bare(const struct node *node)
{
    return node->entries.count == 0 && node->plain_children.count == 0 &&
           node->wild_children[LEVEL_ONE] == NULL && node->wild_children[LEVEL_ANY] == NULL;
}

void topic_tree_remove(struct topic_entry *entry)
{
    if (entry == NULL)
        return;
    struct node *node = entry->node;
    list_remove(&entry->in_node);
    free(entry);
    for (struct node *parent; (parent = node->parent) != NULL && is_bare(node); node = parent) {
        if (node->kind == LEVEL_PLAIN)
            map_remove(&parent->plain_children, span_of(node->text, node->text_length));
        else
            parent->wild_children[node->kind] = NULL;
        node_free(node);
    }
}

/* The wildcard for any levels may stand for none, so it is reached along with its parent. */
static void reach(struct topic_tree *tree, struct node *node)
{
    while (node != NULL && node->reached_in_step != tree->step) {
        node->reached_in_step = tree->step;
        *ARRAY_ADD(&tree->reached) = node;
        node = node->wild_children[LEVEL_ANY];
    }
}

static void begin_step(struct topic_tree *tree)
{
    struct frontier spare = tree->previous;
    tree->previous = tree->reached;
    tree->reached = spare;
    tree->reached.count = 0;
    tree->step++;
}

/* All the ways of matching advance together, a level at a time, so none is ever tried twice. */
static void follow(struct topic_tree *tree, struct span topic)
{
    begin_step(tree);
    reach(tree, tree->root);
    struct splitter splitter = split(tree->syntax, topic, false);
    while (!splitter.is_done && tree->reached.count > 0) {
        struct span text = next_level(&splitter).text;
        begin_step(tree);
        for (size_t i = 0; i < tree->previous.count; i++) {
            struct node *node = tree->previous.items[i];
            reach(tree, node->kind == LEVEL_ANY ? node : NULL);
            reach(tree, node->wild_children[LEVEL_ONE]);
            reach(tree, map_get(&node->plain_children, text));
        }
    }
}

bool topic_tree_has_match(struct topic_tree *tree, struct span topic)
{
    follow(tree, topic);
    for (size_t i = 0; i < tree->reached.count; i++)
        if (tree->reached.items[i]->entries.count > 0)
            return true;
    return false;
}

void topic_tree_match(struct topic_tree *tree, struct span topic, struct topic_matches *matches)
{
    follow(tree, topic);
    for (size_t i = 0; i < tree->reached.count; i++)
        LIST_EACH (entry, &tree->reached.items[i]->entries, struct topic_entry, in_node)
            *ARRAY_ADD(matches) = entry->value;
}
