/* reconnection - mends a broken line inside the call that finds it broken.
 * Promise: the call then ends as though nothing had happened. The queue manager says whether it had
 *          taken effect, and it is sent again only if not. An open unit of work is lost, and its
 *          commit gives MQRC_BACKED_OUT. MQRC_CALL_INTERRUPTED means that nobody can tell.
 * Gets:    MQI_GET, MQI_SETTLE and MQI_CONFIRM give MQI_START_OVER rather than being sent again. */
#ifndef API_CLIENT_RECONNECT_RECONNECTION_H
#define API_CLIENT_RECONNECT_RECONNECTION_H

#include "api/client/binding.h"

/* No program sees it. */
#define MQI_START_OVER MQRC_XWAIT_ERROR

struct reconnection {
    struct itinerary itinerary;
    int64_t timeout_ms;
    bool is_busy; /* The event handler may be running. */
    struct writer outcome;

    /* While the line is broken. */
    int64_t since_ms, next_round_ms;
    MQLONG failure; /* Why it has given up. */
    struct fault cause;
    struct mqi_names culprit; /* What could not be opened again. */
};

/* For a conversation that has just logged in. Takes over the itinerary, unless it fails. */
QM_MUST_USE MQLONG reconnection_begin(struct conversation *conversation,
                                      struct itinerary *itinerary);
void reconnection_free(struct reconnection *reconnection);

/* For MQSTAT. */
struct mqi_status reconnection_status(const struct conversation *conversation, MQLONG type);

#endif
