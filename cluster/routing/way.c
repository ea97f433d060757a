#include "cluster/routing/way.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "mta/initiator.h"
#include "mta/sending/sender.h"
#include "mta/transport/bundle.h"

#include <stdlib.h>

/* Long enough for the answer to a sender's first probe, and short of three seconds. */
enum { PATIENCE_MS = PROBE_INTERVAL_MS + 400 };

struct way *way_find(const struct cluster *cluster, const char *channel)
{
    return map_get(&cluster->ways, span_of_text(channel));
}

static struct object *channel_named(const struct cluster *cluster, const char *name)
{
    return catalog_find(cluster->qmgr, FAMILY_CHANNEL, name);
}

static struct way *adopt(struct cluster *cluster, const struct object *channel)
{
    struct way *way = way_find(cluster, channel->name);
    if (way == NULL) {
        way = NEW(struct way);
        way->cluster = cluster;
        way->fitness = FITNESS_UNHEARD;
        TEXT_COPY(way->channel, channel->name);
        map_add(&cluster->ways, span_of_text(way->channel), way);
    }
    if (object_is_automatic(channel))
        TEXT_COPY(way->member, object_text(channel, ATTR_CLUSQMGR));
    return way;
}

void ways_adopt(struct cluster *cluster)
{
    struct map_cursor cursor = {0};
    for (const struct object *channel;
         (channel = catalog_next(cluster->qmgr, FAMILY_CHANNEL, &cursor)) != NULL;)
        if (channel->kind == KIND_CLUSSDR && !object_is_template(channel))
            adopt(cluster, channel);
}

static void way_free(struct way *way)
{
    mover_stop(&way->mover);
    map_remove(&way->cluster->ways, span_of_text(way->channel));
    way->cluster->generation++;
    free(way);
}

void ways_free(struct cluster *cluster)
{
    struct map_cursor cursor = {0};
    for (struct way *way; (way = map_next(&cluster->ways, &cursor)) != NULL;)
        way_free(way);
    map_free(&cluster->ways);
}

/* Until a name server has answered, only the directories of the channel's clusters say who it is.
 */
static bool leads_to(const struct way *way, const struct object *channel, const char *member)
{
    const char *clusters = clusters_of(way->cluster->qmgr, channel);
    if (way->member[0] != '\0')
        return text_equal(way->member, member);
    for (char name[PRINCIPAL_BYTES]; name_list_next(&clusters, name);) {
        const struct directory *directory = directory_find(way->cluster, name);
        if (directory != NULL &&
            member_listing(member_find(directory, member), LISTING_RECEIVER, way->channel) != NULL)
            return true;
    }
    return false;
}

bool receiver_is_taken(const struct listing *receiver)
{
    const struct cluster *cluster = receiver->member->directory->cluster;
    const struct object *channel = channel_named(cluster, receiver->name);
    const struct way *way = way_find(cluster, receiver->name);
    if (channel == NULL)
        return false;
    return channel->kind != KIND_CLUSSDR ||
           (way != NULL && !leads_to(way, channel, receiver->member->name));
}

/* What the channel shows counts for more than what a name server has said. */
enum fitness receiver_fitness(const struct listing *receiver)
{
    static const enum fitness by_attendance[] = {[ATTENDANCE_UNKNOWN] = FITNESS_UNHEARD,
                                                 [ATTENDANCE_PRESENT] = FITNESS_READY,
                                                 [ATTENDANCE_ABSENT] = FITNESS_DOWN};
    const struct way *way = way_find(receiver->member->directory->cluster, receiver->name);
    if (receiver_is_taken(receiver))
        return FITNESS_DOWN;
    return way == NULL || way->fitness == FITNESS_UNHEARD
               ? by_attendance[receiver->member->attendance]
               : way->fitness;
}

bool receiver_is_tried(const struct listing *receiver)
{
    const struct way *way = way_find(receiver->member->directory->cluster, receiver->name);
    return way != NULL && way->fitness != FITNESS_UNHEARD;
}

