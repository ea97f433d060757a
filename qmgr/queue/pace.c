#include "qmgr/queue/pace.h"

#include "base/status.h"

enum { LONGEST_PAUSE_MS = 100, LONGEST_REST_MS = 640, LEAD_MESSAGES = 768, OVERHEAD_BYTES = 512 };
#define LEAD_BYTES (4 * MIB)
#define FAST_BYTES_A_MS (16 * KIB)

static bool has_proved_slow(const struct pacing *pace, const struct pace_facts *facts)
{
    size_t bytes = facts->message_bytes + OVERHEAD_BYTES;
    int64_t paused_ms = facts->now_ms - pace->paused_at_ms;
    size_t got = pace->available_at_pause - QM_MIN(facts->available, pace->available_at_pause);
    return paused_ms >= PACE_SLICE_MS && got * bytes < (size_t)paused_ms * FAST_BYTES_A_MS;
}

static size_t give_up(struct pacing *pace, const struct pace_facts *facts)
{
    pace->backlog = facts->available;
    pace->paused_at_ms = 0;
    return 0;
}

/* One stall of the disk or the machine makes any consumer look slow, so the first rest is short. */
static void rest(struct pacing *pace, int64_t now_ms)
{
    bool is_repeated = now_ms - pace->rests_until_ms < 3 * PACE_SLICE_MS + pace->rest_ms;
    pace->rest_ms = is_repeated ? QM_MIN(4 * pace->rest_ms, LONGEST_REST_MS) : PACE_SLICE_MS;
    pace->rests_until_ms = now_ms + pace->rest_ms;
}

static size_t lead_of(size_t message_bytes)
{
    return QM_MIN(LEAD_BYTES / (message_bytes + OVERHEAD_BYTES) + 1, (size_t)LEAD_MESSAGES);
}

bool pace_is_kept(struct pacing *pace, size_t available, size_t message_bytes)
{
    pace->backlog = QM_MIN(pace->backlog, available);
    if (available > pace->backlog + lead_of(message_bytes))
        return false;
    pace->paused_at_ms = 0;
    return true;
}

size_t pace_judge(struct pacing *pace, const struct pace_facts *facts)
{
    if (pace_is_kept(pace, facts->available, facts->message_bytes))
        return 0;
    if (pace->paused_at_ms == 0) {
        if (facts->since_get_ms > PACE_SLICE_MS || facts->now_ms < pace->rests_until_ms)
            return give_up(pace, facts);
        pace->paused_at_ms = facts->now_ms;
        pace->available_at_pause = facts->available;
    }
    if (has_proved_slow(pace, facts)) {
        rest(pace, facts->now_ms);
        return give_up(pace, facts);
    }
    if (facts->now_ms - pace->paused_at_ms >= LONGEST_PAUSE_MS)
        return give_up(pace, facts);
    return facts->available - pace->backlog - lead_of(facts->message_bytes);
}
