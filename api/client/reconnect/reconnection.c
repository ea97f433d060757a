#include "api/client/reconnect/reconnection.h"

#include "api/client/cause.h"
#include "api/client/opened.h"
#include "api/client/reconnect/keepsake.h"
#include "api/client/reconnect/setting.h"
#include "base/clock.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_DELAY_MS = 50, LONGEST_DELAY_MS = 2000, DELAY_SHARE = 100 };

/* The request that was on its way. */
struct stranded {
    enum mqi_frame type;
    struct writer body;
    MQLONG generation;
    uint64_t number;
    MQBYTE16 qmgr_id;
    int64_t called_ms; /* By the wall clock, which goes on while the machine sleeps. */
};

/* Gives the delay that the handler asks for. */
static MQLONG tell(struct conversation *conversation, MQLONG reason, MQLONG delay_ms)
{
    const MQCBD *handler = &conversation->consumers.event_handler;
    MQCBC context = consumers_context(MQCBCT_EVENT_CALL, MQHO_NONE, reason,
                                      reason == MQRC_RECONNECT_FAILED ? MQCS_STOPPED : MQCS_NONE);
    context.ReconnectDelay = delay_ms;
    if (handler->CallbackFunction == NULL)
        return delay_ms;
    return consumers_call(conversation, handler, context, NULL, NULL).ReconnectDelay;
}

/* A handshake that is cut short looks like one that is refused. */
static bool may_pass(MQLONG reason)
{
    static const MQLONG passing[] = {MQRC_CONNECTION_BROKEN,        MQRC_Q_MGR_NOT_AVAILABLE,
                                     MQRC_HOST_NOT_AVAILABLE,       MQRC_Q_MGR_QUIESCING,
                                     MQRC_CHANNEL_NOT_AVAILABLE,    MQRC_MAX_CONNS_LIMIT_REACHED,
                                     MQRC_SSL_INITIALIZATION_ERROR, MQRC_Q_MGR_NAME_ERROR};
    for (size_t i = 0; i < QM_COUNT(passing); i++)
        if (passing[i] == reason)
            return true;
    return false;
}

static MQLONG try_place(struct conversation *conversation, size_t place)
{
    struct reconnection *reconnection = conversation->reconnection;
    struct itinerary *itinerary = &reconnection->itinerary;
    itinerary->hello.session.last_handle = conversation->last_handle;
    MQLONG reason =
        binding_return(conversation, itinerary, place, clock_steady_ms() - reconnection->since_ms,
                       &reconnection->outcome);
    return reason == MQRC_NONE ? keepsakes_restore(conversation, &reconnection->culprit) : reason;
}

/* The place that was lost comes last, as it may be silent. */
static MQLONG try_each_place(struct conversation *conversation)
{
    const struct itinerary *itinerary = &conversation->reconnection->itinerary;
    size_t count = itinerary_length(itinerary), lost = itinerary->place;
    MQLONG reason = MQRC_CONNECTION_BROKEN;
    for (size_t i = 1; i <= count && may_pass(reason); i++)
        if ((reason = try_place(conversation, (lost + i) % count)) != MQRC_NONE)
            line_hang_up(&conversation->line);
    return reason;
}

/* Returns false if the bell rang first. */
static bool pause_until(int64_t due_ms, int bell)
{
    for (int64_t left_ms = QM_MAX(due_ms - clock_steady_ms(), 0);;) {
        if (poll(&(struct pollfd){bell, POLLIN, 0}, 1, (int)left_ms) > 0)
            return false;
        if ((left_ms = due_ms - clock_steady_ms()) <= 0)
            return true;
    }
}

/* Quick while a failover may be under way, and then ever more sparing. The first round is at once.
 */
