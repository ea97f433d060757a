#include "cluster/routing/broadcast.h"

#include "base/text.h"
#include "cluster/routing/pool.h"
#include "message/property/property.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/topic/fan_out.h"
#include "qmgr/client/topic/publish.h"

#include <stdlib.h>

/* As with queues, a partner needs no record; but the nearest one that there is decides. */
static bool may(const struct qmgr *qmgr, const struct principal *member, struct span topic,
                unsigned right)
{
    if (member->is_administrator ||
        (authority_rule_on_topic(qmgr, member, topic, right).held & right))
        return true;
    for (const struct object *object = topic_nearest(qmgr, topic); object != NULL;
         object = topic_parent(qmgr, object))
        if (authority_rule(qmgr, member, OBJTYPE_TOPIC, object->name).record_count > 0)
            return false;
    return true;
}

/* Adds each member once, by its name. */
static void find_subscribers(const struct directory *directory, struct span topic,
                             size_t blocked_length, struct map *members)
{
    struct topic_matches matches = {0};
    for (enum wildcard_scheme scheme = 0; scheme < SCHEME_COUNT; scheme++)
        topic_tree_match(directory->subscriptions[scheme], topic, &matches);
    bool is_shared = matches.count > 0 && directory_covers(directory, topic);
    for (size_t i = 0; is_shared && i < matches.count; i++) {
        const struct listing *listing = matches.items[i];
        struct span name = span_of_text(listing->member->name);
        if (map_get(members, name) == NULL &&
            topic_stem(listing_scheme(listing), listing->name + 1).length >= blocked_length)
            map_add(members, name, listing->member);
    }
    free((void *)matches.items);
}

static MQLONG send_to(const struct member *member, struct fan_out *fan_out, const char *topic,
                      const struct publication *publication, size_t *count)
{
    struct client *client = fan_out->client;
    struct principal principal = principal_of_partner(member->name, "");
    struct path path = {.count = 1, .hosts = pool_find_qmgr(client->qmgr->router, member->name)};
    if (path.hosts == NULL || !may(client->qmgr, &principal, span_of_text(topic), RIGHT_SUB))
        return MQRC_NONE;
    TEXT_COPY(path.route.queue, CLUSTER_PUBLICATIONS);
    TEXT_COPY(path.route.qmgr, member->name);
    MQLONG reason = pool_steer(client, &path, STEER_BOUND);
    if (reason == MQRC_NONE)
        reason = fan_out_add_abroad(fan_out, publication, &path);
    if (reason != MQRC_NONE)
        return client_refuse(client, MQRC_PUBLICATION_FAILURE, "it cannot be sent to member %s: %s",
                             member->name, client_cause(client));
    ++*count;
    return MQRC_NONE;
}

MQLONG broadcast_send(struct router *router, struct fan_out *fan_out, const char *topic,
                      const struct message *message, size_t *count)
{
    const struct cluster *cluster = QM_OWNER(router, struct cluster, router);
    const struct qmgr *qmgr = cluster->qmgr;
    if (cluster->directories.count == 0 || !object_number(catalog_qmgr(qmgr), ATTR_PSCLUS))
        return MQRC_NONE;
    const struct object *governor = topic_nearest(qmgr, span_of_text(topic));
    struct map members = {0};
    if (topic_inherited(qmgr, governor, ATTR_PUBSCOPE).number == MQSCOPE_QMGR)
        return MQRC_NONE;
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        find_subscribers(directory, span_of_text(topic), topic_blocked_length(qmgr, governor),
                         &members);
    if (members.count == 0)
        return MQRC_NONE;
    struct publication publication;
    struct map_cursor cursor = {0};
    MQLONG reason = publication_make(fan_out->client, topic, message, false, &publication);
    for (const struct member *member;
         reason == MQRC_NONE && (member = map_next(&members, &cursor)) != NULL;)
        reason = send_to(member, fan_out, topic, &publication, count);
    message_release(publication.message);
    map_free(&members);
    return reason;
}

static struct span topic_of(const struct message *message)
{
    struct reader in = reader_of(message->properties.span);
    for (struct property property; property_read(&in, &property);)
        if (span_equal(property.name, span_of_text(TOPIC_PROPERTY)))
            return property.value;
    return span_of(NULL, 0);
}

static bool is_shared_with(const struct cluster *cluster, const char *partner, struct span topic)
{
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        if (member_card(member_find(directory, partner)) != NULL &&
            directory_covers(directory, topic))
            return object_number(catalog_qmgr(cluster->qmgr), ATTR_PSCLUS);
    return false;
}

/* Its topic, or its publisher, may have left the cluster while it was on its way. */
static MQLONG refuse_if_wanted(struct client *partner, struct span topic)
{
    struct topic_matches matches = {0};
    subscriptions_match(partner->qmgr, topic, &matches);
    free((void *)matches.items);
    return matches.count == 0 ? MQRC_NONE
                              : client_refuse(partner, MQRC_PUBLICATION_FAILURE,
                                              "its topic is not one that is shared with %s",
                                              partner->principal.partner);
}

MQLONG broadcast_receive(struct liaison *liaison, struct client *partner, struct message *message)
{
    const struct cluster *cluster = QM_OWNER(liaison, struct cluster, liaison);
    struct span topic = topic_of(message);
    struct handle handle = {.client = partner,
                            .options = MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT,
                            .path = {.objects = {topic_root(cluster->qmgr)}, .count = 1}};
    struct fault fault;
    MQLONG reason = topic_join(NULL, topic, &handle.topic, &fault);
    if (reason != MQRC_NONE)
        return client_refuse(partner, reason, "%s", fault.text);
    if (!may(cluster->qmgr, &partner->principal, topic, RIGHT_PUB))
        reason = authority_check_topic(partner, &partner->principal, topic, RIGHT_PUB);
    else if (is_shared_with(cluster, partner->principal.partner, topic))
        reason =
            publish_message(&handle, MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT | MQPMO_SCOPE_QMGR,
                            MQHO_NONE, message);
    else
        reason = refuse_if_wanted(partner, topic);
    free(handle.topic);
    return reason_completion(reason) == MQCC_FAILED ? reason : MQRC_NONE;
}
