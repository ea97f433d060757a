#include "cluster/cluster.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "cluster/directory/advert.h"
#include "cluster/directory/mirror.h"
#include "cluster/directory/registry.h"
#include "cluster/routing/backlog.h"
#include "cluster/routing/broadcast.h"
#include "cluster/routing/pool.h"
#include "cluster/routing/way.h"
#include "mta/receiving/receiver.h"

#include <stdlib.h>

enum { TICK_MS = 200, REST_FACTOR = 5, LONGEST_REST_MS = 500 };

/* Chores */

static void on_rested(struct timer *timer)
{
    cluster_plan(QM_OWNER(timer, struct cluster, rest), 0);
}

/* A review looks at every object of a kind. Where there are many, changes that come one after
 * another share a review, so that most of the core is left to programs. */
static void on_turn_end(struct task *task)
{
    struct cluster *cluster = QM_OWNER(task, struct cluster, doing);
    if (cluster->rest.event != NULL)
        return;
    int64_t began_us = clock_steady_us();
    cluster_catch_up(cluster);
    int64_t rest_ms = (clock_steady_us() - began_us) * REST_FACTOR / 1000;
    if (rest_ms > 0)
        timer_set(&cluster->rest, cluster->qmgr->loop, QM_MIN(rest_ms, LONGEST_REST_MS), on_rested);
}

void cluster_plan(struct cluster *cluster, unsigned chores)
{
    cluster->chores |= chores;
    loop_defer(cluster->qmgr->loop, &cluster->doing, on_turn_end);
}

void cluster_note_listing(struct cluster *cluster, enum listing_kind kind)
{
    cluster->generation += kind != LISTING_SUBSCRIPTION;
    if (kind == LISTING_CARD || kind == LISTING_RECEIVER)
        cluster_plan(cluster, CHORE_ROUTES);
    else if (kind == LISTING_TOPIC)
        cluster_plan(cluster, CHORE_MIRRORS | CHORE_SUBSCRIPTIONS);
}

static void on_definition(struct router *router, const struct object *object)
{
    static const unsigned chores[FAMILY_COUNT] = {[FAMILY_QMGR] = EVERY_CHORE,
                                                  [FAMILY_CHANNEL] = EVERY_CHORE,
                                                  [FAMILY_NAMELIST] = EVERY_CHORE,
                                                  [FAMILY_QUEUE] = CHORE_QUEUES,
                                                  [FAMILY_TOPIC] = CHORE_TOPICS | CHORE_MIRRORS |
                                                                   CHORE_SUBSCRIPTIONS,
                                                  [FAMILY_SUBSCRIPTION] = CHORE_SUBSCRIPTIONS};
    struct cluster *cluster = QM_OWNER(router, struct cluster, router);
    enum family family = object_family(object);
    bool may_matter =
        cluster->directories.count > 0 || family == FAMILY_QMGR || family == FAMILY_NAMELIST;
    if (family == FAMILY_QUEUE)
        may_matter = object_is_in_cluster(object);
    else if (family == FAMILY_CHANNEL)
        may_matter = channel_is_of_cluster(object) && !object_is_automatic(object);
    if (may_matter && chores[family] != 0)
        cluster_plan(cluster, chores[family]);
}

static void add_clusters(struct cluster *cluster, const struct object *object, struct writer *all)
{
    const char *names = clusters_of(cluster->qmgr, object);
    for (char name[PRINCIPAL_BYTES]; name_list_next(&names, name);)
        name_list_add(all, directory_supply(cluster, name)->name);
}

/* A channel whose clusters are not those that it began with must begin anew. */
static void renew_outdated(struct cluster *cluster, bool has_new_role)
{
    struct object_list channels = catalog_list(cluster->qmgr, FAMILY_CHANNEL, "*");
    for (size_t i = 0; i < channels.count; i++) {
        const struct object *channel = channels.items[i];
        bool is_outdated = false;
        if (!channel_is_of_cluster(channel) || object_is_automatic(channel))
            continue;
        LIST_EACH (talk, &cluster->talks, struct talk, node)
            is_outdated |= text_equal(talk->channel, channel->name) &&
                           ((has_new_role && talk->role == TALK_CALLED) ||
                            !text_equal(talk->clusters, clusters_of(cluster->qmgr, channel)));
        if (is_outdated)
            channel_renew(cluster->mta, channel, "its clusters have changed");
    }
    free((void *)channels.items);
}

/* Trust is judged as an epoch begins. These end only once their batches have settled. */
static void renew_distrusted(struct cluster *cluster)
{
    LIST_EACH (talk, &cluster->talks, struct talk, node)
        if (talk->awaits_trust)
            receivers_expel(cluster->mta, talk->channel, talk->partner, "it is to be judged anew");
}

static void review_membership(struct cluster *cluster)
{
    struct qmgr *qmgr = cluster->qmgr;
    struct writer all = {0};
    struct map_cursor cursor = {0};
    bool has_new_role = false;
    add_clusters(cluster, catalog_qmgr(qmgr), &all);
    for (const struct object *channel;
         (channel = catalog_next(qmgr, FAMILY_CHANNEL, &cursor)) != NULL;)
        if (!object_is_automatic(channel))
            add_clusters(cluster, channel, &all);
    if (all.failed)
        qm_fatal("out of memory for a cluster's directory");
    LIST_EACH (directory, &cluster->directories, struct directory, node) {
        bool is_served = name_list_has(clusters_of(qmgr, catalog_qmgr(qmgr)), directory->name);
        has_new_role |= is_served != directory->is_served;
        directory->is_served = is_served;
        if (!name_list_has(writer_text(&all), directory->name))
            directory_discard(directory);
    }
    writer_free(&all);
    renew_outdated(cluster, has_new_role);
    renew_distrusted(cluster);
    ways_adopt(cluster);
}

