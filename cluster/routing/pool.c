#include "cluster/routing/pool.h"

#include "base/text.h"
#include "cluster/directory/talk.h"
#include "cluster/routing/backlog.h"
#include "cluster/routing/way.h"

#include <stdlib.h>

struct host {
    char member[NAME_BYTES];
    const struct listing *receiver;
    bool is_self;
};

/* Handles keep its address, so it stays until the daemon stops. */
struct pool_of_hosts {
    struct cluster *cluster;
    char name[NAME_BYTES];
    struct object *stand_in; /* NULL for a queue manager's. */
    uint64_t generation;
    ARRAY(struct host) hosts;
    ARRAY(struct contender) contenders; /* One for each host. */
    bool has_doubtful;                  /* Hosts that no channel has yet been tried to. */
};

static size_t place_of(const struct pool_of_hosts *pool, const char *member)
{
    size_t place = 0;
    while (place < pool->hosts.count && !text_equal(pool->hosts.items[place].member, member))
        place++;
    return place;
}

static struct backlog backlog_at(const struct pool_of_hosts *pool, const struct host *host)
{
    const struct way *way = way_find(pool->cluster, host->receiver->name);
    if (host->is_self)
        return backlog_of(&pool->cluster->backlogs, pool->name);
    return way == NULL || way->talk == NULL ? (struct backlog){0}
                                            : backlog_of(&way->talk->backlogs, pool->name);
}

/* The channel's rank and priority come before the queue's. `queue` is NULL for a member as such. */
static void add_host(struct pool_of_hosts *pool, const struct member *member,
                     const struct listing *queue)
{
    static const struct object plain = {.kind = KIND_QLOCAL};
    struct host host = {.receiver = receiver_to_use(member),
                        .is_self = member == member->directory->self};
    bool may_repeat = pool->cluster->directories.count > 1;
    if (host.receiver == NULL || member_card(member) == NULL ||
        (may_repeat && place_of(pool, member->name) < pool->hosts.count))
        return;
    const struct object *channel = host.receiver->object;
    const struct object *terms = queue == NULL ? &plain : queue->object;
    struct backlog backlog = backlog_at(pool, &host);
    enum fitness fitness = host.is_self ? FITNESS_READY : receiver_fitness(host.receiver);
    pool->has_doubtful |= fitness == FITNESS_UNHEARD || fitness == FITNESS_DOWN;
    if (backlog.is_full)
        fitness = QM_MIN(fitness, FITNESS_FULL);
    if (member_card(member)->suspension != SUSPENSION_NONE)
        fitness = QM_MIN(fitness, FITNESS_SUSPENDED);
    if (pool->stand_in != NULL && (host.is_self || pool->hosts.count == 0)) {
        listing_copy_attributes(queue, pool->stand_in);
        object_set_number(pool->stand_in, ATTR_PUT, MQQA_PUT_ALLOWED);
        object_set_text(pool->stand_in, ATTR_RNAME, pool->name);
        object_set_text(pool->stand_in, ATTR_CLUSTER, member->directory->name);
    }
    TEXT_COPY(host.member, member->name);
    *ARRAY_ADD(&pool->hosts) = host;
    *ARRAY_ADD(&pool->contenders) =
        (struct contender){.takes_puts = object_number(terms, ATTR_PUT) == MQQA_PUT_ALLOWED,
                           .rank = (unsigned)(object_number(channel, ATTR_CLWLRANK) * 10 +
                                              object_number(terms, ATTR_CLWLRANK)),
                           .priority = (unsigned)(object_number(channel, ATTR_CLWLPRTY) * 10 +
                                                  object_number(terms, ATTR_CLWLPRTY)),
                           .fitness = fitness,
                           .weight = (unsigned)object_number(channel, ATTR_CLWLWGHT),
                           .backlog = backlog.level};
}

static bool stands_for_qmgr(const struct object *queue)
{
    return queue->kind == KIND_QREMOTE && object_text(queue, ATTR_RNAME)[0] == '\0';
}

static void add_advertisers(struct pool_of_hosts *pool, const struct directory *directory)
{
    struct map_cursor cursor = {0};
    for (const struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;) {
        const struct listing *queue = member_listing(member, LISTING_QUEUE, pool->name);
        if (queue != NULL && stands_for_qmgr(queue->object) == (pool->stand_in == NULL) &&
            (member != directory->self || queue->object->kind == KIND_QLOCAL))
            add_host(pool, member, queue);
    }
}

