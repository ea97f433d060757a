/* list - a doubly linked list whose nodes live inside their owners. Zeroed means empty. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/status.h"

#include <stdbool.h>

struct list_node {
    struct list_node *next, *previous;
    struct list *list; /* NULL while in none. */
};

struct list {
    struct list_node *first, *last;
    size_t count;
};

static inline void list_insert_before(struct list *list, struct list_node *next,
                                      struct list_node *node)
{
    struct list_node *previous = next == NULL ? list->last : next->previous;
    *node = (struct list_node){.next = next, .previous = previous, .list = list};
    *(previous == NULL ? &list->first : &previous->next) = node;
    *(next == NULL ? &list->last : &next->previous) = node;
    list->count++;
}

static inline void list_append(struct list *list, struct list_node *node)
{
    list_insert_before(list, NULL, node);
}

/* Does nothing to a node that is in no list. */
static inline void list_remove(struct list_node *node)
{
    struct list *list = node->list;
    if (list == NULL)
        return;
    *(node->previous == NULL ? &list->first : &node->previous->next) = node->next;
    *(node->next == NULL ? &list->last : &node->next->previous) = node->previous;
    list->count--;
    *node = (struct list_node){0};
}

static inline void *list_owner(const struct list_node *node, size_t offset)
{
    return node == NULL ? NULL : (char *)node - offset;
}

/* Removes the first node and returns its owner, or NULL. */
static inline void *list_pop(struct list *list, size_t offset)
{
    struct list_node *node = list->first;
    if (node == NULL)
        return NULL;
    list->first = node->next;
    *(node->next == NULL ? &list->last : &node->next->previous) = NULL;
    list->count--;
    *node = (struct list_node){0};
    return list_owner(node, offset);
}

#define LIST_OWNER(node, type, member) ((type *)list_owner(node, offsetof(type, member)))
#define LIST_HEAD_OF(list, type, member) LIST_OWNER((list)->first, type, member)
#define LIST_POP(list, type, member) ((type *)list_pop(list, offsetof(type, member)))

/* The body may remove or free `item`, but no other. */
#define LIST_EACH(item, list, type, member)                                                 \
    for (type *item = LIST_HEAD_OF(list, type, member), *item##_next = NULL;                \
         item != NULL && (item##_next = LIST_OWNER(item->member.next, type, member), true); \
         item = item##_next)

#endif
