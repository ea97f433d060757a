/* plan - what one trial of a channel's path is to try, and what it found, as they pass between
 * `ferry tune` and the daemon.
 * Threads: any. */
#ifndef MTA_TRIAL_PLAN_H
#define MTA_TRIAL_PLAN_H

#include "mta/transport/tuning.h"
#include "wire/tcp.h"

enum {
    TRIAL_MAX_PHASE_MS = 6000, /* For the warm-up, and for the measurement. */
    TRIAL_MAX_LIFE_MS = 20000, /* That a partner allows, from the greeting on. */
    TRIAL_MAX_RATE = 100000,
};
#define TRIAL_MAX_MESSAGE_BYTES (4 * MIB)
#define TRIAL_MAX_BUFFER_BYTES (512 * MIB) /* As for a channel; the kernel has its own limit. */

struct trial_plan {
    char channel[CHANNEL_NAME_BYTES];
    size_t is_bare;       /* Plain bytes on one socket, which is left to the kernel. */
    struct tuning tuning; /* The send buffer is this end's, and the receive buffer the partner's. */
    size_t batch_messages, message_bytes;
    size_t rate; /* Messages a second; 0 for an endless backlog. */
    size_t warm_up_ms, measure_ms;
};

/* How the channel stands, at both ends. */
struct trial_facts {
    char qmgr[NAME_BYTES], partner[NAME_BYTES], address[ADDRESS_TEXT_BYTES];
    size_t is_server, is_partner_requester;
    struct tuning tuning; /* As in a plan. */
    size_t batch_messages, partner_batch_messages;
    size_t most_batch_messages; /* That MAXUMSGS allows. */
    size_t batch_limit_bytes, batch_interval_us;
    size_t message_footprint_bytes; /* What each of the plan's messages adds to a block. */
};

struct trial_figures {
    size_t elapsed_us, bytes, messages, batches; /* That arrived, after the warm-up. */
    size_t median_us, p99_us;                    /* From put to confirm; only at a set rate. */
    size_t round_trip_us;                        /* Only when bare. */
    size_t retransmissions;
    size_t send_buffer_bytes, receive_buffer_bytes; /* Granted, of those that were asked for. */
};

struct trial_result {
    struct trial_facts facts;
    struct trial_figures figures;
};

void trial_plan_encode(const struct trial_plan *plan, struct writer *out);
QM_MUST_USE qm_status trial_plan_decode(struct span bytes, struct trial_plan *plan,
                                        struct fault *fault);

void trial_result_encode(const struct trial_result *result, struct writer *out);
QM_MUST_USE qm_status trial_result_decode(struct span bytes, struct trial_result *result,
                                          struct fault *fault);

#endif
