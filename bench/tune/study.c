#include "bench/tune/study.h"

#include "base/text.h"

#include <stdlib.h>

/* In round trips. TCP's slow start must be over before the measurement begins. */
enum { SET_UP_TRIPS = 5, WARM_UP_TRIPS = 8, MEASURE_TRIPS = 6 };
enum { SET_UP_MS = 30, SHORTEST_PHASE_MS = 5 };

double figures_a_second(const struct trial_figures *figures, size_t count)
{
    return figures->elapsed_us == 0 ? 0 : (double)count * 1e6 / (double)figures->elapsed_us;
}

static struct trial_plan plan_of(const struct study *study, const struct recipe *recipe,
                                 bool is_bare)
{
    const struct study_order *order = &study->order;
    struct trial_plan plan = {.is_bare = is_bare,
                              .tuning = recipe->tuning,
                              .batch_messages = recipe->batch_messages,
                              .message_bytes = order->message_bytes,
                              .rate = order->goal == GOAL_LATENCY && !is_bare ? order->rate : 0,
                              .warm_up_ms = study->warm_up_ms,
                              .measure_ms = study->measure_ms};
    TEXT_COPY(plan.channel, order->channel);
    return plan;
}

static double score_of(const struct trial_record *record)
{
    const struct trial_figures *figures = &record->figures;
    if (record->plan.rate > 0)
        return (double)figures->median_us;
    return figures_a_second(figures, record->plan.is_bare ? figures->bytes : figures->messages);
}

static qm_status try_point(struct study *study, struct point *point, const char *stage,
                           struct fault *fault)
{
    const struct study_order *order = &study->order;
    struct trial_record record = {.stage = stage,
                                  .repeat = point->scores.count + 1,
                                  .plan = plan_of(study, &point->recipe, point == &study->bare)};
    struct trial_result result;
    if (order->show_progress != NULL)
        order->show_progress(stage, study->records.count, study->trial_count);
    qm_status status = order->run_trial(order->context, &record.plan, &result, fault);
    if (status != QM_OK)
        return status;
    record.figures = result.figures;
    *ARRAY_ADD(&study->records) = record;
    point->scores.values[point->scores.count++] = score_of(&record);
    point->p99s_us.values[point->p99s_us.count++] = (double)result.figures.p99_us;
    point->retransmissions += result.figures.retransmissions;
    point->granted = point->recipe.tuning;
    point->granted.send_buffer_bytes = result.figures.send_buffer_bytes;
    point->granted.receive_buffer_bytes = result.figures.receive_buffer_bytes;
    return QM_OK;
}

static size_t phase_ms(double wanted_ms, double least_ms)
{
    double chosen_ms = QM_MAX(QM_MAX(wanted_ms, least_ms), SHORTEST_PHASE_MS);
    return (size_t)QM_MIN(chosen_ms, TRIAL_MAX_PHASE_MS);
}

/* All trials are equally long, so that their figures compare; a late one is not made up for. */
static void pace(struct study *study)
{
    double trip_ms = (double)study->round_trip_us / 1000;
    double each_ms = (double)study->order.seconds * 1000 / (double)study->trial_count - SET_UP_MS -
                     SET_UP_TRIPS * trip_ms;
    study->warm_up_ms = phase_ms(each_ms / 4, WARM_UP_TRIPS * trip_ms);
    study->measure_ms = phase_ms(each_ms - (double)study->warm_up_ms, MEASURE_TRIPS * trip_ms);
}

static size_t final_repeats(const struct study *study)
{
    return 2 * study->order.repeats - 1;
}

/* The briefest of trials tells how the channel stands, and how long the path is. */
static qm_status survey(struct study *study, struct fault *fault)
{
    const struct study_order *order = &study->order;
    struct trial_result result;
    study->bare.recipe = (struct recipe){tuning_default(), 1};
    study->measure_ms = 1;
    struct trial_plan plan = plan_of(study, &study->bare.recipe, true);
    qm_status status = order->run_trial(order->context, &plan, &result, fault);
    if (status != QM_OK)
        return status;
    study->facts = result.facts;
    study->round_trip_us = result.figures.round_trip_us;
    study->advice = study->before.recipe = recipe_in_force(&study->facts);
    study->trial_count = order->repeats + 2 * final_repeats(study);
    struct recipe candidates[MAX_CANDIDATES];
    for (enum setting_id setting = 0; setting < SETTING_COUNT; setting++)
        study->trial_count +=
            order->repeats * setting_candidates(setting, &study->advice, &study->facts, candidates);
    pace(study);
    return QM_OK;
}

static void choose(struct study *study, enum setting_id setting)
{
    struct sweep *sweep = &study->sweeps[setting];
    struct tuning defaults = tuning_default();
    struct samples scores[MAX_CANDIDATES];
    size_t usual = MAX_CANDIDATES;
    for (size_t i = 0; i < sweep->count; i++) {
        scores[i] = sweep->points[i].scores;
        if (setting_value(setting, &sweep->points[i].recipe.tuning) ==
            setting_value(setting, &defaults))
            usual = i;
    }
    sweep->chosen = samples_choose(study->order.goal, scores, sweep->count, sweep->current, usual);
    if (sweep->chosen == sweep->current)
        return;
    const struct point *chosen = &sweep->points[sweep->chosen];
    study->advice = chosen->recipe;
    setting_set(setting, &study->advice.tuning, setting_value(setting, &chosen->granted));
}

static qm_status sweep_setting(struct study *study, enum setting_id setting, struct fault *fault)
{
    struct sweep *sweep = &study->sweeps[setting];
    struct recipe candidates[MAX_CANDIDATES];
    sweep->count = setting_candidates(setting, &study->advice, &study->facts, candidates);
    for (size_t i = 0; i < sweep->count; i++) {
        sweep->points[i].recipe = candidates[i];
        if (recipe_equal(&candidates[i], &study->advice))
            sweep->current = i;
    }
    qm_status status = QM_OK;
    for (size_t repeat = 0; repeat < study->order.repeats; repeat++)
        for (size_t i = 0; i < sweep->count && status == QM_OK; i++)
            status = try_point(study, &sweep->points[(i + repeat) % sweep->count],
                               setting_table[setting].key, fault);
    if (status == QM_OK)
        choose(study, setting);
    return status;
}

/* Among so many candidates one may win by luck, but hardly twice. */
static qm_status compare(struct study *study, struct fault *fault)
{
    bool has_rival = !recipe_equal(&study->advice, &study->before.recipe);
    qm_status status = QM_OK;
    study->after.recipe = study->advice;
    study->trial_count -= has_rival ? 0 : final_repeats(study);
    for (size_t repeat = 0; repeat < final_repeats(study) && status == QM_OK; repeat++) {
        status = try_point(study, &study->before, "before", fault);
        if (status == QM_OK && has_rival)
            status = try_point(study, &study->after, "after", fault);
    }
    if (!has_rival || !samples_beat(study->order.goal, &study->after.scores, &study->before.scores))
        study->advice = study->before.recipe;
    return status;
}

qm_status study_run(struct study *study, const struct study_order *order, struct fault *fault)
{
    *study = (struct study){.order = *order};
    qm_status status = survey(study, fault);
    for (size_t repeat = 0; repeat < order->repeats && status == QM_OK; repeat++)
        status = try_point(study, &study->bare, "bare_tcp", fault);
    for (enum setting_id setting = 0; setting < SETTING_COUNT && status == QM_OK; setting++)
        status = sweep_setting(study, setting, fault);
    return status == QM_OK ? compare(study, fault) : status;
}

void study_free(struct study *study)
{
    free(study->records.items);
}
