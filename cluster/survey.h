/* survey - the clusters as this queue manager sees them, for people: members, state and queues.
 * Ownership: a survey borrows its texts and objects, so it must be freed before anything changes.
 */
#ifndef CLUSTER_SURVEY_H
#define CLUSTER_SURVEY_H

#include "cluster/cluster.h"
#include "mta/channel.h"

struct queue_view {
    const struct object *definition; /* With the shared attributes alone. */
    unsigned backlog;                /* As reported to this member; 0 also for no report. */
    bool is_full;
};

/* One way to a member: it has a view for each of its CLUSRCVRs. So has a name server that has yet
 * to answer, with a blank name, and a member that was removed or has left, with no channel. */
struct member_view {
    const char *cluster, *name, *id;
    bool is_self, is_name_server, is_suspended;
    const char *state;   /* UP, DOWN, FULL, SUSPENDED, UNKNOWN, REMOVED or LEFT. */
    const char *problem; /* Or blank. */

    const struct object
        *channel;                /* Its CLUSRCVR, or the CLUSSDR that has had no answer; or NULL. */
    const struct object *sender; /* The channel to it, if there is one yet. */
    struct channel_status status; /* Of that. */
    size_t waiting, in_doubt;     /* Messages for it. */

    /* Only in the member's first view. */
    const struct member *host;
    ARRAY(const struct object *) topics;
    size_t subscriptions;
};

struct cluster_view {
    const char *name;
    bool is_served, is_in_touch;
    size_t listings, bytes; /* Of the directory. */
};

struct survey {
    ARRAY(struct cluster_view) clusters;
    ARRAY(struct member_view) members; /* By cluster, and then by name. */
    uint64_t notes_sent, notes_received, bytes_sent, bytes_received; /* Since the daemon started. */
};

bool cluster_is_in_any(const struct cluster *cluster); /* Cheap, unlike a survey. */
struct survey cluster_survey(struct cluster *cluster);
void survey_free(struct survey *survey);

/* A member may have very many queues, so they are looked at only on request. */
struct queue_views {
    ARRAY(struct queue_view) first; /* In the order of their names. The caller frees it. */
    size_t total;
};
typedef bool name_filter(const void *context, const char *name);

/* Counts those that pass the filter, which may be NULL, and gives at most that many. */
struct queue_views survey_queues(const struct member_view *member, name_filter *passes,
                                 const void *context, size_t most);
struct queue_view survey_queue(const struct member_view *member, const char *name); /* Or zeros. */

#endif
