/* DISPLAY CHSTATUS and LSSTATUS. */
#include "admin/mqsc/show/showing.h"
#include "mta/channel.h"
#include "mta/listener.h"
#include "mta/transport/bundle.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/queue.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const channel_status_columns[] = {
    "BATCHES", "BATCHSZ",  "BLOCKSIZE", "CHANNEL",  "CHLTYPE",  "CONNAME",   "CONNAME()", "CURRENT",
    "HBINT",   "INDOUBT",  "LASTERR",   "LSTMSGDA", "LSTMSGTI", "MAXMSGL",   "MONITOR",   "MSGAGE",
    "MSGS",    "NPMSPEED", "RCVBUF",    "RQMNAME",  "SAVED",    "SENDDELAY", "SILENCE",   "SNDBUF",
    "SOCKETS", "STATUS",   "SUBSTATE",  "XMITQ",    "XMITQ()",  "XQMSGSA",   NULL};

static const char *substate_of(const struct channel_status *status)
{
    if (status->state == CHANNEL_BINDING)
        return "NETCONNECT";
    if (status->state == CHANNEL_PAUSED)
        return "MQPUT";
    if (status->state != CHANNEL_RUNNING)
        return "";
    return channel_sends(status->definition) && status->batches_in_doubt == 0 ? "MQGET" : "RECEIVE";
}

static void show_sender(struct showing *showing, const struct object *channel)
{
    struct queue_name name = channel_queue_name(channel);
    const struct object *object =
        catalog_find(showing->execution->admin->qmgr, FAMILY_QUEUE, name.text);
    const struct queue *queue = object == NULL ? NULL : object->queue;
    uint64_t age_seconds = queue == NULL ? 0 : (uint64_t)queue_oldest_age_ms(queue) / 1000;
    show_text(showing, "XMITQ", ITEM_USUAL, name.text);
    show_count(showing, "XQMSGSA", ITEM_ON_REQUEST, queue == NULL ? 0 : queue->available);
    show_count(showing, "MSGAGE", age_seconds > 0 ? ITEM_USUAL : ITEM_ON_REQUEST, age_seconds);
}

/* What the two ends have agreed; until they have, what this one would like. */
static void show_terms(struct showing *showing, const struct channel_status *status)
{
    struct terms terms = status->terms == NULL
                             ? channel_terms(showing->execution->admin->mta, status->definition)
                             : *status->terms;
    show_count(showing, "BATCHSZ", ITEM_ON_REQUEST, terms.batch_messages);
    show_count(showing, "HBINT", ITEM_ON_REQUEST, terms.heartbeat_seconds);
    show_count(showing, "MAXMSGL", ITEM_ON_REQUEST, terms.max_message_bytes);
    show_text(showing, "NPMSPEED", ITEM_ON_REQUEST, terms.is_fast ? "FAST" : "NORMAL");
}

static void show_sockets(struct showing *showing, const struct channel_status *status)
{
    struct bundle_report report = bundle_report(status->bundle);
    show_count(showing, "SOCKETS", ITEM_ON_REQUEST, report.sockets);
    show_count(showing, "SNDBUF", ITEM_ON_REQUEST, report.first.send_buffer_bytes);
    show_count(showing, "RCVBUF", ITEM_ON_REQUEST, report.first.receive_buffer_bytes);
    show_count(showing, "SILENCE", ITEM_ON_REQUEST, (uint64_t)report.first.silent_ms / 1000);
    if (!channel_sends(status->definition))
        return;
    show_count(showing, "SENDDELAY", ITEM_ON_REQUEST, bundle_tuning(status->bundle)->delay_us);
    show_count(showing, "BLOCKSIZE", ITEM_ON_REQUEST, bundle_tuning(status->bundle)->block_bytes);
}

/* CONNAME(x) and XMITQ(x) choose among the instances. */
static bool is_chosen(const struct command *command, const char *word, const char *value)
{
    const struct term *term = command_term(command, word);
    return term == NULL || (term->values.count == 1 && name_matches(term->values.items[0], value));
}

