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

void *map_get(const struct map *map, struct span key);
void map_add(struct map *map, struct span key, void *value); /* The key must be new. */
void *map_remove(struct map *map, struct span key);
void *map_next(const struct map *map, struct map_cursor *cursor);
void map_free(struct map *map);

#define MAP_KEY(variable) span_of(&(variable), sizeof(variable))

#endif
