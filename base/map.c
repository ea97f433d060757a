#include "base/map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct map_entry {
    struct map_entry *next;
    void *value;
    uint64_t hash;
    size_t key_length;
    uint8_t key[];
};

static struct map_entry **bucket_of(const struct map *map, uint64_t hash)
{
    return &map->buckets[hash & (map->bucket_count - 1)];
}

static struct map_entry **find(const struct map *map, struct span key)
{
    if (map->count == 0)
        return NULL;
    uint64_t hash = XXH3_64bits(key.bytes, key.length);
    for (struct map_entry **at = bucket_of(map, hash); *at != NULL; at = &(*at)->next)
        if ((*at)->hash == hash && span_equal(key, span_of((*at)->key, (*at)->key_length)))
            return at;
    return NULL;
}

static void link_entry(struct map *map, struct map_entry *entry)
{
    struct map_entry **bucket = bucket_of(map, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
}

static void enlarge(struct map *map)
{
    struct map old = *map;
    map->bucket_count = QM_MAX(8, old.bucket_count * 2);
    map->buckets = memory_zeroed(map->bucket_count * sizeof(struct map_entry *));
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct map_entry *entry = old.buckets[i], *next; entry != NULL; entry = next) {
            next = entry->next;
            link_entry(map, entry);
        }
    }
    free(old.buckets);
}

void *map_get(const struct map *map, struct span key)
{
    struct map_entry **at = find(map, key);
    return at == NULL ? NULL : (*at)->value;
}

void map_add(struct map *map, struct span key, void *value)
{
    if (map->count >= map->bucket_count)
        enlarge(map);
    struct map_entry *entry = memory_zeroed(sizeof *entry + key.length);
    entry->value = value;
    entry->hash = XXH3_64bits(key.bytes, key.length);
    entry->key_length = key.length;
    if (key.length > 0)
        memcpy(entry->key, key.bytes, key.length);
    link_entry(map, entry);
    map->count++;
}

void *map_remove(struct map *map, struct span key)
{
    struct map_entry **at = find(map, key);
    if (at == NULL)
        return NULL;
    struct map_entry *entry = *at;
    void *value = entry->value;
    *at = entry->next;
    map->count--;
    free(entry);
    return value;
}

void *map_next(const struct map *map, struct map_cursor *cursor)
{
    while (cursor->next == NULL && cursor->bucket < map->bucket_count)
        cursor->next = map->buckets[cursor->bucket++];
    struct map_entry *entry = cursor->next;
    if (entry == NULL)
        return NULL;
    cursor->next = entry->next;
    cursor->key = span_of(entry->key, entry->key_length);
    return entry->value;
}

/* A table grows only by doubling, so a key stays in the stripe of the bucket that it began in. */
bool map_walk_on(const struct map *map, struct map_walk *walk, size_t count,
                 void (*visit)(void *context, void *value), void *context)
{
    if (walk->stripe_count == 0)
        walk->stripe_count = map->bucket_count;
    size_t end = QM_MIN(walk->stripe + count, walk->stripe_count);
    for (; walk->stripe < end; walk->stripe++)
        for (size_t i = walk->stripe; i < map->bucket_count; i += walk->stripe_count)
            for (const struct map_entry *at = map->buckets[i]; at != NULL; at = at->next)
                visit(context, at->value);
    return walk->stripe < walk->stripe_count;
}

void map_free(struct map *map)
{
    for (size_t i = 0; i < map->bucket_count; i++) {
        for (struct map_entry *entry = map->buckets[i], *next; entry != NULL; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
    free(map->buckets);
    *map = (struct map){0};
}
