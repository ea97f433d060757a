#include "mta/sending/sender.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/sending/dispatch.h"
#include "mta/transport/dialler.h"
#include "qmgr/client/get/get.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

enum phase {
    PHASE_AT_REST, /* Stopped, or a server that nobody has called. */
    PHASE_ACTIVE,
    PHASE_DOZING,   /* After DISCINT, until there is a message. */
    PHASE_STOPPING, /* Its epoch is finishing, */
    PHASE_RENEWING, /* and another is to follow. */
};

struct sender {
    struct mta *mta;
    struct ledger ledger;
    enum phase phase;
    struct dialler dialler;
    struct dispatch *dispatch;
    struct client *watcher; /* While it dozes. */
    struct get watch;
};

static const char *name_of(const struct sender *sender)
{
    return sender->ledger.channel;
}

static struct sender *find(const struct mta *mta, const char *name)
{
    return map_get(&mta->senders, span_of_text(name));
}

static void come_to_rest(struct sender *sender, const char *cause_for_partner)
{
    dialler_cancel(&sender->dialler);
    dispatch_free(sender->dispatch, cause_for_partner);
    get_cancel(&sender->watch);
    client_close(sender->watcher);
    sender->dispatch = NULL;
    sender->watcher = NULL;
    sender->phase = PHASE_AT_REST;
}

/* A server that was not started waits to be called. */
static bool dials(const struct sender *sender)
{
    return channel_wish(sender->mta, name_of(sender)) == WISH_STARTED;
}

static void launch(struct sender *sender, const char *cause_for_partner, bool after_a_pause)
{
    come_to_rest(sender, cause_for_partner);
    if (!dials(sender))
        return;
    sender->phase = PHASE_ACTIVE;
    dialler_begin(&sender->dialler, after_a_pause);
}

static void fail(struct sender *sender, const char *cause)
{
    come_to_rest(sender, cause);
    if (!dials(sender)) {
        log_info(name_of(sender), "ended: %s", cause);
        return;
    }
    sender->phase = PHASE_ACTIVE;
    dialler_note_failure(&sender->dialler, cause);
}

static void on_ended(void *owner, const struct farewell *farewell)
{
    struct sender *sender = owner;
    if (sender->phase == PHASE_STOPPING)
        sender_stop(sender->mta, name_of(sender), true);
    else if (sender->phase == PHASE_RENEWING || farewell->manner == MANNER_COME_AGAIN)
        launch(sender, farewell->cause, sender->phase != PHASE_RENEWING);
    else
        fail(sender, farewell->cause);
}

static void on_healthy(void *owner)
{
    dialler_note_health(&((struct sender *)owner)->dialler);
}

static void on_stirred(struct get *watch)
{
    delivery_free(&watch->delivery);
    launch(QM_OWNER(watch, struct sender, watch), "", false);
}

/* It browses for the next message, so it needs no trigger. */
static void on_idle(void *owner)
{
    struct sender *sender = owner;
    const struct object *channel = catalog_find(sender->mta->qmgr, FAMILY_CHANNEL, name_of(sender));
    struct queue_name name = channel_queue_name(channel);
    struct open_request open = {
        .object_type = MQOT_Q, .name = name.text, .qmgr_name = "", .options = MQOO_BROWSE};
    struct get_request request = {.options = MQGMO_BROWSE_FIRST | MQGMO_WAIT,
                                  .wait_ms = MQWI_UNLIMITED};
    struct handle *queue = NULL;
    come_to_rest(sender, "it has been idle for DISCINT");
    log_info(name_of(sender), "idle for DISCINT, and disconnected until there is a message");
    sender->phase = PHASE_DOZING;
    sender->watch = (struct get){0};
    sender->watcher = client_open(sender->mta->qmgr, &queue_manager_itself, channel->name);
    if (handle_open(sender->watcher, &open, &queue) != MQRC_NONE ||
        get_start(&sender->watch, queue, &request, on_stirred))
        on_stirred(&sender->watch);
}

static void begin_epoch(struct sender *sender, struct bundle *bundle)
{
    static const struct dispatch_handler handler = {on_healthy, on_idle, on_ended};
    struct fault fault;
    sender->phase = PHASE_ACTIVE;
    sender->dispatch =
        dispatch_begin(sender->mta, bundle, &sender->ledger, &handler, sender, &fault);
    if (sender->dispatch == NULL)
        fail(sender, fault.text);
}

static void on_answered(struct dialler *dialler, struct bundle *bundle)
{
    begin_epoch(QM_OWNER(dialler, struct sender, dialler), bundle);
}

static struct sender *find_or_add(struct mta *mta, const char *name)
{
    struct sender *sender = find(mta, name);
    if (sender == NULL) {
        sender = NEW(struct sender);
        sender->mta = mta;
        sender->ledger.qmgr = mta->qmgr;
        TEXT_COPY(sender->ledger.channel, name);
        sender->dialler =
            (struct dialler){.mta = mta, .channel = name_of(sender), .answered = on_answered};
        map_add(&mta->senders, span_of_text(name), sender);
    }
    return sender;
}

void sender_serve(struct mta *mta, const struct object *channel, struct bundle *bundle)
{
    struct sender *sender = find_or_add(mta, channel->name);
    come_to_rest(sender, "a requester has connected");
    dialler_note_health(&sender->dialler);
    sender->dialler.state = CHANNEL_BINDING;
    begin_epoch(sender, bundle);
}