const struct listing *receiver_to_use(const struct member *member)
{
    const struct listing *best = NULL;
    MQLONG best_merit = -1;
    struct map_cursor cursor = {0};
    for (const struct listing *receiver;
         (receiver = map_next(&member->listings[LISTING_RECEIVER], &cursor)) != NULL;) {
        MQLONG merit = (receiver_fitness(receiver) != FITNESS_DOWN) * 10 +
                       object_number(receiver->object, ATTR_NETPRTY);
        best = merit > best_merit ? receiver : best;
        best_merit = QM_MAX(merit, best_merit);
    }
    return best;
}

static struct object *define_after(const struct listing *receiver)
{
    const struct directory *directory = receiver->member->directory;
    struct object *draft = object_new(KIND_CLUSSDR, receiver->name);
    listing_copy_attributes(receiver, draft);
    object_set_text(draft, ATTR_CLUSTER, directory->name);
    object_set_text(draft, ATTR_CLUSQMGR, receiver->member->name);
    return catalog_save(directory->cluster->qmgr, draft);
}

struct object *way_open(const struct listing *receiver, struct fault *fault)
{
    struct cluster *cluster = receiver->member->directory->cluster;
    if (receiver_is_taken(receiver)) {
        fault_set(fault, QM_IN_USE, "channel %s of member %s has the name of another channel of %s",
                  receiver->name, receiver->member->name, cluster->qmgr->name);
        return NULL;
    }
    const struct object *channel = channel_named(cluster, receiver->name);
    if (channel == NULL)
        channel = define_after(receiver);
    struct way *way = adopt(cluster, channel);
    struct object *queue = channel_supply_queue(cluster->qmgr, channel);
    if (way->state == CHANNEL_INACTIVE) {
        way->is_called_for = true;
        cluster_plan(cluster, CHORE_ROUTES);
    }
    if (queue->queue != NULL)
        return queue;
    fault_set(fault, QM_INVALID, "%s is not a local queue", queue->name);
    return NULL;
}

struct channel_status way_status(const struct cluster *cluster, const struct object *channel)
{
    if (channel == NULL)
        return (struct channel_status){.partner = "", .address = "", .last_error = ""};
    return initiator_status(cluster->mta, channel);
}

/* In any cluster, though first in the channel's own. */
static const struct listing *receiver_of(const struct way *way, const struct object *channel)
{
    const struct listing *found = NULL;
    LIST_EACH (directory, &way->cluster->directories, struct directory, node) {
        const struct listing *listing =
            member_listing(member_find(directory, way->member), LISTING_RECEIVER, way->channel);
        if (listing != NULL &&
            (found == NULL || text_equal(directory->name, object_text(channel, ATTR_CLUSTER))))
            found = listing;
    }
    return found;
}

static void follow(struct way *way, const struct object *channel, const struct listing *receiver)
{
    struct object *draft = object_copy(channel);
    bool has_changed =
        listing_copy_attributes(receiver, draft) ||
        !text_equal(object_text(channel, ATTR_CLUSTER), receiver->member->directory->name);
    object_free(draft);
    if (has_changed)
        channel_renew(way->cluster->mta, define_after(receiver),
                      "the member's CLUSRCVR was altered");
}

static void start(struct way *way, const struct object *channel)
{
    struct fault fault;
    if (channel_wish(way->cluster->mta, way->channel) != WISH_STOPPED &&
        sender_start(way->cluster->mta, channel, &fault) == QM_INVALID)
        log_error(way->channel, "cannot start: %s", fault.text);
}

/* A member that has just come back need not wait for the next retry. */
static void update(struct way *way, const struct object *channel)
{
    const struct listing *receiver = receiver_of(way, channel);
    if (receiver == NULL || !object_is_automatic(channel))
        return;
    enum attendance attendance = receiver->member->attendance;
    follow(way, channel, receiver);
    if (attendance == ATTENDANCE_PRESENT && way->attendance != attendance &&
        way->fitness == FITNESS_DOWN)
        start(way, channel);
    way->attendance = attendance;
}

static struct object *channel_of(const struct way *way)
{
    struct object *channel = channel_named(way->cluster, way->channel);
    return channel != NULL && channel->kind == KIND_CLUSSDR ? channel : NULL;
}

void ways_update(struct cluster *cluster)
{
    struct map_cursor cursor = {0};
    for (struct way *way; (way = map_next(&cluster->ways, &cursor)) != NULL;)
        if (channel_of(way) != NULL)
            update(way, channel_of(way));
}