static MQLONG plan_round(struct conversation *conversation, bool is_first)
{
    struct reconnection *reconnection = conversation->reconnection;
    int64_t spent_ms = clock_steady_ms() - reconnection->since_ms;
    int64_t left_ms = reconnection->timeout_ms - spent_ms;
    struct fault last;
    fault_set(&last, QM_IO, "%s", last_cause());
    if (left_ms <= 0 && !is_first)
        return refuse(MQRC_RECONNECT_TIMED_OUT, "%lld seconds have passed: %s",
                      (long long)reconnection->timeout_ms / 1000, last.text);
    int64_t usual_ms = QM_MIN(FIRST_DELAY_MS + spent_ms / DELAY_SHARE, LONGEST_DELAY_MS);
    MQLONG delay_ms =
        tell(conversation, AS_WARNING(MQRC_RECONNECTING), is_first ? 0 : (MQLONG)usual_ms);
    if (delay_ms < 0)
        return refuse(MQRC_RECONNECT_FAILED, "the event handler said not to: %s", last.text);
    reconnection->next_round_ms = clock_steady_ms() + QM_MIN(delay_ms, left_ms);
    return MQRC_NONE;
}

/* After MQI_CANCELLED the next call carries on where this one stopped. */
static MQLONG search(struct conversation *conversation, int bell)
{
    struct reconnection *reconnection = conversation->reconnection;
    MQLONG reason = MQRC_NONE;
    if (reconnection->since_ms == 0) {
        reconnection->since_ms = clock_steady_ms();
        reason = plan_round(conversation, true);
    }
    while (reason == MQRC_NONE) {
        if (conversation->line.is_final) /* Sent away while it restored its handles, say. */
            return refuse(MQRC_CONNECTION_BROKEN, "the connection has been ended for good");
        if (!pause_until(reconnection->next_round_ms, bell))
            return MQI_CANCELLED;
        if (!may_pass(reason = try_each_place(conversation)))
            break;
        reason = plan_round(conversation, false);
    }
    return reason;
}

static MQLONG report_failure(const struct reconnection *reconnection)
{
    return refuse(MQRC_RECONNECT_FAILED, "could not reconnect (%s): %s",
                  reason_name(reconnection->failure), reconnection->cause.text);
}

static MQLONG reconnect(struct conversation *conversation, int bell)
{
    struct reconnection *reconnection = conversation->reconnection;
    LIST_EACH (opened, &conversation->opened, struct opened, node)
        opened_forget_ahead(opened);
    MQLONG reason = search(conversation, bell);
    if (reason == MQI_CANCELLED)
        return reason;
    if (reason == MQRC_NONE) {
        reconnection->since_ms = 0;
        tell(conversation, MQRC_RECONNECTED, 0);
        return MQRC_NONE;
    }
    conversation->line.is_final = true;
    reconnection->failure = reason;
    fault_set(&reconnection->cause, QM_IO, "%s", last_cause());
    tell(conversation, MQRC_RECONNECT_FAILED, 0);
    return report_failure(reconnection);
}

static bool find_reply(const struct reconnection *reconnection, const struct stranded *stranded,
                       struct span *reply)
{
    struct reader in = reader_of(writer_span(&reconnection->outcome));
    bool is_ours = read_signed(&in) == stranded->generation && read_number(&in) == stranded->number;
    if (is_ours && !in.failed)
        *reply = read_rest(&in);
    return is_ours && !in.failed;
}

static bool cannot_subscribe_twice(const struct stranded *stranded)
{
    struct reader in = reader_of(writer_span(&stranded->body));
    struct mqi_subscription terms = {0};
    if (stranded->type == MQI_SUBSCRIBE)
        mqi_decode_subscription(&in, &terms);
    return (terms.options & (MQSO_DURABLE | MQSO_RESUME | MQSO_ALTER)) == MQSO_DURABLE;
}

