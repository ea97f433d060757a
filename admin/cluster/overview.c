#include "admin/cluster/overview.h"

#include "base/json.h"
#include "base/text.h"
#include "cluster/survey.h"

#include <stdlib.h>

static json_t *describe_member(const struct member_view *member)
{
    static const struct object none = {.kind = KIND_CLUSRCVR};
    const struct object *known = member->channel == NULL ? member->sender : member->channel;
    const struct object *channel = known == NULL ? &none : known;
    return json_pack("{ss ss sb sb ss ss ss so si sI sI sI sI so}", "cluster", member->cluster,
                     "name", member->name, "is_self", member->is_self, "is_name_server",
                     member->is_name_server, "state", member->state, "channel", channel->name,
                     "channel_state", channel_state_name(member->status.state), "address",
                     json_text(object_text(channel, ATTR_CONNAME)), "weight",
                     object_number(channel, ATTR_CLWLWGHT), "sent",
                     (json_int_t)member->status.messages, "waiting", (json_int_t)member->waiting,
                     "in_doubt", (json_int_t)member->in_doubt, "subscriptions",
                     (json_int_t)member->subscriptions, "problem", json_text(member->problem));
}

static json_t *describe_queue(const struct member_view *member, const struct queue_view *queue)
{
    const char *state = queue->is_full && text_equal(member->state, "UP") ? "FULL" : member->state;
    if (object_number(queue->definition, ATTR_PUT) == MQQA_PUT_INHIBITED)
        state = "DISABLED";
    return json_pack("{ss ss ss ss si si si}", "cluster", member->cluster, "name",
                     queue->definition->name, "member", member->name, "state", state, "backlog",
                     (int)queue->backlog, "rank", object_number(queue->definition, ATTR_CLWLRANK),
                     "priority", object_number(queue->definition, ATTR_CLWLPRTY));
}

static json_t *describe_topic(const struct member_view *member, const struct object *topic)
{
    return json_pack("{ss ss ss so}", "cluster", member->cluster, "name", topic->name, "member",
                     member->name, "string", json_text(object_text(topic, ATTR_TOPICSTR)));
}

static json_t *describe_cluster(const struct cluster_view *cluster)
{
    return json_pack("{ss sb sb sI sI}", "name", cluster->name, "is_name_server",
                     cluster->is_served, "is_in_touch", cluster->is_in_touch, "listings",
                     (json_int_t)cluster->listings, "bytes", (json_int_t)cluster->bytes);
}

static bool is_admitted(const void *paging, const char *name)
{
    return paging_admits(paging, name);
}

/* Returns how many there are, on the page or off it. */
static size_t add_queues(json_t *rows, const struct member_view *member,
                         const struct paging *paging, size_t position)
{
    size_t end = paging->offset + paging->limit;
    struct queue_views queues =
        survey_queues(member, paging->filter[0] == '\0' ? NULL : is_admitted, paging,
                      end - QM_MIN(end, position));
    for (size_t i = 0; i < queues.first.count; i++)
        if (paging_includes(paging, position + i))
            json_array_append_new(rows, describe_queue(member, &queues.first.items[i]));
    free(queues.first.items);
    return queues.total;
}

json_t *cluster_overview(const struct admin *admin, const struct paging *paging)
{
    size_t total = 0;
    struct survey survey = cluster_survey(admin->cluster);
    json_t *clusters = json_array(), *members = json_array();
    json_t *queues = json_array(), *topics = json_array();
    for (size_t i = 0; i < survey.clusters.count; i++)
        json_array_append_new(clusters, describe_cluster(&survey.clusters.items[i]));
    for (size_t i = 0; i < survey.members.count; i++) {
        const struct member_view *member = &survey.members.items[i];
        json_array_append_new(members, describe_member(member));
        total += add_queues(queues, member, paging, total);
        for (size_t j = 0; j < member->topics.count; j++)
            json_array_append_new(topics, describe_topic(member, member->topics.items[j]));
    }
    json_t *notes =
        json_pack("{sI sI sI sI}", "sent", (json_int_t)survey.notes_sent, "received",
                  (json_int_t)survey.notes_received, "bytes_sent", (json_int_t)survey.bytes_sent,
                  "bytes_received", (json_int_t)survey.bytes_received);
    survey_free(&survey);
    json_t *overview = paging_answer(paging, total, "queues", queues);
    json_object_update_new(overview, json_pack("{ss so so so so}", "name", admin->qmgr->name,
                                               "clusters", clusters, "members", members, "topics",
                                               topics, "notes", notes));
    return overview;
}

int32_t cluster_overview_serve(void *admin, struct client *client, struct span request,
                               struct writer *answer)
{
    (void)client, (void)request;
    json_write(cluster_overview(admin, &(struct paging){.limit = SIZE_MAX}), JSON_INDENT(2),
               answer);
    return OUTCOME_DONE;
}
