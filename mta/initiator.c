#include "mta/initiator.h"

#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/trigger/initiation.h"
#include "qmgr/client/trigger/triggering.h"
#include "qmgr/object/catalog.h"
#include "trigger/reading.h"

#include <stdlib.h>

struct initiator {
    struct mta *mta;
    struct initiation *initiation;
    struct map added; /* The set of names that START CHINIT gave. */
};

static void keep_status(void *kept, const struct channel_status *status)
{
    *(struct channel_status *)kept = *status;
}

struct channel_status initiator_status(struct mta *mta, const struct object *sender)
{
    struct channel_status status = {.definition = sender, .last_error = ""};
    channel_each_status(mta, sender, keep_status, &status);
    return status;
}

const char *initiator_named_channel(const struct qmgr *qmgr, const struct object *queue)
{
    const char *name = object_text(queue, ATTR_TRIGDATA);
    const struct object *process =
        catalog_find(qmgr, FAMILY_PROCESS, object_text(queue, ATTR_PROCESS));
    return name[0] != '\0' || process == NULL ? name : object_text(process, ATTR_USERDATA);
}

static int readiness(enum channel_state state)
{
    if (state == CHANNEL_STOPPED)
        return 1;
    return state == CHANNEL_INACTIVE ? 2
                                     : 3 + (state == CHANNEL_RUNNING || state == CHANNEL_PAUSED);
}

const struct object *initiator_sender_of(struct mta *mta, const struct object *queue)
{
    struct object_list channels = catalog_list(mta->qmgr, FAMILY_CHANNEL, "*");
    const struct object *best = NULL;
    int best_readiness = 0;
    for (size_t i = 0; i < channels.count; i++) {
        const struct object *channel = channels.items[i];
        if (!channel_sends(channel) || !text_equal(channel_queue_name(channel).text, queue->name))
            continue;
        int ready = readiness(initiator_status(mta, channel).state);
        best = ready > best_readiness ? channel : best;
        best_readiness = QM_MAX(ready, best_readiness);
    }
    free(channels.items);
    return best;
}

static qm_status start_for(struct mta *mta, const char *queue_name, struct fault *fault)
{
    const struct object *queue = catalog_find(mta->qmgr, FAMILY_QUEUE, queue_name);
    if (queue == NULL || queue->queue == NULL ||
        object_number(queue, ATTR_USAGE) != MQUS_TRANSMISSION)
        return fault_set(fault, QM_INVALID, "%s is no transmission queue", queue_name);
    const char *name = initiator_named_channel(mta->qmgr, queue);
    const struct object *channel = name[0] == '\0' ? initiator_sender_of(mta, queue)
                                                   : catalog_find(mta->qmgr, FAMILY_CHANNEL, name);
    if (channel == NULL || !channel_sends(channel))
        return fault_set(fault, QM_NOT_FOUND, "%s has no sender channel%s%s", queue_name,
                         name[0] == '\0' ? "" : " named ", name);
    struct channel_status status = initiator_status(mta, channel);
    bool is_idle = status.state == CHANNEL_INACTIVE ||
                   (status.state == CHANNEL_STOPPED && status.last_error[0] == '\0');
    if (!is_idle || channel_wish(mta, channel->name) == WISH_STOPPED)
        return QM_OK;
    log_info(channel->name, "triggered by %s", queue_name);
    return channel_start(mta, channel, fault);
}

static MQLONG answer(void *owner, struct message *message, struct fault *fault)
{
    const struct initiator *initiator = owner;
    MQTM trigger;
    MQLONG feedback = trigger_read(message->body.span, &trigger, fault);
    if (feedback != MQFB_NONE)
        return feedback;
    char queue[NAME_BYTES];
    TEXT_FROM_FIELD(queue, trigger.QName);
    return start_for(initiator->mta, queue, fault) == QM_OK ? MQFB_NONE
                                                            : MQFB_APPL_CANNOT_BE_STARTED;
}

static bool wants(void *owner, const char *name)
{
    const struct initiator *initiator = owner;
    return (text_equal(name, CHANNEL_INITIATION_QUEUE) ||
            map_get(&initiator->added, span_of_text(name)) != NULL) &&
           catalog_is_initiation_queue(initiator->mta->qmgr, name);
}

struct initiator *initiator_new(struct mta *mta)
{
    struct initiator *initiator = NEW(struct initiator);
    initiator->mta = mta;
    initiator->initiation = initiation_start(
        mta->qmgr, &(struct initiation_plan){"channel initiator", wants, answer, initiator});
    return initiator;
}

void initiator_add(struct initiator *initiator, const struct object *queue)
{
    if (map_get(&initiator->added, span_of_text(queue->name)) == NULL)
        map_add(&initiator->added, span_of_text(queue->name), initiator);
    initiations_notice(initiator->mta->qmgr, queue);
}

void initiator_free(struct initiator *initiator)
{
    if (initiator == NULL)
        return;
    initiation_free(initiator->initiation);
    map_free(&initiator->added);
    free(initiator);
}
