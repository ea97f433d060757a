#include "mta/greeting.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/receiving/receiver.h"
#include "mta/sending/sender.h"
#include "mta/trial/sink.h"
#include "qmgr/object/catalog.h"

struct call {
    struct mta *mta;
    struct link *link;
    struct packet greeting;
    struct far_end far_end;
};

static qm_status find_channel(const struct call *call, bool sends, const struct object **out,
                              struct fault *fault)
{
    const struct mta *mta = call->mta;
    const char *name = call->greeting.channel;
    const struct object *channel = *out = catalog_find(mta->qmgr, FAMILY_CHANNEL, name);
    if (channel == NULL || channel->kind == KIND_CLUSSDR ||
        !(sends ? channel_sends(channel) : channel_receives(channel)))
        return fault_set(fault, QM_NOT_FOUND, "%s has no channel %s with %s", mta->self.name, name,
                         sends ? "CHLTYPE(SVR) or CHLTYPE(SDR)"
                               : "CHLTYPE(RCVR), CHLTYPE(RQSTR) or CHLTYPE(CLUSRCVR)");
    if (channel_wish(mta, name) == WISH_STOPPED)
        return fault_set(fault, QM_IN_USE, "channel %s is stopped at %s", name, mta->self.name);
    return QM_OK;
}

static struct bundle *bundle_for(const struct call *call, const struct object *channel)
{
    return bundle_new(call->mta, call->link, call->greeting.id.epoch, &call->far_end, channel);
}

static qm_status answer_sender(struct call *call, struct fault *fault)
{
    const struct object *channel = NULL;
    qm_status status = find_channel(call, false, &channel, fault);
    if (status == QM_OK)
        receiver_begin(call->mta, bundle_for(call, channel), &call->greeting);
    return status;
}

static qm_status answer_trial(struct call *call, struct fault *fault)
{
    const struct object *channel = NULL;
    qm_status status = find_channel(call, false, &channel, fault);
    if (status != QM_OK)
        return status;
    return sink_begin(call->mta, call->link, &call->far_end, channel, &call->greeting, fault);
}

/* A queue that also holds messages for others is for the next hop, and only its name shows that. */
static bool is_meant_for(const struct qmgr *qmgr, const char *queue_name, const char *qmgr_name)
{
    if (text_equal(queue_name, qmgr_name))
        return true;
    struct map_cursor cursor = {0};
    bool is_routed = false;
    for (const struct object *queue; (queue = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;) {
        const char *destination = object_text(queue, ATTR_RQMNAME);
        const char *through = object_text(queue, ATTR_XMITQ);
        if (queue->kind != KIND_QREMOTE ||
            !text_equal(through[0] == '\0' ? destination : through, queue_name))
            continue;
        if (!text_equal(destination, qmgr_name))
            return false;
        is_routed = true;
    }
    return is_routed && !text_equal(object_text(catalog_qmgr(qmgr), ATTR_DEFXMITQ), queue_name);
}

/* Being trusted is not enough, or any partner could take another's messages. */
static qm_status serve(const struct call *call, const struct object *channel, struct fault *fault)
{
    const char *queue = object_text(channel, ATTR_XMITQ), *requester = call->far_end.name;
    if (object_text(channel, ATTR_SSLPEER)[0] == '\0' &&
        !is_meant_for(call->mta->qmgr, queue, requester))
        return fault_set(fault, QM_NOT_AUTHORIZED,
                         "channel %s does not carry messages for %s alone; to let it have them "
                         "anyway, give that channel SSLPEER('CN=%s')",
                         channel->name, requester, requester);
    sender_serve(call->mta, channel, bundle_for(call, channel));
    return QM_OK;
}

static qm_status call_back(const struct call *call, const struct object *channel,
                           struct fault *fault)
{
    qm_status status = sender_start(call->mta, channel, fault);
    if (status != QM_OK && status != QM_IN_USE)
        return status;
    carrier_turn_away(call->mta, call->link, call->greeting.id.epoch,
                      farewell_of(MANNER_CALLING_BACK, "it will call back"));
    return QM_OK;
}

static qm_status answer_requester(struct call *call, struct fault *fault)
{
    const struct object *channel = NULL;
    qm_status status = find_channel(call, true, &channel, fault);
    if (status != QM_OK)
        return status;
    return channel->kind == KIND_SERVER ? serve(call, channel, fault)
                                        : call_back(call, channel, fault);
}

/* Trust comes first, so that a stranger learns nothing of which channels there are. */
static qm_status answer(struct call *call, struct fault *fault)
{
    const struct packet *greeting = &call->greeting;
    if (greeting->type == PACKET_CLOSE)
        return fault_set(fault, QM_IO, "the partner said: %s", greeting->farewell.cause);
    if (greeting->type != PACKET_HELLO && greeting->type != PACKET_SUMMON &&
        greeting->type != PACKET_JOIN && greeting->type != PACKET_TRIAL)
        return fault_set(fault, QM_MALFORMED, "the first frame is no greeting");
    qm_status status = far_end_identify(&call->far_end, call->mta, link_stream(call->link),
                                        greeting->channel, fault);
    if (status != QM_OK)
        return status;
    if (!text_equal(call->far_end.name, greeting->from.name))
        return fault_set(fault, QM_NOT_AUTHORIZED, "%s showed the certificate of %s",
                         greeting->from.name, call->far_end.name);
    if (greeting->type == PACKET_JOIN)
        return bundle_admit(call->mta, call->link, greeting, fault);
    if (greeting->type == PACKET_TRIAL)
        return answer_trial(call, fault);
    return greeting->type == PACKET_HELLO ? answer_sender(call, fault)
                                          : answer_requester(call, fault);
}

void greeting_answer(struct mta *mta, struct link *link)
{
    struct call call = {.mta = mta, .link = link};
    struct frame frame;
    struct fault fault;
    link_peek(link, &frame);
    qm_status status = packet_decode(&frame, &(struct seal){0}, &call.greeting, &fault);
    link_consume(link);
    if (status == QM_OK && answer(&call, &fault) == QM_OK)
        return;
    tcp_peer_text(link_stream(link)->socket, call.far_end.address);
    log_warning(mta->self.name, "refused a connection from %s: %s", call.far_end.address,
                fault.text);
    carrier_turn_away(mta, link, call.greeting.id.epoch, abruptly(fault.text));
}
