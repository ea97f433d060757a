/* study - the tuner's course of trials: bare TCP, a sweep of each setting in turn, and last the
 * settings in force against those that were chosen, which must win again to be advised.
 * The candidates take turns, so that a change in the machine's load falls on all of them. */
#ifndef BENCH_TUNE_STUDY_H
#define BENCH_TUNE_STUDY_H

#include "base/memory.h"
#include "bench/tune/setting.h"
#include "bench/tune/statistics.h"

struct study_order {
    const char *channel;
    bool is_loopback;
    enum goal goal;
    size_t message_bytes, repeats, seconds;
    size_t rate; /* For latency. */

    qm_status (*run_trial)(void *context, const struct trial_plan *plan,
                           struct trial_result *result, struct fault *fault);
    void (*show_progress)(const char *stage, size_t done, size_t total); /* Or NULL. */
    void *context;
};

/* One recipe, over its repeats. */
struct point {
    struct recipe recipe;
    struct samples scores; /* Messages a second, or the median latency; if bare, bytes a second. */
    struct samples p99s_us;
    size_t retransmissions;
    struct tuning granted; /* The recipe, with the buffers that the kernels gave. */
};

struct sweep {
    struct point points[MAX_CANDIDATES];
    size_t count, current, chosen;
};

struct trial_record {
    const char *stage;
    size_t repeat;
    struct trial_plan plan;
    struct trial_figures figures;
};

struct study {
    struct study_order order;
    struct trial_facts facts;
    size_t round_trip_us;
    struct point bare;
    struct sweep sweeps[SETTING_COUNT];
    struct point before, after; /* `after` has no scores if nothing else was chosen. */
    struct recipe advice;
    ARRAY(struct trial_record) records;

    size_t trial_count, warm_up_ms, measure_ms;
};

/* Free the study whatever the outcome. */
QM_MUST_USE qm_status study_run(struct study *study, const struct study_order *order,
                                struct fault *fault);
void study_free(struct study *study);

double figures_a_second(const struct trial_figures *figures, size_t count);

#endif