static enum fitness judge(struct way *way, const struct channel_status *status)
{
    int64_t now_ms = clock_steady_ms();
    bool is_at_ease = status->state == CHANNEL_RUNNING && status->batches_in_doubt == 0;
    if (status->state != way->state || status->batches != way->batches)
        way->since_ms = now_ms;
    if (is_at_ease)
        way->since_ms = now_ms;
    way->state = status->state;
    way->batches = status->batches;
    bool is_overdue = now_ms - way->since_ms > PATIENCE_MS;
    if (status->bundle != NULL && is_overdue &&
        bundle_report(status->bundle).first.silent_ms > PATIENCE_MS)
        return FITNESS_DOWN;
    if (status->state == CHANNEL_RUNNING)
        return FITNESS_READY;
    if (status->state == CHANNEL_PAUSED)
        return FITNESS_FULL;
    bool may_yet_connect =
        status->state == CHANNEL_INACTIVE || (status->state == CHANNEL_BINDING && !is_overdue);
    return may_yet_connect ? FITNESS_UNHEARD : FITNESS_DOWN;
}

static void dismantle(struct way *way, struct object *channel)
{
    struct cluster *cluster = way->cluster;
    struct object *queue =
        catalog_find(cluster->qmgr, FAMILY_QUEUE, channel_queue_name(channel).text);
    struct fault fault;
    sender_stop(cluster->mta, way->channel, true);
    if (channel_retire(cluster->mta, channel, &fault) != QM_OK)
        return;
    catalog_delete(cluster->qmgr, channel);
    if (queue != NULL && queue->open_handles == 0)
        catalog_delete(cluster->qmgr, queue);
    way_free(way);
}

/* The transmission queue to the same member, if that has replaced its CLUSRCVR with another. None
 * may overtake what is in doubt. */
static struct queue *successor_of(const struct way *way, const struct object *channel,
                                  const struct channel_status *status)
{
    const struct directory *directory =
        directory_find(way->cluster, object_text(channel, ATTR_CLUSTER));
    const struct member *member = directory == NULL ? NULL : member_find(directory, way->member);
    const struct listing *receiver = member == NULL ? NULL : receiver_to_use(member);
    struct fault fault;
    if (receiver == NULL || status->batches_in_doubt > 0)
        return NULL;
    const struct object *queue = way_open(receiver, &fault);
    return queue == NULL ? NULL : queue->queue;
}

static void tend(struct way *way, struct object *channel)
{
    struct cluster *cluster = way->cluster;
    struct object *queue = channel_supply_queue(cluster->qmgr, channel);
    bool is_automatic = object_is_automatic(channel);
    bool is_orphan = is_automatic && receiver_of(way, channel) == NULL;
    bool is_used = channel_queue_is_used(cluster->qmgr, channel);
    if (is_orphan && !is_used) {
        dismantle(way, channel);
        return;
    }
    bool is_needed =
        way->is_called_for || is_used || (!is_automatic && object_is_in_cluster(channel));
    if (way_status(cluster, channel).state == CHANNEL_INACTIVE &&
        (way->is_called_for ||
         (is_needed && channel_wish(cluster->mta, way->channel) == WISH_NONE)))
        start(way, channel);
    way->is_called_for = false;
    struct channel_status status = way_status(cluster, channel);
    enum fitness fitness = judge(way, &status);
    cluster->generation += fitness != way->fitness;
    way->fitness = fitness;
    bool is_stuck = is_orphan || fitness == FITNESS_DOWN ||
                    (fitness == FITNESS_FULL && clock_steady_ms() - way->since_ms > PATIENCE_MS);
    if (is_stuck && queue->queue != NULL)
        mover_run(&way->mover, cluster, queue->queue,
                  is_orphan ? successor_of(way, channel, &status) : NULL);
    else
        mover_stop(&way->mover);
}

void ways_tend(struct cluster *cluster)
{
    ARRAY(struct way *) ways = {0};
    struct map_cursor cursor = {0};
    for (struct way *way; (way = map_next(&cluster->ways, &cursor)) != NULL;)
        *ARRAY_ADD(&ways) = way;
    for (size_t i = 0; i < ways.count; i++) {
        if (channel_of(ways.items[i]) == NULL)
            way_free(ways.items[i]);
        else
            tend(ways.items[i], channel_of(ways.items[i]));
    }
    free((void *)ways.items);
}
