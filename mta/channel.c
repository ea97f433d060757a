#include "mta/channel.h"

#include "mta/client_channel.h"
#include "mta/receiving/receiver.h"
#include "mta/sending/sender.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/unit.h"

#define WISH_TABLE "channel.wish"

enum channel_wish channel_wish(const struct mta *mta, const char *name)
{
    struct span value;
    table_get(mta->qmgr, WISH_TABLE, span_of_text(name), &value);
    struct reader in = reader_of(value);
    return (enum channel_wish)read_number_up_to(&in, WISH_STOPPED);
}

void channel_set_wish(struct mta *mta, const char *name, enum channel_wish wish)
{
    uint8_t byte = (uint8_t)wish;
    if (wish != channel_wish(mta, name))
        unit_change_record(mta->qmgr, WISH_TABLE, span_of_text(name),
                           wish == WISH_NONE ? NULL : &(struct span){&byte, 1});
}

struct terms channel_terms(const struct mta *mta, const struct object *channel)
{
    MQLONG max_bytes = object_number(channel, ATTR_MAXMSGL);
    if (max_bytes == 0)
        max_bytes = object_number(catalog_qmgr(mta->qmgr), ATTR_QMGR_MAXMSGL);
    MQLONG batch_messages = object_number(channel, ATTR_BATCHSZ);
    /* A batch is stored in one unit of work, where each message may be followed by a trigger. */
    MQLONG storable = (object_number(catalog_qmgr(mta->qmgr), ATTR_MAXUMSGS) + 1) / 2;
    if (channel->kind == KIND_RECEIVER)
        batch_messages = QM_MIN(batch_messages, storable);
    return (struct terms){(uint32_t)max_bytes, (uint32_t)batch_messages,
                          (uint32_t)object_number(channel, ATTR_HBINT)};
}

struct terms channel_agree(struct terms ours, struct terms theirs)
{
    return (struct terms){QM_MIN(ours.max_message_bytes, theirs.max_message_bytes),
                          QM_MIN(ours.batch_messages, theirs.batch_messages),
                          QM_MAX(ours.heartbeat_seconds, theirs.heartbeat_seconds)};
}

qm_status channel_start(struct mta *mta, const struct object *channel, struct fault *fault)
{
    if (kind_defs[channel->kind].refusal != NULL)
        return fault_set(fault, QM_INVALID, "%s", kind_defs[channel->kind].refusal);
    if (channel->kind == KIND_SENDER)
        return sender_start(mta, channel, fault);
    channel_set_wish(mta, channel->name, WISH_NONE);
    return QM_OK;
}

qm_status channel_stop(struct mta *mta, const struct object *channel, struct fault *fault)
{
    if (channel_wish(mta, channel->name) == WISH_STOPPED)
        return fault_set(fault, QM_IN_USE, "channel %s is already stopped", channel->name);
    channel_set_wish(mta, channel->name, WISH_STOPPED);
    sender_stop(mta, channel->name);
    receivers_end(mta, channel->name, "the receiving channel was stopped");
    client_channel_end(mta, channel->name, "its channel was stopped");
    return QM_OK;
}

static void note_obstacle(void *obstacle, const struct channel_status *status)
{
    if (status->state != CHANNEL_STOPPED)
        *(const char **)obstacle = "is active; stop it first";
    else if (status->batches_in_doubt > 0)
        *(const char **)obstacle = "has batches in doubt; start it, so that it can settle them";
}

qm_status channel_retire(struct mta *mta, const struct object *channel, struct fault *fault)
{
    const char *obstacle = NULL;
    channel_each_status(mta, channel, note_obstacle, (void *)&obstacle);
    if (obstacle != NULL)
        return fault_set(fault, QM_IN_USE, "channel %s %s", channel->name, obstacle);
    sender_forget(mta, channel->name);
    channel_set_wish(mta, channel->name, WISH_NONE);
    return QM_OK;
}

size_t channel_each_status(struct mta *mta, const struct object *channel, channel_visitor *visit,
                           void *context)
{
    static size_t (*const reporters[KIND_COUNT])(struct mta *, const struct object *,
                                                 channel_visitor *,
                                                 void *) = {[KIND_SENDER] = sender_report,
                                                            [KIND_RECEIVER] = receivers_report,
                                                            [KIND_SVRCONN] = client_channel_report};
    size_t count = reporters[channel->kind] == NULL
                       ? 0
                       : reporters[channel->kind](mta, channel, visit, context);
    if (count > 0 || channel_wish(mta, channel->name) != WISH_STOPPED)
        return count;
    visit(context, &(struct channel_status){channel, CHANNEL_STOPPED, "", "", "", 0, 0, 0});
    return 1;
}

const char *channel_state_name(enum channel_state state)
{
    static const char *const names[] = {"INACTIVE", "BINDING", "RUNNING", "RETRYING", "STOPPED"};
    return names[state];
}
