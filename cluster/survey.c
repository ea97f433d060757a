#include "cluster/survey.h"

#include "base/text.h"
#include "cluster/directory/registry.h"
#include "cluster/routing/backlog.h"
#include "cluster/routing/way.h"

#include <stdlib.h>
#include <string.h>

static struct member_view *add_view(struct survey *survey, const struct directory *directory,
                                    const char *name, const char *state)
{
    struct member_view *view = ARRAY_ADD(&survey->members);
    *view = (struct member_view){.cluster = directory->name,
                                 .name = name,
                                 .id = "",
                                 .state = state,
                                 .problem = "",
                                 .status = way_status(directory->cluster, NULL)};
    return view;
}

static void describe_way(struct member_view *view, const struct cluster *cluster,
                         const struct way *way)
{
    view->sender = way == NULL ? NULL : catalog_find(cluster->qmgr, FAMILY_CHANNEL, way->channel);
    if (view->sender == NULL)
        return;
    const struct object *queue =
        catalog_find(cluster->qmgr, FAMILY_QUEUE, channel_queue_name(view->sender).text);
    const struct enrolment *enrolment =
        way->talk == NULL ? NULL : talk_enrolment(way->talk, view->cluster);
    view->status = way_status(cluster, view->sender);
    if (view->status.state != CHANNEL_RUNNING)
        view->problem = view->status.last_error;
    if (enrolment != NULL && enrolment->refusal != NULL)
        view->problem = enrolment->refusal;
    if (queue == NULL || queue->queue == NULL)
        return;
    view->waiting = queue->queue->available;
    view->in_doubt = queue->queue->uncommitted - (queue->queue->depth - queue->queue->available);
}

static const struct map *reports_of(const struct member *member)
{
    static const struct map none;
    const struct cluster *cluster = member->directory->cluster;
    if (member == member->directory->self)
        return &cluster->backlogs;
    LIST_EACH (talk, &cluster->talks, struct talk, node)
        if (text_equal(talk->partner, member->name) && talk->backlogs.count > 0)
            return &talk->backlogs;
    return &none;
}

static int by_queue(const void *first, const void *second)
{
    return strcmp(((const struct queue_view *)first)->definition->name,
                  ((const struct queue_view *)second)->definition->name);
}

static struct queue_view view_of(const struct listing *queue, const struct map *reports)
{
    struct backlog backlog = backlog_of(reports, queue->name);
    return (struct queue_view){queue->object, backlog.level, backlog.is_full};
}

struct queue_view survey_queue(const struct member_view *member, const char *name)
{
    const struct listing *queue = member_listing(member->host, LISTING_QUEUE, name);
    return queue == NULL ? (struct queue_view){0} : view_of(queue, reports_of(member->host));
}

static void keep_first(struct queue_views *views, size_t most)
{
    if (views->first.count > 1)
        qsort(views->first.items, views->first.count, sizeof(struct queue_view), by_queue);
    views->first.count = QM_MIN(views->first.count, most);
}

/* Once it has twice as many as it needs, it keeps the first half, and lets no later name in. */
struct queue_views survey_queues(const struct member_view *member, name_filter *passes,
                                 const void *context, size_t most)
{
    struct queue_views views = {0};
    if (member->host == NULL)
        return views;
    const struct map *queues = &member->host->listings[LISTING_QUEUE];
    const struct map *reports = reports_of(member->host);
    const char *last = most == 0 ? "" : NULL;
    struct map_cursor cursor = {0};
    if (passes == NULL && most == 0)
        return (struct queue_views){.total = queues->count};
    for (const struct listing *queue; (queue = map_next(queues, &cursor)) != NULL;) {
        if (passes != NULL && !passes(context, queue->name))
            continue;
        views.total++;
        if (last != NULL && strcmp(queue->name, last) > 0)
            continue;
        *ARRAY_ADD(&views.first) = view_of(queue, reports);
        if (views.first.count / 2 == most) {
            keep_first(&views, most);
            last = views.first.items[most - 1].definition->name;
        }
    }
    keep_first(&views, most);
    return views;
}

static void describe_holdings(struct member_view *view, const struct member *member)
{
    struct map_cursor topics = {0};
    view->host = member;
    for (const struct listing *listing;
         (listing = map_next(&member->listings[LISTING_TOPIC], &topics)) != NULL;)
        *ARRAY_ADD(&view->topics) = listing->object;
    view->subscriptions = member->listings[LISTING_SUBSCRIPTION].count;
}

