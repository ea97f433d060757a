#include "mta/ping.h"

#include "base/text.h"
#include "mta/transport/approach.h"
#include "mta/transport/carrier.h"
#include "mta/trust.h"

#include <stdlib.h>

struct ping {
    struct mta *mta;
    struct list_node node;
    struct packet hello;
    struct approach *approach;
    struct carrier *carrier;
    ping_callback *finished;
    void *context;
};

static void end(void *owner, const char *cause)
{
    struct ping *ping = owner;
    approach_cancel(ping->approach);
    carrier_close(ping->carrier, cause == NULL ? "it was a ping" : cause);
    list_remove(&ping->node);
    ping->finished(ping->context, cause);
    free(ping);
}

static void on_packet(void *owner, struct packet *packet)
{
    end(owner, packet->type == PACKET_ACCEPT ? NULL : "the partner sent a frame out of turn");
}

static void on_dialled(void *owner, struct link *link, const char *cause)
{
    static const struct carrier_handler handler = {on_packet, end, end};
    struct ping *ping = owner;
    ping->approach = NULL;
    if (link == NULL) {
        end(ping, cause);
        return;
    }
    struct fault fault;
    char partner[NAME_BYTES];
    uint8_t epoch[EPOCH_BYTES];
    qm_status status =
        trust_check(ping->mta, link_stream(link), ping->hello.channel, partner, &fault);
    random_fill(epoch, sizeof epoch);
    ping->carrier = carrier_new(ping->mta, link, epoch, &handler, ping);
    if (status == QM_OK)
        carrier_send(ping->carrier, &ping->hello);
    else
        end(ping, fault.text);
}

qm_status ping_start(struct mta *mta, const struct object *channel, ping_callback *finished,
                     void *context, struct fault *fault)
{
    struct endpoint endpoint;
    qm_status status = endpoint_parse(object_text(channel, ATTR_CONNAME), &endpoint, fault);
    if (status != QM_OK)
        return status;
    struct ping *ping = NEW(struct ping);
    *ping = (struct ping){
        .mta = mta,
        .hello = {.type = PACKET_HELLO, .from = mta->self, .terms = channel_terms(mta, channel)},
        .finished = finished,
        .context = context};
    TEXT_COPY(ping->hello.channel, channel->name);
    list_append(&mta->pings, &ping->node);
    ping->approach = approach_dial(mta, &endpoint, 0, on_dialled, ping);
    return QM_OK;
}

void pings_end(struct mta *mta)
{
    LIST_EACH (ping, &mta->pings, struct ping, node)
        end(ping, "the queue manager is stopping");
}
