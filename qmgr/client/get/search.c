#include "qmgr/client/get/search.h"

#include "base/clock.h"
#include "message/property/selector.h"
#include "qmgr/client/get/marks.h"
#include "qmgr/client/upkeep/expiry.h"
#include "qmgr/queue/pager.h"

#include <string.h>

enum { SLICE_MESSAGES = 4096, SLICE_RUNS = 8192, RUNS_AHEAD = 4, PRIORITY_SHIFT = 56 };
#define ROOMY_BYTES (32 * MIB)

/* Numbers may be used again after a restart, so the token says which start it is from. */
static uint64_t token_scope(const struct queue *queue)
{
    return queue->qmgr->start_label ^ queue->id;
}

void token_of(struct place place, MQBYTE16 token)
{
    store_u64(token, token_scope(place.run->queue));
    store_u64(token + 8, (uint64_t)place.run->priority << PRIORITY_SHIFT | place_number(place));
}

static struct cursor cursor_of_token(const struct queue *queue, const MQBYTE16 token)
{
    struct reader in = reader_of(span_of(token, MQ_MSG_TOKEN_LENGTH));
    uint64_t scope = read_u64(&in);
    uint64_t position = read_u64(&in);
    if (scope != token_scope(queue) || position >> PRIORITY_SHIFT >= LANE_COUNT)
        return (struct cursor){.is_set = true}; /* No message has the number 0. */
    return (struct cursor){true, (unsigned)(position >> PRIORITY_SHIFT),
                           position % (UINT64_C(1) << PRIORITY_SHIFT)};
}

void search_browse_after(struct handle *handle, const MQBYTE16 token)
{
    handle->anchor = cursor_of_token(handle->queue, token);
    handle->anchor.is_set = handle->anchor.number != 0;
}

void search_for(struct search *search, const struct match *match, const struct queue *queue)
{
    const struct {
        MQLONG option;
        struct span field;
    } optional[] = {{MQMO_MATCH_MSG_ID, MAP_KEY(match->message_id)},
                    {MQMO_MATCH_CORREL_ID, MAP_KEY(match->correlation_id)},
                    {MQMO_MATCH_GROUP_ID, MAP_KEY(match->group_id)},
                    {MQMO_MATCH_MSG_TOKEN, MAP_KEY(match->token)}};
    search->match = *match;
    for (size_t i = 0; i < QM_COUNT(optional); i++)
        if ((match->options & optional[i].option) && span_is_zero(optional[i].field))
            search->match.options &= ~optional[i].option;
    if (search->match.options & MQMO_MATCH_MSG_TOKEN)
        search->only = cursor_of_token(queue, match->token);
}

bool search_is_particular(const struct search *search)
{
    return search->match.options != MQMO_NONE || search->selector != NULL ||
           search->unmarked_for != NULL || search->after.is_set || search->only.is_set;
}

static bool matches(const struct match *match, const MQMD *descriptor)
{
    MQLONG options = match->options;
    return (!(options & MQMO_MATCH_MSG_ID) ||
            memcmp(match->message_id, descriptor->MsgId, MQ_MSG_ID_LENGTH) == 0) &&
           (!(options & MQMO_MATCH_CORREL_ID) ||
            memcmp(match->correlation_id, descriptor->CorrelId, MQ_CORREL_ID_LENGTH) == 0) &&
           (!(options & MQMO_MATCH_GROUP_ID) ||
            memcmp(match->group_id, descriptor->GroupId, MQ_GROUP_ID_LENGTH) == 0) &&
           (!(options & MQMO_MATCH_MSG_SEQ_NUMBER) ||
            match->sequence == descriptor->MsgSeqNumber) &&
           (!(options & MQMO_MATCH_OFFSET) || match->offset == descriptor->Offset);
}

/* Returns false if the match has no id that filters know of. */
static bool choose_probe(const struct match *match, struct bloom_probe *probe)
{
    MQLONG options = match->options;
    return ((options & MQMO_MATCH_MSG_ID) &&
            bloom_probe(probe, BLOOM_MESSAGE_ID, match->message_id)) ||
           ((options & MQMO_MATCH_CORREL_ID) &&
            bloom_probe(probe, BLOOM_CORRELATION_ID, match->correlation_id)) ||
           ((options & MQMO_MATCH_GROUP_ID) && bloom_probe(probe, BLOOM_GROUP_ID, match->group_id));
}

static bool is_selected(struct search *search, struct holding candidate)
{
    if (search->selector == NULL)
        return true;
    MQMD descriptor = candidate.message->descriptor;
    descriptor.BackoutCount = (MQLONG)place_backout_count(candidate.place);
    search->looked_at +=
        8 + candidate.message->properties.span.length / 64; /* It costs more than a match. */
    return selector_matches(search->selector, &descriptor, candidate.message->properties.span);
}

