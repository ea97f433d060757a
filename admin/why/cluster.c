/* The hosts that a name leads to through a cluster. */
#include "admin/why/diagnosis.h"
#include "base/text.h"
#include "cluster/survey.h"

static void examine_waiting(struct diagnosis *diagnosis, const struct member_view *host)
{
    if (host->in_doubt > 0)
        diagnosis_cause(diagnosis,
                        "%s for %s %s in doubt: whether they arrived is not known, so they wait "
                        "for it and go to no other host. If it is gone for good, RESOLVE "
                        "CHANNEL('%s') decides them.",
                        count_words(host->in_doubt, "message").text, host->name,
                        host->in_doubt == 1 ? "is" : "are", host->sender->name);
    if (host->waiting > 0)
        diagnosis_cause(diagnosis,
                        "%s for %s %s on %s. Those that are bound to it stay there, and the others "
                        "move once another host is fit.",
                        count_words(host->waiting, "message").text, host->name,
                        host->waiting == 1 ? "waits" : "wait",
                        channel_queue_name(host->sender).text);
}

static void examine_host(struct diagnosis *diagnosis, const struct member_view *host,
                         const struct queue_view *queue)
{
    if (text_equal(host->state, "DOWN"))
        diagnosis_cause(diagnosis, "%s is down%s%s.", host->name,
                        host->problem[0] == '\0' ? "" : ": ", host->problem);
    else if (host->problem[0] != '\0')
        diagnosis_cause(diagnosis, "The channel to %s is held up: %s.", host->name, host->problem);
    if (host->status.state == CHANNEL_STOPPED)
        diagnosis_mqsc(diagnosis, "START CHANNEL('%s')", host->sender->name);
    if (host->status.bundle == NULL || text_equal(host->state, "DOWN"))
        examine_waiting(diagnosis, host);
    if (queue == NULL)
        return;
    if (host->is_suspended)
        diagnosis_cause(diagnosis, "%s is suspended, and so is passed over.", host->name);
    if (queue->is_full)
        diagnosis_cause(diagnosis, "The queue at %s is nearly full, and so is passed over.",
                        host->name);
    if (object_number(queue->definition, ATTR_PUT) == MQQA_PUT_INHIBITED)
        diagnosis_cause(diagnosis, "The queue at %s has PUT(DISABLED).", host->name);
}

void examine_hosts(struct diagnosis *diagnosis, struct writer *description)
{
    const struct route *route = &diagnosis->path.route;
    bool names_qmgr = route->qmgr[0] != '\0';
    const char *name = names_qmgr ? route->qmgr : route->queue;
    struct survey survey = cluster_survey(diagnosis->admin->cluster);
    for (size_t i = 0; i < survey.members.count; i++) {
        const struct member_view *member = &survey.members.items[i];
        struct queue_view found = survey_queue(member, name);
        const struct queue_view *queue = found.definition == NULL ? NULL : &found;
        if (queue == NULL &&
            !(names_qmgr && member->channel != NULL && text_equal(member->name, name)))
            continue;
        write_format(description, "%s of cluster %s %s %s, and is %s.\n", member->name,
                     member->cluster, queue == NULL ? "is the member named" : "has", name,
                     member->state);
        examine_host(diagnosis, member, queue);
    }
    survey_free(&survey);
}

void examine_departed(struct diagnosis *diagnosis)
{
    struct survey survey = cluster_survey(diagnosis->admin->cluster);
    for (size_t i = 0; i < survey.members.count; i++) {
        const struct member_view *member = &survey.members.items[i];
        if (member->channel != NULL || member->waiting + member->in_doubt == 0)
            continue;
        diagnosis_cause(diagnosis,
                        "Channel %s, to %s, is no longer in cluster %s, and has messages left, "
                        "which may be for this queue.",
                        member->sender->name, member->name, member->cluster);
        examine_waiting(diagnosis, member);
    }
    survey_free(&survey);
}
