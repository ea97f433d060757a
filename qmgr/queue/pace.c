#include "qmgr/queue/pace.h"

#include "base/status.h"

#include <stdbool.h>

enum { LONGEST_PAUSE_MS = 100, REST_MS = 500, LEAD_MESSAGES = 768, OVERHEAD_BYTES = 512 };
#define LEAD_BYTES (4 * MIB)
#define FAST_BYTES_A_MS (16 * KIB)

static bool has_proved_slow(const struct pacing *pace, const struct pace_facts *facts, size_t bytes)
{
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

size_t pace_judge(struct pacing *pace, const struct pace_facts *facts)
{
    size_t bytes = facts->message_bytes + OVERHEAD_BYTES;
    size_t lead = QM_MIN(LEAD_BYTES / bytes + 1, (size_t)LEAD_MESSAGES);
    pace->backlog = QM_MIN(pace->backlog, facts->available);
    if (facts->available <= pace->backlog + lead) {
        pace->paused_at_ms = 0;
        return 0;
    }
    if (pace->paused_at_ms == 0) {
        if (facts->since_get_ms > PACE_SLICE_MS || facts->now_ms < pace->rests_until_ms)
            return give_up(pace, facts);
        pace->paused_at_ms = facts->now_ms;
        pace->available_at_pause = facts->available;
    }
    if (has_proved_slow(pace, facts, bytes)) {
        pace->rests_until_ms = facts->now_ms + REST_MS;
        return give_up(pace, facts);
    }
    if (facts->now_ms - pace->paused_at_ms >= LONGEST_PAUSE_MS)
        return give_up(pace, facts);
    return facts->available - pace->backlog - lead;
}
