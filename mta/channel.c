#include "mta/channel.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/client_channel.h"
#include "mta/ping.h"
#include "mta/receiving/receiver.h"
#include "mta/receiving/requester.h"
#include "mta/sending/sender.h"
#include "qmgr/client/router.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/unit.h"

#include <cmqxc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WISH_TABLE "channel.wish"

enum { PAUSE_NOTICE_MS = 500 };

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

bool channel_sends(const struct object *channel)
{
    return channel->kind == KIND_SENDER || channel->kind == KIND_SERVER ||
           channel->kind == KIND_CLUSSDR;
}

bool channel_receives(const struct object *channel)
{
    return channel->kind == KIND_RECEIVER || channel->kind == KIND_REQUESTER ||
           channel->kind == KIND_CLUSRCVR;
}

bool channel_is_of_cluster(const struct object *channel)
{
    return channel != NULL && (channel->kind == KIND_CLUSSDR || channel->kind == KIND_CLUSRCVR);
}

struct queue_name channel_queue_name(const struct object *channel)
{
    struct queue_name name;
    if (channel->kind == KIND_CLUSSDR)
        snprintf(name.text, sizeof name.text, CLUSTER_TRANSMIT_PREFIX "%.20s", channel->name);
    else
        TEXT_COPY(name.text, object_text(channel, ATTR_XMITQ));
    return name;
}

struct object *channel_supply_queue(struct qmgr *qmgr, const struct object *channel)
{
    struct queue_name name = channel_queue_name(channel);
    struct object *queue = catalog_find(qmgr, FAMILY_QUEUE, name.text);
    if (queue != NULL || channel->kind != KIND_CLUSSDR)
        return queue;
    struct object *draft = object_new(KIND_QLOCAL, name.text);
    object_set_number(draft, ATTR_USAGE, MQUS_TRANSMISSION);
    object_set_number(draft, ATTR_MAXDEPTH, attributes[ATTR_MAXDEPTH].maximum);
    object_set_number(draft, ATTR_MAXMSGL, attributes[ATTR_MAXMSGL].maximum);
    return catalog_save(qmgr, draft);
}

bool channel_queue_is_used(const struct qmgr *qmgr, const struct object *channel)
{
    const struct object *object =
        catalog_find(qmgr, FAMILY_QUEUE, channel_queue_name(channel).text);
    const struct queue *queue = object == NULL ? NULL : object->queue;
    return queue != NULL && queue->depth + queue->uncommitted + queue->output_handles > 0;
}

/* A batch is stored in one unit of work, where each message may be followed by a trigger. */
uint32_t channel_most_storable(const struct mta *mta)
{
    return (uint32_t)(object_number(catalog_qmgr(mta->qmgr), ATTR_MAXUMSGS) + 1) / 2;
}

struct terms channel_terms(const struct mta *mta, const struct object *channel)
{
    MQLONG max_bytes = object_number(channel, ATTR_MAXMSGL);
    if (max_bytes == 0)
        max_bytes = object_number(catalog_qmgr(mta->qmgr), ATTR_QMGR_MAXMSGL);
    MQLONG batch_messages = object_number(channel, ATTR_BATCHSZ);
    if (channel_receives(channel))
        batch_messages = QM_MIN(batch_messages, (MQLONG)channel_most_storable(mta));
    return (struct terms){(uint32_t)max_bytes, (uint32_t)batch_messages,
                          (uint32_t)object_number(channel, ATTR_HBINT),
                          object_number(channel, ATTR_NPMSPEED) == MQNPMS_FAST};
}

struct terms channel_agree(struct terms ours, struct terms theirs)
{
    return (struct terms){QM_MIN(ours.max_message_bytes, theirs.max_message_bytes),
                          QM_MIN(ours.batch_messages, theirs.batch_messages),
                          QM_MAX(ours.heartbeat_seconds, theirs.heartbeat_seconds),
                          ours.is_fast && theirs.is_fast};
}

qm_status channel_start(struct mta *mta, const struct object *channel, struct fault *fault)
{
    if (kind_defs[channel->kind].refusal != NULL)
        return fault_set(fault, QM_INVALID, "%s", kind_defs[channel->kind].refusal);
    if (channel_sends(channel))
        return sender_start(mta, channel, fault);
    if (channel->kind == KIND_REQUESTER)
        return requester_start(mta, channel, fault);
    channel_set_wish(mta, channel->name, WISH_NONE);
    return QM_OK;
}

static void note_stopping(void *is_stopping, const struct channel_status *status)
{
    *(bool *)is_stopping |= status->state == CHANNEL_STOPPING;
}

qm_status channel_stop(struct mta *mta, const struct object *channel, bool is_forced,
                       struct fault *fault)
{
    bool is_stopping = false;
    channel_each_status(mta, channel, note_stopping, &is_stopping);
    if (channel_wish(mta, channel->name) == WISH_STOPPED && !is_stopping)
        return fault_set(fault, QM_IN_USE, "channel %s is already stopped", channel->name);
    channel_set_wish(mta, channel->name, WISH_STOPPED);
    sender_stop(mta, channel->name, is_forced);
    requester_stop(mta, channel->name);
    receivers_end(mta, channel->name, is_forced ? MANNER_ABRUPT : MANNER_SETTLED,
                  "the receiving channel was stopped");
    client_channel_end(mta, channel->name, "its channel was stopped");
    return QM_OK;
}

