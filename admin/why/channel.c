/* The sender that should be emptying a transmission queue. */
#include "admin/why/diagnosis.h"
#include "base/text.h"
#include "mta/initiator.h"
#include "qmgr/object/catalog.h"

static void examine_named_channel(struct diagnosis *diagnosis, const struct object *sender)
{
    const struct object *queue = diagnosis->queue->object;
    const char *name = initiator_named_channel(diagnosis->admin->qmgr, queue);
    const struct object *named = catalog_find(diagnosis->admin->qmgr, FAMILY_CHANNEL, name);
    if (name[0] == '\0' || (named != NULL && channel_sends(named) &&
                            text_equal(object_text(named, ATTR_XMITQ), queue->name)))
        return;
    diagnosis_cause(diagnosis, "Its trigger names '%s', which is no sender channel of %s.", name,
                    queue->name);
    diagnosis_mqsc(diagnosis, "ALTER QLOCAL('%s') TRIGDATA('%s')", queue->name, sender->name);
}

/* Returns whether START CHANNEL would help. */
static bool describe_state(struct diagnosis *diagnosis, const struct channel_status *status)
{
    const char *name = status->definition->name;
    const char *address = object_text(status->definition, ATTR_CONNAME);
    bool waits_for_call = status->state == CHANNEL_INACTIVE && address[0] == '\0';
    bool has_failed = status->last_error[0] != '\0';
    if (status->state == CHANNEL_RETRYING)
        diagnosis_cause(diagnosis,
                        "Channel %s is retrying %s: %s. Once that is put right, starting it spares "
                        "the wait.",
                        name, address, status->last_error);
    else if (status->state == CHANNEL_STOPPED && has_failed)
        diagnosis_cause(diagnosis, "Channel %s has given up on %s: %s.", name, address,
                        status->last_error);
    else if (status->state == CHANNEL_PAUSED)
        diagnosis_cause(diagnosis,
                        "Channel %s is paused, and goes on by itself once this is put right: %s.",
                        name, status->last_error);
    else if (status->state == CHANNEL_STOPPED || status->state == CHANNEL_STOPPING)
        diagnosis_cause(diagnosis, "Channel %s is stopped, and no trigger starts it.", name);
    else if (waits_for_call)
        diagnosis_cause(diagnosis,
                        "Server channel %s waits for a call: start the requester of that name at "
                        "the other end.",
                        name);
    else if (status->state == CHANNEL_INACTIVE)
        diagnosis_cause(diagnosis, "Channel %s has not been started.", name);
    else if (status->state == CHANNEL_BINDING)
        diagnosis_cause(diagnosis, "Channel %s is still connecting to %s.", name, address);
    else if (diagnosis->queue->depth + diagnosis->queue->uncommitted > 0)
        diagnosis_cause(diagnosis,
                        "Channel %s is running. If messages stay, %s is slow to take them: ask why "
                        "there.",
                        name, status->partner);
    return status->bundle == NULL && status->state != CHANNEL_BINDING && !waits_for_call;
}

void examine_channel(struct diagnosis *diagnosis)
{
    const struct queue *queue = diagnosis->queue;
    if (object_number(queue->object, ATTR_USAGE) != MQUS_TRANSMISSION)
        return;
    const struct object *sender = initiator_sender_of(diagnosis->admin->mta, queue->object);
    if (sender == NULL) {
        diagnosis_cause(diagnosis, "No sender channel has XMITQ(%s).", queue->object->name);
        diagnosis_mqsc(diagnosis,
                       "DEFINE CHANNEL(its.name) CHLTYPE(SDR) CONNAME('host(1414)') XMITQ('%s')",
                       queue->object->name);
        diagnosis_mqsc(diagnosis, "START CHANNEL(its.name)");
        return;
    }
    bool is_triggered = object_number(queue->object, ATTR_TRIGGER);
    if (is_triggered)
        examine_named_channel(diagnosis, sender);
    struct channel_status status = initiator_status(diagnosis->admin->mta, sender);
    bool wakes = is_triggered || channel_wish(diagnosis->admin->mta, sender->name) == WISH_STARTED;
    if (status.state == CHANNEL_INACTIVE && wakes && queue->available == 0)
        return;
    if (describe_state(diagnosis, &status))
        diagnosis_mqsc(diagnosis, "START CHANNEL('%s')", sender->name);
    if (status.batches_in_doubt > 0 && status.bundle == NULL)
        diagnosis_cause(diagnosis, "It has %s in doubt, to be settled when it next connects.",
                        count_words(queue->uncommitted, "message").text);
}
