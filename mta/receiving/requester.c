#include "mta/receiving/requester.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/receiving/receiver.h"
#include "mta/transport/dialler.h"

#include <stdlib.h>

struct requester {
    char name[CHANNEL_NAME_BYTES];
    struct dialler dialler;
    struct bundle *bundle; /* From the summons until the answer. */
    bool is_receiving;
};

static struct requester *find(const struct mta *mta, const char *name)
{
    return map_get(&mta->requesters, span_of_text(name));
}

static void hang_up(struct requester *requester, const char *cause)
{
    dialler_cancel(&requester->dialler);
    bundle_close(requester->bundle, abruptly(cause));
    requester->bundle = NULL;
}

static void requester_free(struct requester *requester)
{
    hang_up(requester, "the requester was stopped");
    map_remove(&requester->dialler.mta->requesters, span_of_text(requester->name));
    free(requester);
}

static void fail(struct requester *requester, const char *cause)
{
    hang_up(requester, cause);
    dialler_note_failure(&requester->dialler, cause);
}

static void on_packet(void *owner, struct packet *hello)
{
    struct requester *requester = owner;
    struct bundle *bundle = requester->bundle;
    if (hello->type != PACKET_HELLO || !text_equal(hello->channel, requester->name) ||
        !text_equal(hello->from.name, bundle_far_end(bundle)->name)) {
        fail(requester, "the partner's greeting does not fit its certificate and the channel");
        return;
    }
    requester->bundle = NULL;
    dialler_note_health(&requester->dialler);
    receiver_begin(requester->dialler.mta, bundle, hello);
    requester->is_receiving = true;
}

static void on_ended(void *owner, const struct farewell *farewell)
{
    struct requester *requester = owner;
    if (farewell->manner != MANNER_CALLING_BACK) {
        fail(requester, farewell->cause);
        return;
    }
    log_info(requester->name, "%s will call back", bundle_far_end(requester->bundle)->name);
    channel_set_wish(requester->dialler.mta, requester->name, WISH_NONE);
    requester_free(requester);
}

static void on_answered(struct dialler *dialler, struct bundle *bundle)
{
    static const struct carrier_handler handler = {on_packet, on_ended};
    struct requester *requester = QM_OWNER(dialler, struct requester, dialler);
    struct packet summons = {.type = PACKET_SUMMON, .from = dialler->mta->self};
    TEXT_COPY(summons.channel, requester->name);
    requester->bundle = bundle;
    bundle_assign(bundle, &handler, requester);
    bundle_send(bundle, &summons);
}

qm_status requester_start(struct mta *mta, const struct object *channel, struct fault *fault)
{
    struct requester *requester = find(mta, channel->name);
    if (requester != NULL &&
        (requester->is_receiving || requester->dialler.state == CHANNEL_BINDING))
        return fault_set(fault, QM_IN_USE, "channel %s is already started", channel->name);
    if (requester == NULL) {
        requester = NEW(struct requester);
        TEXT_COPY(requester->name, channel->name);
        requester->dialler =
            (struct dialler){.mta = mta, .channel = requester->name, .answered = on_answered};
        map_add(&mta->requesters, span_of_text(channel->name), requester);
    }
    channel_set_wish(mta, channel->name, WISH_STARTED);
    requester_renew(mta, channel->name);
    return QM_OK;
}

void requester_renew(struct mta *mta, const char *name)
{
    struct requester *requester = find(mta, name);
    if (requester == NULL || requester->is_receiving)
        return;
    hang_up(requester, "the requester is calling anew");
    dialler_begin(&requester->dialler, false);
}

void requester_stop(struct mta *mta, const char *name)
{
    struct requester *requester = find(mta, name);
    if (requester != NULL)
        requester_free(requester);
}

void requesters_free(struct mta *mta)
{
    struct map_cursor cursor = {0};
    for (struct requester *requester; (requester = map_next(&mta->requesters, &cursor)) != NULL;)
        requester_free(requester);
    map_free(&mta->requesters);
}

void requester_note_end(struct mta *mta, const char *name, const struct farewell *farewell)
{
    struct requester *requester = find(mta, name);
    if (requester == NULL || !requester->is_receiving)
        return;
    requester->is_receiving = false;
    if (farewell->manner == MANNER_ABRUPT)
        dialler_note_failure(&requester->dialler, farewell->cause);
    else
        dialler_begin(&requester->dialler, true);
}

size_t requester_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                        void *context)
{
    const struct requester *requester = find(mta, channel->name);
    size_t count = receivers_report(mta, channel, visit, context);
    if (requester == NULL || requester->is_receiving)
        return count;
    visit(context, &(struct channel_status){.definition = channel,
                                            .state = requester->dialler.state,
                                            .partner = "",
                                            .address = object_text(channel, ATTR_CONNAME),
                                            .last_error = requester->dialler.last_error.text});
    return count + 1;
}