/* With no outcome on record it has not happened, provided that one would have been kept. */
static MQLONG judge_unanswered(const struct conversation *conversation,
                               const struct stranded *stranded)
{
    enum mqi_frame type = stranded->type;
    bool ends_get = type == MQI_SETTLE || type == MQI_CONFIRM;
    bool is_recorded = ends_get || type == MQI_PUT || type == MQI_PUT1 || type == MQI_RETAINED ||
                       (type == MQI_COMMIT && conversation->has_work);
    bool would_be_known =
        memcmp(stranded->qmgr_id, conversation->terms.qmgr_id, sizeof stranded->qmgr_id) == 0 &&
        clock_wall_ms() - stranded->called_ms < MQI_OUTCOME_LIFE_MS / 2;
    if (stranded->number != 0 && (type == MQI_SERVICE || cannot_subscribe_twice(stranded) ||
                                  (is_recorded && !would_be_known)))
        return refuse(MQRC_CALL_INTERRUPTED,
                      "the connection was made again, and the call may or may not have been done");
    return ends_get || type == MQI_GET ? MQI_START_OVER : MQRC_NONE;
}

static MQLONG resolve(struct conversation *conversation, const struct stranded *stranded,
                      struct span *reply)
{
    struct line *line = &conversation->line;
    bool is_answered = find_reply(conversation->reconnection, stranded, reply);
    MQLONG reason = is_answered ? MQRC_NONE : judge_unanswered(conversation, stranded);
    bool is_work_over = stranded->type == MQI_COMMIT && (is_answered || reason != MQRC_NONE);
    if (conversation->has_work && !is_work_over) {
        line_begin(line, MQI_DOOM);
        line_post_quietly(line);
    }
    if (!is_answered && reason == MQRC_NONE)
        write_bytes(&line_begin(line, stranded->type)->own, stranded->body.bytes,
                    stranded->body.length);
    return reason;
}

static MQLONG mend(struct line *line, int bell, struct span *reply)
{
    struct conversation *conversation = QM_OWNER(line, struct conversation, line);
    struct reconnection *reconnection = conversation->reconnection;
    if (reconnection->failure != MQRC_NONE)
        return report_failure(reconnection);
    if (reconnection->is_busy || line->is_final)
        return MQRC_CONNECTION_BROKEN;
    struct stranded stranded = {.type = line->request_type,
                                .generation = reconnection->itinerary.hello.session.generation,
                                .number = line->was_request_sent ? line->request_count : 0,
                                .called_ms = line->called_ms};
    memcpy(stranded.qmgr_id, conversation->terms.qmgr_id, sizeof stranded.qmgr_id);
    line_copy_request(line, &stranded.body);
    reconnection->is_busy = true;
    MQLONG reason = stranded.body.failed
                        ? refuse(MQRC_CALL_INTERRUPTED, "the program is out of memory")
                        : reconnect(conversation, bell);
    reconnection->is_busy = false;
    if (reason == MQRC_NONE)
        reason = resolve(conversation, &stranded, reply);
    writer_free(&stranded.body);
    return reason;
}

MQLONG reconnection_begin(struct conversation *conversation, struct itinerary *itinerary)
{
    int64_t timeout_ms = 0;
    MQLONG reason = setting_timeout(&timeout_ms);
    if (reason != MQRC_NONE)
        return reason;
    struct reconnection *reconnection = calloc(1, sizeof *reconnection);
    if (reconnection == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    reconnection->itinerary = *itinerary;
    reconnection->timeout_ms = timeout_ms;
    itinerary->targets = (struct targets){0};
    conversation->reconnection = reconnection;
    conversation->line.mend = mend;
    return MQRC_NONE;
}

void reconnection_free(struct reconnection *reconnection)
{
    if (reconnection == NULL)
        return;
    itinerary_clear(&reconnection->itinerary);
    writer_free(&reconnection->outcome);
    free(reconnection);
}

struct mqi_status reconnection_status(const struct conversation *conversation, MQLONG type)
{
    const struct reconnection *reconnection = conversation->reconnection;
    if (reconnection == NULL || reconnection->since_ms == 0)
        return (struct mqi_status){0};
    if (type == MQSTAT_TYPE_RECONNECTION)
        return (struct mqi_status){.reason = MQRC_CONNECTION_BROKEN};
    return (struct mqi_status){.reason = reconnection->failure, .names = reconnection->culprit};
}