static void review_adverts(struct cluster *cluster, unsigned kinds)
{
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        if (kinds != 0)
            advert_review(directory, kinds);
}

static bool take_chore(struct cluster *cluster, enum chore chore)
{
    bool is_due = cluster->chores & chore;
    cluster->chores &= ~(unsigned)chore;
    return is_due;
}

static void on_tick(struct timer *timer);

static void keep_ticking(struct cluster *cluster)
{
    if (cluster->tick.event == NULL && cluster->directories.count + cluster->ways.count > 0)
        timer_set(&cluster->tick, cluster->qmgr->loop, TICK_MS, on_tick);
}

void cluster_catch_up(struct cluster *cluster)
{
    unsigned kinds = 0;
    if (take_chore(cluster, CHORE_MEMBERSHIP)) {
        review_membership(cluster);
        kinds = LISTING_BIT(LISTING_CARD) | LISTING_BIT(LISTING_RECEIVER);
    }
    kinds |= take_chore(cluster, CHORE_QUEUES) ? LISTING_BIT(LISTING_QUEUE) : 0;
    kinds |= take_chore(cluster, CHORE_TOPICS) ? LISTING_BIT(LISTING_TOPIC) : 0;
    review_adverts(cluster, kinds);
    if (take_chore(cluster, CHORE_MIRRORS))
        cluster->has_stale_mirrors = !mirrors_review(cluster);
    if (take_chore(cluster, CHORE_SUBSCRIPTIONS))
        review_adverts(cluster, LISTING_BIT(LISTING_SUBSCRIPTION));
    if (take_chore(cluster, CHORE_ROUTES)) {
        ways_update(cluster);
        ways_tend(cluster);
    }
    if (take_chore(cluster, CHORE_REFUSED))
        registry_invite_refused(cluster);
    keep_ticking(cluster);
}

static void on_tick(struct timer *timer)
{
    struct cluster *cluster = QM_OWNER(timer, struct cluster, tick);
    backlogs_review(cluster);
    ways_tend(cluster);
    if (cluster->has_stale_mirrors)
        cluster_plan(cluster, CHORE_MIRRORS);
    keep_ticking(cluster);
}

/* Channels */

static struct talk *on_opened(struct liaison *liaison, struct bundle *bundle,
                              const struct object *channel)
{
    struct cluster *cluster = QM_OWNER(liaison, struct cluster, liaison);
    struct talk *talk = talk_new(cluster, bundle, channel);
    struct way *way = way_find(cluster, channel->name);
    if (talk->role == TALK_CALLED)
        return talk;
    if (way != NULL) {
        way->talk = talk;
        TEXT_COPY(way->member, talk->partner);
    }
    registry_greet(talk);
    backlogs_tell(talk);
    cluster_plan(cluster, CHORE_ROUTES);
    return talk;
}

static void on_heard(struct talk *talk, struct span bytes)
{
    struct note note;
    struct fault fault;
    if (talk->is_swamped)
        return;
    talk->cluster->received.notes++;
    talk->cluster->received.bytes += bytes.length;
    if (!talk->may_speak) {
        talk->may_speak = true;
        backlogs_tell(talk);
    }
    if (note_decode(bytes, &note, &fault) != QM_OK)
        log_warning(talk->channel, "refused a note from %s: %s", talk->partner, fault.text);
    else if (note.type == NOTE_LOAD)
        backlogs_hear(talk, &note);
    else
        registry_hear(talk, &note);
}

static void on_closed(struct talk *talk)
{
    struct cluster *cluster = talk->cluster;
    struct way *way = way_find(cluster, talk->channel);
    if (way != NULL && way->talk == talk)
        way->talk = NULL;
    registry_part(talk);
    talk_free(talk);
    cluster->generation++;
    cluster_plan(cluster, CHORE_ROUTES);
}

static void on_trust_changed(struct liaison *liaison)
{
    cluster_plan(QM_OWNER(liaison, struct cluster, liaison), EVERY_CHORE);
}

static const char *unheard_cluster(struct router *router)
{
    const struct cluster *cluster = QM_OWNER(router, struct cluster, router);
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        if (!registry_is_in_touch(directory))
            return directory->name;
    return NULL;
}

struct cluster *cluster_new(struct mta *mta)
{
    struct cluster *cluster = NEW(struct cluster);
    cluster->qmgr = mta->qmgr;
    cluster->mta = mta;
    cluster->generation = 1;
    cluster->router = (struct router){.find_queue = pool_find_queue,
                                      .find_qmgr = pool_find_qmgr,
                                      .steer = pool_steer,
                                      .rejoin_group = pool_rejoin_group,
                                      .note_group = pool_note_group,
                                      .unheard_cluster = unheard_cluster,
                                      .broadcast = broadcast_send,
                                      .notice = on_definition};
    cluster->liaison = (struct liaison){registry_vouch, on_opened,         on_heard,
                                        on_closed,      broadcast_receive, on_trust_changed};
    mta->qmgr->router = &cluster->router;
    mta->liaison = &cluster->liaison;
    directories_load(cluster);
    cluster_plan(cluster, EVERY_CHORE);
    return cluster;
}

void cluster_free(struct cluster *cluster)
{
    if (cluster == NULL)
        return;
    cluster->qmgr->router = NULL;
    cluster->mta->liaison = NULL;
    ways_free(cluster);
    pools_free(cluster);
    directories_free(cluster);
    map_free(&cluster->backlogs);
    loop_cancel_deferred(&cluster->doing);
    loop_cancel_deferred(&cluster->posting);
    commit_wait_cancel(&cluster->posted);
    timer_cancel(&cluster->rest);
    timer_cancel(&cluster->tick);
    free(cluster);
}
