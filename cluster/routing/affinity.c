#include "cluster/routing/affinity.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 16384 };

struct group_key {
    MQBYTE24 id;
    char queue[NAME_BYTES];
};

struct affinity {
    struct list_node node;
    struct group_key key;
    char member[NAME_BYTES];
};

static struct group_key key_of(const char *queue, const MQBYTE24 group)
{
    struct group_key key = {0};
    memcpy(key.id, group, sizeof key.id);
    TEXT_COPY(key.queue, queue);
    return key;
}

static void forget_oldest(struct affinities *affinities)
{
    struct affinity *oldest = LIST_POP(&affinities->by_age, struct affinity, node);
    free(map_remove(&affinities->by_group, MAP_KEY(oldest->key)));
}

void affinity_note(struct affinities *affinities, const struct route *route, const MQBYTE24 group)
{
    struct group_key key = key_of(route->queue, group);
    struct affinity *affinity = map_get(&affinities->by_group, MAP_KEY(key));
    if (affinity == NULL) {
        affinity = NEW(struct affinity);
        affinity->key = key;
        map_add(&affinities->by_group, MAP_KEY(key), affinity);
    }
    TEXT_COPY(affinity->member, route->qmgr);
    list_remove(&affinity->node);
    list_append(&affinities->by_age, &affinity->node);
    if (affinities->by_age.count > MOST_GROUPS)
        forget_oldest(affinities);
}

const char *affinity_find(const struct affinities *affinities, const char *queue,
                          const MQBYTE24 group)
{
    struct group_key key = key_of(queue, group);
    const struct affinity *affinity = map_get(&affinities->by_group, MAP_KEY(key));
    return affinity == NULL ? NULL : affinity->member;
}

void affinities_free(struct affinities *affinities)
{
    while (affinities->by_age.count > 0)
        forget_oldest(affinities);
    map_free(&affinities->by_group);
}