/* An alias counts only for a name that no member has, or it could draw off that member's replies.
 */
static void gather(struct pool_of_hosts *pool)
{
    const struct list *directories = &pool->cluster->directories;
    bool names_member = false;
    LIST_EACH (directory, directories, struct directory, node) {
        const struct member *member = member_find(directory, pool->name);
        if (pool->stand_in != NULL || member == NULL || member == directory->self)
            continue;
        names_member |= member_card(member) != NULL;
        add_host(pool, member, NULL);
    }
    LIST_EACH (directory, directories, struct directory, node)
        if (!names_member)
            add_advertisers(pool, directory);
}

/* Hosts that are as they were keep their credit, so that news does not upset the turns. */
static void refresh(struct pool_of_hosts *pool)
{
    if (pool->generation == pool->cluster->generation)
        return;
    struct pool_of_hosts old = *pool;
    *pool = (struct pool_of_hosts){
        .cluster = old.cluster, .stand_in = old.stand_in, .generation = old.cluster->generation};
    TEXT_COPY(pool->name, old.name);
    gather(pool);
    for (size_t i = 0; pool->hosts.count == old.hosts.count && i < old.hosts.count; i++)
        if (text_equal(pool->hosts.items[i].member, old.hosts.items[i].member))
            pool->contenders.items[i].credit = old.contenders.items[i].credit;
    free(old.hosts.items);
    free(old.contenders.items);
}

static void hosts_free(struct pool_of_hosts *pool)
{
    object_free(pool->stand_in);
    free(pool->hosts.items);
    free(pool->contenders.items);
    free(pool);
}

static struct pool_of_hosts *find(struct cluster *cluster, struct map *pools, const char *name)
{
    if (cluster->directories.count == 0 || !queue_name_is_valid(name))
        return NULL;
    struct pool_of_hosts *pool = map_get(pools, span_of_text(name));
    if (pool != NULL) {
        refresh(pool);
        return pool->hosts.count == 0 ? NULL : pool;
    }
    pool = NEW(struct pool_of_hosts);
    pool->cluster = cluster;
    pool->stand_in = pools == &cluster->queue_pools ? object_new(KIND_QREMOTE, name) : NULL;
    TEXT_COPY(pool->name, name);
    refresh(pool);
    if (pool->hosts.count == 0) {
        hosts_free(pool);
        return NULL;
    }
    map_add(pools, span_of_text(name), pool);
    return pool;
}

struct pool_of_hosts *pool_find_queue(struct router *router, const char *name,
                                      struct object **stand_in)
{
    struct cluster *cluster = QM_OWNER(router, struct cluster, router);
    struct pool_of_hosts *pool = find(cluster, &cluster->queue_pools, name);
    *stand_in = pool == NULL ? NULL : pool->stand_in;
    return pool;
}

struct pool_of_hosts *pool_find_qmgr(struct router *router, const char *name)
{
    struct cluster *cluster = QM_OWNER(router, struct cluster, router);
    return find(cluster, &cluster->qmgr_pools, name);
}

enum fitness pool_best_fitness(const struct pool_of_hosts *pool)
{
    return best_fitness(pool->contenders.items, pool->contenders.count);
}

static MQLONG refuse_all(struct client *client, const struct pool_of_hosts *pool)
{
    if (pool->hosts.count == 0)
        return client_refuse(client, MQRC_NO_DESTINATIONS_AVAILABLE,
                             "no member of a cluster has %s any more", pool->name);
    return client_refuse(client, MQRC_CLUSTER_PUT_INHIBITED, "every host of %s has PUT(DISABLED)",
                         pool->name);
}

static MQLONG check(struct client *client, const struct path *path)
{
    const struct pool_of_hosts *pool = path->hosts;
    const char *member = path->route.qmgr;
    if (member[0] == '\0') {
        for (size_t i = 0; i < pool->hosts.count; i++)
            if (pool->contenders.items[i].takes_puts)
                return MQRC_NONE;
        return refuse_all(client, pool);
    }
    size_t place = pool->stand_in == NULL ? 0 : place_of(pool, member);
    if (place == pool->hosts.count)
        return client_refuse(client, MQRC_NO_DESTINATIONS_AVAILABLE,
                             "the handle is bound to %s at %s, which has left the cluster",
                             path->route.queue, member);
    if (pool->stand_in != NULL && !pool->contenders.items[place].takes_puts)
        return client_refuse(client, MQRC_PUT_INHIBITED, "%s at %s has PUT(DISABLED)", pool->name,
                             member);
    return MQRC_NONE;
}

