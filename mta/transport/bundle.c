#include "mta/transport/bundle.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/channel.h"
#include "mta/liaison.h"
#include "mta/transport/approach.h"
#include "mta/trust/trust.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>
#include <string.h>

struct strand {
    struct bundle *bundle;
    struct approach *approach;
    struct carrier *carrier;
    bool has_joined;
};

struct bundle {
    struct mta *mta;
    uint8_t epoch[EPOCH_BYTES];
    char channel[CHANNEL_NAME_BYTES];
    struct far_end far_end;
    struct tuning tuning;
    const struct carrier_handler *handler;
    void *owner;
    void (*watch)(void *watcher, int socket);
    void *watcher;
    bool is_listed; /* In mta->bundles, for joiners to find. */

    bool is_established, receives;
    struct seal seal;
    struct terms terms;
    struct talk *talk; /* The liaison's, or NULL. */

    struct strand strands[MAX_SOCKETS];
    size_t count, next;
};

static void do_without(struct strand *strand, const char *cause)
{
    log_warning(strand->bundle->channel, "goes on without one of its sockets: %s", cause);
    carrier_close(strand->carrier, abruptly(cause));
    strand->carrier = NULL;
}

static void on_packet(void *owner, struct packet *packet)
{
    struct strand *strand = owner;
    if (packet->type == PACKET_NOTE && strand->bundle->talk != NULL)
        strand->bundle->mta->liaison->heard(strand->bundle->talk, packet->note.span);
    else if (strand->has_joined)
        strand->bundle->handler->received(strand->bundle->owner, packet);
    else if (packet->type == PACKET_JOIN)
        strand->has_joined = true;
    else
        do_without(strand, "the partner sent a frame out of turn");
}

static void on_ended(void *owner, const struct farewell *farewell)
{
    struct strand *strand = owner;
    if (strand->has_joined)
        strand->bundle->handler->ended(strand->bundle->owner, farewell);
    else
        do_without(strand, farewell->cause);
}

static void carry(struct strand *strand, struct link *link)
{
    static const struct carrier_handler handler = {on_packet, on_ended};
    const struct bundle *bundle = strand->bundle;
    const struct tuning *tuning = &bundle->tuning;
    int socket = link_stream(link)->socket;
    bool is_granted =
        tcp_set_buffers(socket, tuning->send_buffer_bytes, tuning->receive_buffer_bytes);
    if (bundle->watch != NULL)
        bundle->watch(bundle->watcher, socket);
    else if (!is_granted && strand == bundle->strands)
        log_warning(bundle->channel, "the kernel granted less than SNDBUF or RCVBUF; raise "
                                     "net.core.wmem_max or net.core.rmem_max");
    strand->carrier = carrier_new(bundle->mta, link, bundle->epoch, &handler, strand);
    if (bundle->is_established)
        carrier_establish(strand->carrier, &bundle->seal, &bundle->terms, bundle->receives);
}

static struct strand *add_strand(struct bundle *bundle, bool has_joined)
{
    struct strand *strand = &bundle->strands[bundle->count++];
    *strand = (struct strand){.bundle = bundle, .has_joined = has_joined};
    return strand;
}

static void send_join(const struct strand *strand)
{
    struct packet join = {.type = PACKET_JOIN, .from = strand->bundle->mta->self};
    TEXT_COPY(join.channel, strand->bundle->channel);
    carrier_send(strand->carrier, &join);
}

struct bundle *bundle_new(struct mta *mta, struct link *link, const uint8_t epoch[EPOCH_BYTES],
                          const struct far_end *far_end, const struct object *channel)
{
    struct bundle_trial none = {.tuning = tuning_of(&mta->tuning, channel)};
    return bundle_new_for_trial(mta, link, epoch, far_end, channel, &none);
}

struct bundle *bundle_new_for_trial(struct mta *mta, struct link *link,
                                    const uint8_t epoch[EPOCH_BYTES], const struct far_end *far_end,
                                    const struct object *channel, const struct bundle_trial *trial)
{
    struct bundle *bundle = NEW(struct bundle);
    bundle->mta = mta;
    bundle->far_end = *far_end;
    bundle->tuning = trial->tuning;
    bundle->watch = trial->watch;
    bundle->watcher = trial->watcher;
    memcpy(bundle->epoch, epoch, EPOCH_BYTES);
    TEXT_COPY(bundle->channel, channel->name);
    bundle->is_listed =
        far_end->dialled_port == 0 && map_get(&mta->bundles, MAP_KEY(bundle->epoch)) == NULL;
    if (bundle->is_listed)
        map_add(&mta->bundles, MAP_KEY(bundle->epoch), bundle);
    carry(add_strand(bundle, true), link);
    return bundle;
}