static void show_instance(void *context, const struct channel_status *status)
{
    struct showing *showing = context;
    const struct object *channel = status->definition;
    if (!is_chosen(showing->command, "CONNAME", status->address) ||
        !is_chosen(showing->command, "XMITQ", channel_queue_name(channel).text))
        return;
    const char *view = command_word(showing->command, "SAVED") == NULL ? "CURRENT" : "SAVED";
    show_text(showing, "CHANNEL", ITEM_HEADING, channel->name);
    show_text(showing, "CHLTYPE", ITEM_HEADING, kind_defs[channel->kind].word);
    show_text(showing, "CONNAME", ITEM_USUAL, status->address);
    show_worded(showing, view, ITEM_USUAL, view, "YES");
    show_text(showing, "RQMNAME", ITEM_USUAL, status->partner);
    show_text(showing, "STATUS", ITEM_USUAL, channel_state_name(status->state));
    show_text(showing, "SUBSTATE", ITEM_USUAL, substate_of(status));
    show_text(showing, "LASTERR", status->last_error[0] == '\0' ? ITEM_ON_REQUEST : ITEM_USUAL,
              status->last_error);
    show_text(showing, "INDOUBT", ITEM_ON_REQUEST, status->batches_in_doubt > 0 ? "YES" : "NO");
    show_count(showing, "BATCHES", ITEM_ON_REQUEST, status->batches);
    show_count(showing, "MSGS", ITEM_ON_REQUEST, status->messages);
    show_moment(showing, "LSTMSGDA", "LSTMSGTI", status->last_batch_ms);
    show_terms(showing, status);
    if (status->bundle != NULL)
        show_sockets(showing, status);
    if (channel_sends(channel))
        show_sender(showing, channel);
    showing_next(showing);
}

enum outcome run_display_channel_status(struct execution *execution, const struct command *command)
{
    struct showing showing = {
        .execution = execution, .command = command, .number = 8417, .title = "Channel Status"};
    struct object_list channels = execution_list(execution, FAMILY_CHANNEL, command->name);
    for (size_t i = 0; i < channels.count; i++)
        if (command_suits(command, channels.items[i]))
            channel_each_status(execution->admin->mta, channels.items[i], show_instance, &showing);
    free(channels.items);
    if (showing.count > 0)
        return OUTCOME_DONE;
    report_done(execution, 8420, "Channel Status not found");
    return OUTCOME_FAILED;
}

const char *const listener_status_columns[] = {"BACKLOG", "CONTROL", "DESCR",   "IPADDR", "PID",
                                               "PORT",    "STATUS",  "TRPTYPE", NULL};

static void show_listener(struct showing *showing, const struct object *listener,
                          const char *address)
{
    enum prominence detail =
        strchr(showing->command->name, '*') == NULL && showing->command->shown.count == 0
            ? ITEM_USUAL
            : ITEM_ON_REQUEST;
    const char *opening = strrchr(address, '(');
    char *host = memory_copy(address, (size_t)(opening - address));
    static const char *const controls[] = {[MQSVC_CONTROL_Q_MGR] = "QMGR",
                                           [MQSVC_CONTROL_Q_MGR_START] = "STARTONLY",
                                           [MQSVC_CONTROL_MANUAL] = "MANUAL"};
    show_text(showing, "LISTENER", ITEM_HEADING, listener->name);
    show_text(showing, "STATUS", ITEM_HEADING, "RUNNING");
    show_count(showing, "PID", ITEM_USUAL, (uint64_t)getpid());
    show_count(showing, "BACKLOG", detail, (uint64_t)object_number(listener, ATTR_BACKLOG));
    show_text(showing, "CONTROL", detail, controls[object_number(listener, ATTR_CONTROL)]);
    show_text(showing, "DESCR", detail, object_text(listener, ATTR_DESCR));
    show_text(showing, "IPADDR", detail, host);
    show_count(showing, "PORT", detail, strtoull(opening + 1, NULL, 10));
    show_text(showing, "TRPTYPE", detail, "TCP");
    showing_next(showing);
    free(host);
}

enum outcome run_display_listener_status(struct execution *execution, const struct command *command)
{
    struct showing showing = {
        .execution = execution, .command = command, .number = 8631, .title = "listener status"};
    struct object_list listeners = execution_list(execution, FAMILY_LISTENER, command->name);
    for (size_t i = 0; i < listeners.count; i++) {
        const char *address = listener_address(execution->admin->mta, listeners.items[i]->name);
        if (address != NULL)
            show_listener(&showing, listeners.items[i], address);
    }
    free(listeners.items);
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8147, "no such listener is running");
}