/* A host that is passed over on hearsay would otherwise never get to show that it is there. */
static void try_the_doubtful(struct pool_of_hosts *pool)
{
    struct fault fault;
    pool->has_doubtful = false;
    for (size_t i = 0; i < pool->hosts.count; i++) {
        const struct host *host = &pool->hosts.items[i];
        enum fitness fitness = pool->contenders.items[i].fitness;
        if (!host->is_self && (fitness == FITNESS_UNHEARD || fitness == FITNESS_DOWN))
            way_open(host->receiver, &fault);
    }
}

/* Whether the host whose turn it is has yet to show that it is there. If so, it is called. */
static bool awaits_answer(struct pool_of_hosts *pool)
{
    size_t count = pool->hosts.count;
    struct fault fault;
    if (count < 2)
        return false;
    struct contender *spare = memory_copy(pool->contenders.items, count * sizeof *spare);
    size_t place = choose_host(spare, count, true);
    free(spare);
    const struct host *host = &pool->hosts.items[place];
    if (place == count || host->is_self || receiver_is_tried(host->receiver))
        return false;
    if (pool->has_doubtful)
        try_the_doubtful(pool);
    return way_open(host->receiver, &fault) != NULL;
}

static MQLONG steer_to(struct client *client, struct path *path, size_t place, bool is_loose)
{
    struct pool_of_hosts *pool = path->hosts;
    const struct host *host = &pool->hosts.items[place];
    struct fault fault;
    struct object *queue = host->is_self ? catalog_find(client->qmgr, FAMILY_QUEUE, pool->name)
                                         : way_open(host->receiver, &fault);
    if (queue == NULL || queue->queue == NULL)
        return client_refuse(client, MQRC_CLUSTER_RESOLUTION_ERROR, "%s",
                             host->is_self ? "the local queue has just been deleted" : fault.text);
    path->objects[path->count - 1] = queue;
    path->is_remote = !host->is_self;
    path->is_loose = is_loose && pool->stand_in != NULL;
    if (pool->stand_in != NULL)
        TEXT_COPY(path->route.qmgr, host->member);
    if (pool->has_doubtful)
        try_the_doubtful(pool);
    return MQRC_NONE;
}

MQLONG pool_steer(struct client *client, struct path *path, enum steering steering)
{
    struct pool_of_hosts *pool = path->hosts;
    refresh(pool);
    if (steering == STEER_CHECK)
        return check(client, path);
    if (steering == STEER_SURE && awaits_answer(pool))
        return MQRC_CALL_IN_PROGRESS;
    size_t place = choose_host(pool->contenders.items, pool->hosts.count, steering != STEER_LOOSE);
    return place == pool->hosts.count ? refuse_all(client, pool)
                                      : steer_to(client, path, place, steering == STEER_LOOSE);
}

MQLONG pool_rejoin_group(struct client *client, struct path *path, const MQBYTE24 group)
{
    struct pool_of_hosts *pool = path->hosts;
    const char *member = affinity_find(&pool->cluster->affinities, pool->name, group);
    refresh(pool);
    size_t place = member == NULL ? pool->hosts.count : place_of(pool, member);
    if (place == pool->hosts.count)
        return pool_steer(client, path, STEER_BOUND);
    MQLONG reason = steer_to(client, path, place, false);
    return reason == MQRC_NONE ? check(client, path) : reason;
}

void pool_note_group(struct router *router, const struct path *path, const MQBYTE24 group)
{
    affinity_note(&QM_OWNER(router, struct cluster, router)->affinities, &path->route, group);
}

void pools_free(struct cluster *cluster)
{
    struct map *maps[] = {&cluster->queue_pools, &cluster->qmgr_pools};
    affinities_free(&cluster->affinities);
    for (size_t i = 0; i < QM_COUNT(maps); i++) {
        struct map_cursor cursor = {0};
        for (struct pool_of_hosts *pool; (pool = map_next(maps[i], &cursor)) != NULL;)
            hosts_free(pool);
        map_free(maps[i]);
    }
}
