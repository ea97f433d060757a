#include "mta/ping.h"

#include "base/text.h"
#include "mta/transport/dialler.h"

#include <stdlib.h>

struct ping {
    struct list_node node;
    char channel[CHANNEL_NAME_BYTES];
    struct terms terms;
    struct dialler dialler;
    struct bundle *bundle;
    ping_callback *finished;
    void *context;
};

static void end(struct ping *ping, const char *cause)
{
    dialler_cancel(&ping->dialler);
    bundle_close(ping->bundle, abruptly(cause == NULL ? "it was a ping" : cause));
    list_remove(&ping->node);
    ping->finished(ping->context, cause);
    free(ping);
}

static void on_packet(void *ping, struct packet *packet)
{
    end(ping, packet->type == PACKET_ACCEPT ? NULL : "the partner sent a frame out of turn");
}

static void on_ended(void *owner, const struct farewell *farewell)
{
    struct ping *ping = owner;
    bundle_close(ping->bundle, *farewell);
    ping->bundle = NULL;
    dialler_note_failure(&ping->dialler, farewell->cause);
}

static void on_answered(struct dialler *dialler, struct bundle *bundle)
{
    static const struct carrier_handler handler = {on_packet, on_ended};
    struct ping *ping = QM_OWNER(dialler, struct ping, dialler);
    struct packet hello = {.type = PACKET_HELLO, .from = dialler->mta->self, .terms = ping->terms};
    TEXT_COPY(hello.channel, ping->channel);
    ping->bundle = bundle;
    bundle_assign(bundle, &handler, ping);
    bundle_send(bundle, &hello);
}

static void on_missed(struct dialler *dialler)
{
    end(QM_OWNER(dialler, struct ping, dialler), dialler->last_error.text);
}

qm_status ping_start(struct mta *mta, const struct object *channel, ping_callback *finished,
                     void *context, struct fault *fault)
{
    struct endpoint endpoint;
    if (endpoint_parse_nth(object_text(channel, ATTR_CONNAME), 0, &endpoint, fault) != QM_OK)
        return fault_set(fault, QM_INVALID, "the channel has no CONNAME to call");
    struct ping *ping = NEW(struct ping);
    *ping = (struct ping){.terms = channel_terms(mta, channel),
                          .dialler = {.mta = mta,
                                      .channel = ping->channel,
                                      .answered = on_answered,
                                      .missed = on_missed},
                          .finished = finished,
                          .context = context};
    TEXT_COPY(ping->channel, channel->name);
    list_append(&mta->pings, &ping->node);
    dialler_begin(&ping->dialler, false);
    return QM_OK;
}

void pings_end(struct mta *mta, const char *channel_pattern, const char *cause)
{
    LIST_EACH (ping, &mta->pings, struct ping, node)
        if (name_matches(channel_pattern, ping->channel))
            end(ping, cause);
}