static struct channel_status status_of(const struct sender *sender, const struct object *channel)
{
    const struct ledger *ledger = &sender->ledger;
    struct channel_status status = {.definition = channel,
                                    .state = sender->dialler.state,
                                    .partner = ledger->partner,
                                    .address = object_text(channel, ATTR_CONNAME),
                                    .last_error = sender->dialler.last_error.text,
                                    .messages = ledger->confirmed_messages,
                                    .batches = ledger->confirmed_batches,
                                    .batches_in_doubt = ledger->batches.count,
                                    .last_batch_ms = ledger->last_confirm_ms};
    dispatch_describe(sender->dispatch, &status);
    if (sender->phase == PHASE_STOPPING)
        status.state = CHANNEL_STOPPING;
    else if (sender->phase == PHASE_RENEWING)
        status.state = CHANNEL_BINDING;
    else if (sender->phase != PHASE_ACTIVE)
        status.state = channel_wish(sender->mta, channel->name) == WISH_STOPPED ? CHANNEL_STOPPED
                                                                                : CHANNEL_INACTIVE;
    return status;
}

qm_status sender_start(struct mta *mta, const struct object *channel, struct fault *fault)
{
    struct sender *sender = find_or_add(mta, channel->name);
    enum channel_state state = status_of(sender, channel).state;
    if (state == CHANNEL_RUNNING || state == CHANNEL_PAUSED || state == CHANNEL_BINDING)
        return fault_set(fault, QM_IN_USE, "channel %s is already started", channel->name);
    qm_status status = dispatch_check_queue(mta, channel, fault);
    if (status != QM_OK)
        return status;
    channel_set_wish(mta, channel->name,
                     object_text(channel, ATTR_CONNAME)[0] == '\0' ? WISH_NONE : WISH_STARTED);
    if (sender->phase == PHASE_STOPPING)
        sender->phase = PHASE_RENEWING;
    else
        launch(sender, "the sender is calling anew", false);
    return QM_OK;
}

void sender_resume(struct mta *mta, const char *name)
{
    struct sender *sender = find_or_add(mta, name);
    if (sender->phase == PHASE_AT_REST)
        launch(sender, "", false);
}

void sender_stop(struct mta *mta, const char *name, bool is_forced)
{
    static const char cause[] = "the sending channel was stopped";
    struct sender *sender = find(mta, name);
    if (sender == NULL)
        return;
    sender->phase = PHASE_STOPPING;
    if (!is_forced && dispatch_finish(sender->dispatch, cause))
        return;
    come_to_rest(sender, cause);
    dialler_note_health(&sender->dialler);
    log_info(name, "stopped");
}

void sender_renew(struct mta *mta, const char *name, const char *cause)
{
    struct sender *sender = find(mta, name);
    if (sender == NULL || sender->phase == PHASE_STOPPING)
        return;
    enum channel_state state =
        status_of(sender, catalog_find(mta->qmgr, FAMILY_CHANNEL, name)).state;
    if (dispatch_finish(sender->dispatch, cause))
        sender->phase = PHASE_RENEWING;
    else if (state != CHANNEL_STOPPED)
        launch(sender, cause, false);
    if (state == CHANNEL_RETRYING)
        sender->dialler.state = state; /* So that a script's START, next, does not fail. */
}

qm_status sender_resolve(struct mta *mta, const char *name, bool have_arrived, struct fault *fault)
{
    struct sender *sender = find(mta, name);
    if (sender == NULL || sender->ledger.batches.count == 0)
        return QM_OK;
    if (sender->phase != PHASE_STOPPING &&
        status_of(sender, catalog_find(mta->qmgr, FAMILY_CHANNEL, name)).bundle != NULL)
        return fault_set(fault, QM_IN_USE,
                         "channel %s is running, and will settle its batches itself", name);
    log_warning(name, "an administrator has %s %zu batches that were in doubt",
                have_arrived ? "discarded" : "returned", sender->ledger.batches.count);
    launch(sender, "the channel was resolved", false);
    if (have_arrived)
        ledger_confirm_all(&sender->ledger);
    ledger_return_all(&sender->ledger);
    return QM_OK;
}

static void sender_free(struct sender *sender)
{
    come_to_rest(sender, "the queue manager is stopping");
    map_remove(&sender->mta->senders, span_of_text(name_of(sender)));
    ledger_free(&sender->ledger);
    free(sender);
}

void sender_forget(struct mta *mta, const char *name)
{
    struct sender *sender = find(mta, name);
    if (sender != NULL)
        sender_free(sender);
    ledger_erase(mta->qmgr, name);
}

size_t sender_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                     void *context)
{
    const struct sender *sender = find(mta, channel->name);
    if (sender == NULL)
        return 0;
    struct channel_status status = status_of(sender, channel);
    if (status.state == CHANNEL_INACTIVE && status.batches_in_doubt == 0)
        return 0;
    visit(context, &status);
    return 1;
}

static void recover_batch(void *mta, struct unit *unit)
{
    struct batch_tag tag;
    if (ledger_read_tag(unit, &tag))
        ledger_adopt(&find_or_add(mta, tag.channel)->ledger, unit, &tag);
}

void senders_recover(struct mta *mta)
{
    units_each_prepared(mta->qmgr, recover_batch, mta);
}

void senders_free(struct mta *mta)
{
    struct map_cursor cursor = {0};
    for (struct sender *sender; (sender = map_next(&mta->senders, &cursor)) != NULL;)
        sender_free(sender);
    map_free(&mta->senders);
}
