#include "cli/dead_letters/handler.h"

#include "api/client/cause.h"
#include "base/clock.h"
#include "base/list.h"
#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>

/* A message, and how far it has got through the table. */
struct errand {
    struct list_node node;
    struct dead_letter letter;
    char id[2 * MQ_MSG_ID_LENGTH + 1];
    size_t rule;
    int64_t attempts; /* Under that rule. */
    int64_t due_ms;
};

struct handler {
    struct dead_queue *queue;
    const struct rules *rules;
    struct list retries; /* The interval is fixed, so the first is the first due. */
    int64_t last_work_ms;
    size_t seen, moved, discarded;
};

static MQLONG attempt(struct handler *handler, const struct errand *errand, const struct rule *rule)
{
    const char *name = handler->queue->name;
    if (rule->action == ACTION_IGNORE)
        return MQRC_NONE;
    bool discards = rule->action == ACTION_DISCARD;
    struct forwarding way = rule_forwarding(rule, &errand->letter);
    MQLONG reason = discards ? dead_letter_discard(handler->queue, &errand->letter)
                             : dead_letter_forward(handler->queue, &errand->letter, &way);
    *(discards ? &handler->discarded : &handler->moved) += reason == MQRC_NONE;
    if (reason == MQRC_NONE && discards)
        log_info(name, "discarded message %s, by the rule on line %zu", errand->id, rule->line);
    else if (reason == MQRC_NONE)
        log_info(name, "moved message %s to %s%s%s, by the rule on line %zu", errand->id,
                 way.to.queue, way.to.qmgr[0] == '\0' ? "" : " at ", way.to.qmgr, rule->line);
    return reason == MQRC_NO_MSG_AVAILABLE ? MQRC_NONE : reason;
}

/* Takes over the errand. Returns a reason only if the handler must end. */
static MQLONG pursue(struct handler *handler, struct errand *errand)
{
    const struct rules *rules = handler->rules;
    MQLONG reason = MQRC_NONE;
    for (; errand->rule < rules->list.count; errand->rule++, errand->attempts = 0) {
        const struct rule *rule = &rules->list.items[errand->rule];
        if (!pattern_matches(&rule->pattern, &errand->letter))
            continue;
        reason = attempt(handler, errand, rule);
        if (reason == MQRC_NONE || dead_queue_has_ended(reason))
            break;
        if (++errand->attempts < rule->attempts) {
            errand->due_ms = clock_steady_ms() + rules->control.retry_seconds * 1000;
            list_append(&handler->retries, &errand->node);
            return MQRC_NONE;
        }
        log_warning(handler->queue->name, "the rule on line %zu failed for message %s: %s (%d %s)",
                    rule->line, errand->id, last_cause(), reason, reason_name(reason));
    }
    free(errand);
    return dead_queue_has_ended(reason) ? reason : MQRC_NONE;
}

static MQLONG take_on(struct handler *handler, const struct dead_letter *letter)
{
    struct errand *errand = NEW(struct errand);
    errand->letter = *letter;
    handler->seen++;
    text_from_bytes(errand->id, letter->descriptor.MsgId, MQ_MSG_ID_LENGTH);
    if (letter->has_header)
        return pursue(handler, errand);
    log_warning(handler->queue->name, "message %s stays, as it has no dead-letter header",
                errand->id);
    free(errand);
    return MQRC_NONE;
}

/* When the next retry is due or, if there is none, when WAIT is over. */
static int64_t deadline_ms(const struct handler *handler)
{
    const struct errand *next = LIST_HEAD_OF(&handler->retries, struct errand, node);
    int64_t wait_seconds = handler->rules->control.wait_seconds;
    if (next != NULL)
        return next->due_ms;
    return wait_seconds == WAIT_FOR_EVER ? INT64_MAX : handler->last_work_ms + wait_seconds * 1000;
}

/* One new message and one retry, so that neither kind can starve the other.
 * MQRC_NO_MSG_AVAILABLE means that the work is done. */
static MQLONG take_turn(struct handler *handler)
{
    int64_t wait_ms = deadline_ms(handler) - clock_steady_ms();
    struct dead_letter letter;
    MQLONG reason =
        dead_queue_next(handler->queue, (MQLONG)QM_MIN(QM_MAX(wait_ms, 0), INT32_MAX), &letter);
    bool is_idle = reason == MQRC_NO_MSG_AVAILABLE;
    if (reason == MQRC_NONE) {
        reason = take_on(handler, &letter);
        handler->last_work_ms = clock_steady_ms();
    }
    if (reason != MQRC_NONE && !is_idle)
        return reason;
    if (clock_steady_ms() < deadline_ms(handler))
        return MQRC_NONE;
    struct errand *due = LIST_POP(&handler->retries, struct errand, node);
    if (due == NULL)
        return reason;
    handler->last_work_ms = clock_steady_ms();
    return pursue(handler, due);
}

bool handler_run(struct dead_queue *queue, const struct rules *rules)
{
    struct handler handler = {queue, rules, .last_work_ms = clock_steady_ms()};
    printf("AMQ8708I: Dead-letter queue handler started to process INPUTQ(%s).\n", queue->name);
    fflush(stdout);
    MQLONG reason = MQRC_NONE;
    while (reason == MQRC_NONE)
        reason = take_turn(&handler);
    for (struct errand *left; (left = LIST_POP(&handler.retries, struct errand, node)) != NULL;)
        free(left);
    printf("AMQ8709I: Dead-letter queue handler ending%s.\nSeen %zu, moved %zu, discarded %zu.\n",
           dead_queue_has_ended(reason) ? ", as the queue manager has ended" : "", handler.seen,
           handler.moved, handler.discarded);
    return reason == MQRC_NO_MSG_AVAILABLE || dead_queue_has_ended(reason) ||
           explain(&queue->attachment, "cannot read the dead-letter queue", reason);
}