void channel_renew(struct mta *mta, const struct object *channel, const char *cause)
{
    sender_renew(mta, channel->name, cause);
    requester_renew(mta, channel->name);
    receivers_end(mta, channel->name, MANNER_COME_AGAIN, cause);
}

/* One that a start-up script has started is left as it is. */
void channels_resume(struct mta *mta)
{
    struct object_list channels = catalog_list(mta->qmgr, FAMILY_CHANNEL, "*");
    for (size_t i = 0; i < channels.count; i++) {
        const struct object *channel = channels.items[i];
        if (channel_wish(mta, channel->name) != WISH_STARTED)
            continue;
        struct fault fault;
        if (channel_sends(channel))
            sender_resume(mta, channel->name);
        else if (requester_start(mta, channel, &fault) == QM_OK)
            log_info(channel->name, "resumed");
    }
    free(channels.items);
}

void channels_tune(struct mta *mta, const struct tuning *defaults)
{
    struct tuning old_defaults = mta->tuning;
    struct object_list channels = catalog_list(mta->qmgr, FAMILY_CHANNEL, "*");
    mta->tuning = *defaults;
    for (size_t i = 0; i < channels.count; i++) {
        struct tuning old = tuning_of(&old_defaults, channels.items[i]),
                      new = tuning_of(defaults, channels.items[i]);
        if (memcmp(&old, &new, sizeof new) != 0)
            channel_renew(mta, channels.items[i], "the socket settings have changed");
    }
    free(channels.items);
}

static void note_obstacle(void *obstacle, const struct channel_status *status)
{
    if (status->state != CHANNEL_STOPPED && status->state != CHANNEL_INACTIVE)
        *(const char **)obstacle = "is active; stop it first";
    else if (status->batches_in_doubt > 0)
        *(const char **)obstacle =
            "has batches in doubt; start it, so that it can settle them, or use RESOLVE";
}

qm_status channel_retire(struct mta *mta, const struct object *channel, struct fault *fault)
{
    const char *obstacle = NULL;
    channel_each_status(mta, channel, note_obstacle, (void *)&obstacle);
    if (obstacle != NULL)
        return fault_set(fault, QM_IN_USE, "channel %s %s", channel->name, obstacle);
    if (channel->kind == KIND_CLUSSDR && channel_queue_is_used(mta->qmgr, channel))
        return fault_set(fault, QM_IN_USE,
                         "channel %s has messages or open handles on %s, which it would strand",
                         channel->name, channel_queue_name(channel).text);
    pings_end(mta, channel->name, "the channel was deleted");
    sender_forget(mta, channel->name);
    requester_stop(mta, channel->name);
    channel_set_wish(mta, channel->name, WISH_NONE);
    return QM_OK;
}

size_t channel_each_status(struct mta *mta, const struct object *channel, channel_visitor *visit,
                           void *context)
{
    static size_t (*const reporters[KIND_COUNT])(struct mta *, const struct object *,
                                                 channel_visitor *, void *) = {
        [KIND_SENDER] = sender_report,         [KIND_SERVER] = sender_report,
        [KIND_CLUSSDR] = sender_report,        [KIND_RECEIVER] = receivers_report,
        [KIND_CLUSRCVR] = receivers_report,    [KIND_REQUESTER] = requester_report,
        [KIND_SVRCONN] = client_channel_report};
    size_t count = reporters[channel->kind] == NULL
                       ? 0
                       : reporters[channel->kind](mta, channel, visit, context);
    if (count > 0 || channel_wish(mta, channel->name) != WISH_STOPPED)
        return count;
    visit(context, &(struct channel_status){.definition = channel,
                                            .state = CHANNEL_STOPPED,
                                            .partner = "",
                                            .address = "",
                                            .last_error = ""});
    return 1;
}

static void log_pause(struct timer *timer)
{
    struct pause_notice *notice = QM_OWNER(timer, struct pause_notice, timer);
    notice->is_logged = true;
    log_warning(notice->channel, "paused: %s", notice->cause);
}

void pause_notice_set(struct pause_notice *notice, struct mta *mta, const char *channel,
                      const char *cause)
{
    if (cause[0] != '\0') {
        notice->channel = channel;
        notice->cause = cause;
        timer_set(&notice->timer, mta->qmgr->loop, PAUSE_NOTICE_MS, log_pause);
        return;
    }
    if (notice->is_logged)
        log_info(notice->channel, "no longer paused");
    pause_notice_cancel(notice);
}

void pause_notice_cancel(struct pause_notice *notice)
{
    timer_cancel(&notice->timer);
    notice->is_logged = false;
}

const char *channel_state_name(enum channel_state state)
{
    static const char *const names[] = {"INACTIVE", "BINDING",  "RUNNING", "PAUSED",
                                        "RETRYING", "STOPPING", "STOPPED"};
    return names[state];
}