/* Starts reading the runs that follow, so that a consumer seldom has to wait for one. It takes a
 * run sooner than the disk gives one, so several are read at once where memory allows. */
static void read_ahead(struct queue *queue, struct run *run, const struct bloom_probe *probe)
{
    if (run->has_read_ahead ||
        (run->content_ids[STORE_DURABLE] == 0 && run->content_ids[STORE_SCRATCH] == 0))
        return;
    run->has_read_ahead = true;
    bool is_roomy = probe == NULL && queue->qmgr->settings.memory_bytes >= ROOMY_BYTES;
    for (size_t left = is_roomy ? RUNS_AHEAD : 1; left > 0; left--) {
        run = lane_run_from(queue->lanes[run->priority], run->first_number + run->used_slots);
        if (run == NULL)
            return;
        if (run->slots == NULL && !run->unreadable &&
            (probe == NULL || bloom_passes(run->filter, probe)))
            pager_request(queue->qmgr->pager, run);
        if (run->used_slots == 1)
            return; /* Only such a run can be very long. */
    }
}

static enum search_result examine(struct search *search, struct queue *queue,
                                  struct holding *candidate)
{
    if (++search->looked_at > SLICE_MESSAGES) {
        search->looked_at = 0;
        return SEARCH_PAUSED;
    }
    if (search->unmarked_for != NULL && marks_hide(search->unmarked_for, candidate->place))
        return SEARCH_EXHAUSTED;
    enum residence residence = pager_request(queue->qmgr->pager, candidate->place.run);
    if (residence != RUN_IN_MEMORY)
        return residence == RUN_ON_ITS_WAY ? SEARCH_PAGING : SEARCH_UNREADABLE;
    candidate->message = candidate->place.run->slots[candidate->place.slot].message;
    if (candidate->message->expires_at_ms != 0 &&
        message_has_expired(candidate->message, clock_wall_ms())) {
        expiry_discard(candidate->place);
        return SEARCH_EXHAUSTED;
    }
    if (!matches(&search->match, &candidate->message->descriptor) ||
        !is_selected(search, *candidate))
        return SEARCH_EXHAUSTED;
    return SEARCH_FOUND;
}

static enum search_result search_lane(struct search *search, struct queue *queue, unsigned priority,
                                      const struct bloom_probe *probe, struct holding *found)
{
    uint64_t *from = &search->from_numbers[priority];
    if (search->after.is_set && search->after.priority == priority)
        *from = QM_MAX(*from, search->after.number + 1);
    if (search->only.is_set)
        *from = QM_MAX(*from, search->only.number);
    const struct lane *lane = queue->lanes[priority];
    for (size_t allowance = SLICE_RUNS; lane_next_available(lane, *from, &found->place);) {
        *from = place_number(found->place);
        if (search->only.is_set && *from != search->only.number)
            break;
        if (probe != NULL && !bloom_passes(found->place.run->filter, probe)) {
            if (allowance == 0)
                return SEARCH_PAUSED;
            *from = lane_skip(lane, *from, probe, &allowance);
            continue;
        }
        enum search_result result = examine(search, queue, found);
        if (result == SEARCH_FOUND)
            read_ahead(queue, found->place.run, probe);
        if (result != SEARCH_EXHAUSTED)
            return result;
        ++*from;
    }
    return SEARCH_EXHAUSTED;
}

enum search_result search_advance(struct search *search, struct queue *queue, struct holding *found)
{
    enum search_result result = SEARCH_EXHAUSTED;
    struct bloom_probe probe;
    bool has_probe = choose_probe(&search->match, &probe);
    unsigned lanes = search->after.is_set ? search->after.priority + 1 : LANE_COUNT;
    for (unsigned priority = lanes; result == SEARCH_EXHAUSTED && priority-- > 0;)
        if (queue->lanes[priority] != NULL &&
            (!search->only.is_set || search->only.priority == priority))
            result = search_lane(search, queue, priority, has_probe ? &probe : NULL, found);
    return result;
}

void search_skip(struct search *search, struct cursor found)
{
    search->from_numbers[found.priority] = found.number + 1;
}

bool search_rewind(struct search *search, const struct queue *queue)
{
    bool has_news = false;
    for (unsigned priority = 0; priority < LANE_COUNT; priority++) {
        uint64_t lowest =
            queue->lanes[priority] == NULL ? NUMBER_NONE : queue->lanes[priority]->lowest_shown;
        search->from_numbers[priority] = QM_MIN(search->from_numbers[priority], lowest);
        has_news |= lowest != NUMBER_NONE;
    }
    return has_news;
}

void search_restart(struct search *search)
{
    memset(search->from_numbers, 0, sizeof search->from_numbers);
}