static void add_member(struct survey *survey, const struct member *member)
{
    static const char *const states[] = {[FITNESS_DOWN] = "DOWN",
                                         [FITNESS_SUSPENDED] = "SUSPENDED",
                                         [FITNESS_FULL] = "FULL",
                                         [FITNESS_UNHEARD] = "UNKNOWN",
                                         [FITNESS_READY] = "UP"};
    const struct directory *directory = member->directory;
    const struct card *card = member_card(member);
    struct map_cursor cursor = {0};
    size_t count = 0;
    if (member_is_removed(member))
        add_view(survey, directory, member->name, "REMOVED");
    for (const struct listing *receiver;
         card != NULL &&
         (receiver = map_next(&member->listings[LISTING_RECEIVER], &cursor)) != NULL;) {
        enum fitness fitness =
            member == directory->self ? FITNESS_READY : receiver_fitness(receiver);
        if (card->suspension != SUSPENSION_NONE)
            fitness = QM_MIN(fitness, FITNESS_SUSPENDED);
        struct member_view *view = add_view(survey, directory, member->name, states[fitness]);
        view->id = card->id;
        view->is_self = member == directory->self;
        view->is_name_server = card->is_name_server;
        view->is_suspended = card->suspension != SUSPENSION_NONE;
        view->channel = receiver->object;
        if (!view->is_self && receiver_is_taken(receiver))
            view->problem = "another channel here has that name, so the member cannot be reached";
        else if (!view->is_self)
            describe_way(view, directory->cluster, way_find(directory->cluster, receiver->name));
        if (count++ == 0)
            describe_holdings(view, member);
    }
}

/* The view of a member that has been removed, or else a new one. */
static struct member_view *view_of_departed(struct survey *survey,
                                            const struct directory *directory, const char *name,
                                            size_t first_view)
{
    for (size_t i = first_view; i < survey->members.count; i++) {
        struct member_view *view = &survey->members.items[i];
        if (view->channel == NULL && view->sender == NULL && text_equal(view->name, name))
            return view;
    }
    return add_view(survey, directory, name, "LEFT");
}

/* The senders that lead to no CLUSRCVR that is listed. */
static void add_other_ways(struct survey *survey, const struct directory *directory,
                           size_t first_view)
{
    const struct cluster *cluster = directory->cluster;
    struct map_cursor cursor = {0};
    for (const struct way *way; (way = map_next(&cluster->ways, &cursor)) != NULL;) {
        const struct object *channel = catalog_find(cluster->qmgr, FAMILY_CHANNEL, way->channel);
        bool is_left_out =
            channel != NULL && name_list_has(clusters_of(cluster->qmgr, channel), directory->name);
        for (size_t i = first_view; is_left_out && i < survey->members.count; i++)
            is_left_out = survey->members.items[i].sender != channel;
        if (!is_left_out)
            continue;
        bool is_automatic = object_is_automatic(channel);
        struct member_view *view =
            is_automatic ? view_of_departed(survey, directory, way->member, first_view)
                         : add_view(survey, directory, "", "UNKNOWN");
        view->channel = is_automatic ? NULL : channel;
        view->is_name_server = !is_automatic;
        describe_way(view, cluster, way);
    }
}

static int by_member(const void *first, const void *second)
{
    const struct member_view *one = first, *other = second;
    int order = strcmp(one->cluster, other->cluster);
    return order != 0 ? order : strcmp(one->name, other->name);
}

bool cluster_is_in_any(const struct cluster *cluster)
{
    return cluster->directories.count > 0;
}

struct survey cluster_survey(struct cluster *cluster)
{
    struct survey survey = {.notes_sent = cluster->sent.notes,
                            .notes_received = cluster->received.notes,
                            .bytes_sent = cluster->sent.bytes,
                            .bytes_received = cluster->received.bytes};
    cluster_catch_up(cluster);
    LIST_EACH (directory, &cluster->directories, struct directory, node) {
        struct cluster_view view = {.name = directory->name,
                                    .is_served = directory->is_served,
                                    .is_in_touch = registry_is_in_touch(directory)};
        size_t first_view = survey.members.count;
        struct map_cursor cursor = {0};
        for (const struct member *member;
             (member = map_next(&directory->members, &cursor)) != NULL;) {
            add_member(&survey, member);
            view.bytes += member->bytes;
            for (enum listing_kind kind = 0; kind < LISTING_KIND_COUNT; kind++)
                view.listings += member->listings[kind].count;
        }
        add_other_ways(&survey, directory, first_view);
        *ARRAY_ADD(&survey.clusters) = view;
    }
    if (survey.members.count > 1)
        qsort(survey.members.items, survey.members.count, sizeof(struct member_view), by_member);
    return survey;
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->members.count; i++)
        free((void *)survey->members.items[i].topics.items);
    free(survey->members.items);
    free(survey->clusters.items);
}
