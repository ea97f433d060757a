#include "qmgr/client/search.h"

#include "base/clock.h"
#include "qmgr/queue/pager.h"

#include <string.h>

enum { SLICE_MESSAGES = 4096 };

struct match match_from(const MQMD *descriptor, MQLONG options)
{
    struct match match = {.options = options};
    memcpy(match.message_id, descriptor->MsgId, sizeof match.message_id);
    memcpy(match.correlation_id, descriptor->CorrelId, sizeof match.correlation_id);
    if (span_is_zero(span_of(match.message_id, sizeof match.message_id)))
        match.options &= ~MQMO_MATCH_MSG_ID;
    if (span_is_zero(span_of(match.correlation_id, sizeof match.correlation_id)))
        match.options &= ~MQMO_MATCH_CORREL_ID;
    return match;
}

static bool matches(const struct match *match, const MQMD *descriptor)
{
    return (!(match->options & MQMO_MATCH_MSG_ID) ||
            memcmp(match->message_id, descriptor->MsgId, sizeof match->message_id) == 0) &&
           (!(match->options & MQMO_MATCH_CORREL_ID) ||
            memcmp(match->correlation_id, descriptor->CorrelId, sizeof match->correlation_id) == 0);
}

static void discard(struct place place)
{
    struct unit *unit = unit_new(place.run->queue->qmgr);
    unit_get(unit, place);
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
}

/* Starts reading the run that follows, so that a consumer seldom has to wait for it. */
static void read_ahead(struct queue *queue, const struct run *run)
{
    if (run->content_ids[STORE_DURABLE] == 0 && run->content_ids[STORE_SCRATCH] == 0)
        return;
    struct run *next =
        lane_run_from(queue->lanes[run->priority], run->first_number + run->used_slots);
    if (next != NULL && next->slots == NULL && !next->unreadable)
        pager_request(queue->qmgr->pager, next);
}

static enum search_result search_lane(struct search *search, struct queue *queue, unsigned priority,
                                      size_t *slice, struct place *place)
{
    uint64_t *from = &search->from_numbers[priority];
    if (search->after.is_set && search->after.priority == priority)
        *from = QM_MAX(*from, search->after.number + 1);
    for (; lane_next_available(queue->lanes[priority], *from, place); ++*from) {
        *from = place_number(*place);
        if (++*slice > SLICE_MESSAGES)
            return SEARCH_PAUSED;
        enum residence residence = pager_request(queue->qmgr->pager, place->run);
        if (residence != RUN_IN_MEMORY)
            return residence == RUN_ON_ITS_WAY ? SEARCH_PAGING : SEARCH_UNREADABLE;
        const struct message *message = place->run->slots[place->slot].message;
        if (message->expires_at_ms != 0 && message_has_expired(message, clock_wall_ms())) {
            discard(*place);
        } else if (matches(&search->match, &message->descriptor)) {
            read_ahead(queue, place->run);
            return SEARCH_FOUND;
        }
    }
    return SEARCH_EXHAUSTED;
}

enum search_result search_advance(struct search *search, struct queue *queue, struct place *found)
{
    enum search_result result = SEARCH_EXHAUSTED;
    size_t slice = 0;
    unsigned lanes = search->after.is_set ? search->after.priority + 1 : LANE_COUNT;
    for (unsigned priority = lanes; result == SEARCH_EXHAUSTED && priority-- > 0;)
        if (queue->lanes[priority] != NULL)
            result = search_lane(search, queue, priority, &slice, found);
    return result;
}

void search_rewind(struct search *search, const struct queue *queue)
{
    for (unsigned priority = 0; priority < LANE_COUNT; priority++)
        if (queue->lanes[priority] != NULL)
            search->from_numbers[priority] =
                QM_MIN(search->from_numbers[priority], queue->lanes[priority]->lowest_shown);
}
