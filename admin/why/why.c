#include "admin/why/why.h"

#include "admin/why/diagnosis.h"
#include "base/text.h"
#include "cluster/cluster.h"
#include "qmgr/state/space.h"
#include "qmgr/topic/subscription.h"

#include <stdlib.h>

static void examine_space(struct diagnosis *diagnosis)
{
    const struct space *space = diagnosis->admin->qmgr->space;
    if (space_is_short(space))
        diagnosis_cause(diagnosis,
                        "Puts that need the disk fail with 2056, as %s. They resume once queues "
                        "are drained or space is freed.",
                        space_report(space).shortage);
}

static void examine_topic(struct diagnosis *diagnosis, const struct object *topic)
{
    const struct qmgr *qmgr = diagnosis->admin->qmgr;
    const struct object *alias = path_first(&diagnosis->path);
    struct topic_matches matches = {0};
    struct fault fault;
    if (topics_check_enabled(qmgr, &fault) != MQRC_NONE)
        diagnosis_cause(diagnosis, "%s, so opens fail with 2531.", fault.text);
    if (object_number(alias, ATTR_PUT)) {
        diagnosis_cause(diagnosis, "%s has PUT(DISABLED), so puts fail with 2051.", alias->name);
        diagnosis_alter(diagnosis, alias, "PUT(ENABLED)");
    }
    if (topic_inherited(qmgr, topic, ATTR_PUB).number == MQTA_PUB_INHIBITED) {
        diagnosis_cause(diagnosis,
                        "Topic %s has or inherits PUB(DISABLED), so puts fail with 2051.",
                        topic->name);
        diagnosis_mqsc(diagnosis, "ALTER TOPIC('%s') PUB(ENABLED)", topic->name);
    }
    subscriptions_match(qmgr, span_of_text(object_text(topic, ATTR_TOPICSTR)), &matches);
    if (matches.count == 0)
        diagnosis_cause(diagnosis, "Nobody subscribes to topic %s, so what is put goes nowhere.",
                        topic->name);
    free(matches.items);
    examine_space(diagnosis);
}

/* In the order in which a message would meet what they look for. */
static examination *const examinations[] = {examine_attributes, examine_space,   examine_units,
                                            examine_channel,    examine_readers, examine_trigger};

static void describe(const struct object *object, struct writer *out)
{
    if (object->kind == KIND_QALIAS)
        write_format(out, "%s is an alias of %s.\n", object->name,
                     object_text(object, ATTR_TARGET));
    else if (object->kind == KIND_QREMOTE && object_text(object, ATTR_RNAME)[0] == '\0')
        write_format(out, "%s stands for queue manager %s.\n", object->name,
                     object_text(object, ATTR_RQMNAME));
    else if (object->kind == KIND_QREMOTE)
        write_format(out, "%s stands for %s at queue manager %s.\n", object->name,
                     object_text(object, ATTR_RNAME), object_text(object, ATTR_RQMNAME));
    else if (object->kind == KIND_TOPIC)
        write_format(out, "%s is a topic: each subscriber's queue gets a copy.\n", object->name);
    else if (object->kind == KIND_QMODEL)
        write_format(out, "%s is a model: each open makes a new queue, which has the messages.\n",
                     object->name);
    else
        write_format(out, "%s is a %s queue with %s.\n", object->name,
                     object_number(object, ATTR_USAGE) == MQUS_TRANSMISSION ? "transmission"
                                                                            : "local",
                     count_words(object->queue->depth, "message").text);
}

int32_t why_serve(void *admin, struct client *client, struct span request, struct writer *answer)
{
    char name[2 * NAME_BYTES];
    text_from_field(name, sizeof name, (const char *)request.bytes, request.length);
    if (!queue_name_is_valid(name)) {
        write_format(answer, "That cannot name a queue: use 1 to %d %s.\n", NAME_LENGTH, NAME_RULE);
        return OUTCOME_FAILED;
    }
    struct diagnosis diagnosis = {.admin = admin};
    cluster_catch_up(diagnosis.admin->cluster);
    MQLONG reason = resolve_queue(client, "", name, &diagnosis.path);
    bool is_shared = diagnosis.path.hosts != NULL;
    for (size_t i = 0; i < diagnosis.path.count - is_shared; i++)
        if (diagnosis.path.objects[i]->id != 0) /* A stand-in is no definition. */
            describe(diagnosis.path.objects[i], answer);
    if (is_shared) {
        examine_hosts(&diagnosis, answer);
    } else if (reason == MQRC_NONE && path_last(&diagnosis.path)->kind == KIND_TOPIC) {
        examine_topic(&diagnosis, path_last(&diagnosis.path));
    } else if (reason == MQRC_NONE) {
        diagnosis.queue = path_last(&diagnosis.path)->queue;
    } else {
        if (diagnosis.path.count == 0)
            write_format(answer, "%s is not defined.\n", name);
        diagnosis_cause(&diagnosis, "An open fails with %d %s: %s.", reason, reason_name(reason),
                        client_cause(client));
        examine_dead_end(&diagnosis, name, reason);
    }
    if (is_shared || reason != MQRC_NONE)
        examine_departed(&diagnosis);
    for (size_t i = 0; diagnosis.queue != NULL && i < QM_COUNT(examinations); i++)
        examinations[i](&diagnosis);
    diagnosis_finish(&diagnosis, answer);
    return reason == MQRC_NONE ? OUTCOME_DONE : OUTCOME_FAILED;
}
