/* map - a hash table from bytes to pointers. Zeroed means empty. It copies keys, not values. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/bytes.h"

struct map {
    struct map_entry **buckets;
    size_t bucket_count;
    size_t count;
};

/* Zeroed means before the first. The entry just visited may be removed; none may be added. */
struct map_cursor {
    size_t bucket;
    struct map_entry *next;
    struct span key;
};

/* Zeroed means at the start. Unlike a cursor, it lets the map change between steps. */
struct map_walk {
    size_t stripe, stripe_count;
};

void *map_get(const struct map *map, struct span key);
void map_add(struct map *map, struct span key, void *value); /* The key must be new. */
void *map_remove(struct map *map, struct span key);
void *map_next(const struct map *map, struct map_cursor *cursor);
void map_free(struct map *map);

/* Visits some `count` more values, and returns whether the walk is to go on. A key that is there
 * from its start to its end is visited exactly once. */
bool map_walk_on(const struct map *map, struct map_walk *walk, size_t count,
                 void (*visit)(void *context, void *value), void *context);

#define MAP_KEY(variable) span_of(&(variable), sizeof(variable))

#endif