void bundle_assign(struct bundle *bundle, const struct carrier_handler *handler, void *owner)
{
    bundle->handler = handler;
    bundle->owner = owner;
}

static void on_dialled(void *owner, struct link *link, const char *cause)
{
    struct strand *strand = owner;
    const struct bundle *bundle = strand->bundle;
    char name[NAME_BYTES];
    struct fault fault;
    strand->approach = NULL;
    if (link == NULL) {
        do_without(strand, cause);
    } else if (trust_check(bundle->mta, link_stream(link), bundle->channel, name, &fault) !=
               QM_OK) {
        link_free(link);
        do_without(strand, fault.text);
    } else if (!text_equal(name, bundle->far_end.name)) {
        link_free(link);
        do_without(strand, "another queue manager answered it");
    } else {
        carry(strand, link);
        send_join(strand);
    }
}

/* By address, as a host's name may stand for several machines. */
static void widen(struct bundle *bundle)
{
    struct endpoint endpoint = {.port = bundle->far_end.dialled_port};
    TEXT_COPY(endpoint.host, bundle->far_end.address);
    while (bundle->count < bundle->tuning.sockets) {
        struct strand *strand = add_strand(bundle, false);
        strand->approach = approach_dial(bundle->mta, &endpoint, 0, on_dialled, strand);
    }
}

void bundle_establish(struct bundle *bundle, const struct seal *seal, const struct terms *terms,
                      bool receives)
{
    bundle->is_established = true;
    bundle->seal = *seal;
    bundle->terms = *terms;
    bundle->receives = receives;
    for (size_t i = 0; i < bundle->count; i++)
        carrier_establish(bundle->strands[i].carrier, seal, terms, receives);
    if (bundle->far_end.dialled_port != 0)
        widen(bundle);
}

void bundle_open_talk(struct bundle *bundle)
{
    struct liaison *liaison = bundle->mta->liaison;
    const struct object *channel = catalog_find(bundle->mta->qmgr, FAMILY_CHANNEL, bundle->channel);
    if (!channel_is_of_cluster(channel))
        return;
    if (!bundle->receives)
        carrier_expect_notes(bundle->strands[0].carrier);
    bundle->talk = liaison->opened(liaison, bundle, channel);
}

qm_status bundle_admit(struct mta *mta, struct link *link, const struct packet *join,
                       struct fault *fault)
{
    struct bundle *bundle = map_get(&mta->bundles, MAP_KEY(join->id.epoch));
    if (bundle == NULL || !text_equal(bundle->far_end.name, join->from.name) ||
        !text_equal(bundle->channel, join->channel))
        return fault_set(fault, QM_NOT_FOUND, "the epoch that it would join is over");
    if (bundle->count == MAX_SOCKETS)
        return fault_set(fault, QM_TOO_BIG, "a channel may have %d sockets", MAX_SOCKETS);
    struct strand *strand = add_strand(bundle, true);
    carry(strand, link);
    send_join(strand);
    return QM_OK;
}

void bundle_send(struct bundle *bundle, struct packet *packet)
{
    struct strand *strand = bundle->strands;
    if (packet->type == PACKET_BATCH) {
        do
            strand = &bundle->strands[bundle->next++ % bundle->count];
        while (!strand->has_joined);
    }
    carrier_send(strand->carrier, packet);
}

void bundle_probe(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++)
        if (bundle->strands[i].has_joined)
            carrier_probe(bundle->strands[i].carrier);
}

void bundle_close(struct bundle *bundle, struct farewell farewell)
{
    if (bundle == NULL)
        return;
    if (bundle->talk != NULL)
        bundle->mta->liaison->closed(bundle->talk);
    for (size_t i = 0; i < bundle->count; i++) {
        approach_cancel(bundle->strands[i].approach);
        carrier_close(bundle->strands[i].carrier, farewell);
    }
    if (bundle->is_listed)
        map_remove(&bundle->mta->bundles, MAP_KEY(bundle->epoch));
    free(bundle);
}

const uint8_t *bundle_epoch(const struct bundle *bundle)
{
    return bundle->epoch;
}

const struct far_end *bundle_far_end(const struct bundle *bundle)
{
    return &bundle->far_end;
}

const struct tuning *bundle_tuning(const struct bundle *bundle)
{
    return &bundle->tuning;
}

struct bundle_report bundle_report(const struct bundle *bundle)
{
    struct bundle_report report = {.first = carrier_report(bundle->strands[0].carrier)};
    for (size_t i = 0; i < bundle->count; i++)
        report.sockets += bundle->strands[i].has_joined;
    return report;
}
