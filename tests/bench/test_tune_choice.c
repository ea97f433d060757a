/* The tuner's statistics, course and reports, on paths whose behaviour is known. */
#include "base/text.h"
#include "bench/tune/advice.h"
#include "bench/tune/report.h"
#include "tests/support/shell.h"

enum { FOOTPRINT_BYTES = 2048, NO_USUAL = 99 };

TEST(a_spread_has_the_median_and_the_extremes)
{
    struct spread odd = spread_of(&(struct samples){{9, 1, 4}, 3});
    ck_assert(odd.low == 1 && odd.median == 4 && odd.high == 9);
    ck_assert(spread_of(&(struct samples){{9, 1, 4, 2}, 4}).median == 3);
}

TEST(a_difference_within_the_noise_is_a_tie)
{
    static const struct {
        struct samples higher, lower;
        bool is_real;
    } pairs[] = {
        {{{110, 120, 130}, 3}, {{90, 100, 109}, 3}, true},
        {{{108, 200, 300}, 3}, {{90, 100, 109}, 3}, false}, /* They overlap. */
        {{{103, 104, 105}, 3}, {{99, 100, 101}, 3}, false}, /* Too little to matter. */
        {{{11, 70, 71, 72, 73}, 5},
         {{10, 20, 30, 40, 50}, 5},
         true}, /* Five forgive 4 of 25 pairs, */
        {{{9, 70, 71, 72, 73}, 5}, {{10, 20, 30, 40, 50}, 5}, false}, /* as the exact test does. */
        {{{1, 1}, 2}, {{0, 0}, 2}, true},
        {{{0, 0}, 2}, {{0, 0}, 2}, false},
    };
    for (size_t i = 0; i < QM_COUNT(pairs); i++) {
        const struct samples *higher = &pairs[i].higher, *lower = &pairs[i].lower;
        ck_assert(samples_beat(GOAL_THROUGHPUT, higher, lower) == pairs[i].is_real);
        ck_assert(samples_beat(GOAL_LATENCY, lower, higher) == pairs[i].is_real);
        ck_assert(!samples_beat(GOAL_THROUGHPUT, lower, higher));
        ck_assert(!samples_beat(GOAL_LATENCY, higher, lower));
    }
}

TEST(a_tie_goes_to_the_current_value_then_the_default_then_the_smallest)
{
    static const struct samples all[] = {{{9, 10, 11}, 3},
                                         {{19, 20, 21}, 3},
                                         {{28, 30, 32}, 3},
                                         {{29, 31, 33}, 3},
                                         {{30, 32, 34}, 3}};
    ck_assert_uint_eq(samples_choose(GOAL_THROUGHPUT, all, 5, 3, 2), 3);
    ck_assert_uint_eq(samples_choose(GOAL_THROUGHPUT, all, 5, 0, 3), 3);
    ck_assert_uint_eq(samples_choose(GOAL_THROUGHPUT, all, 5, 0, 1), 2);
    ck_assert_uint_eq(samples_choose(GOAL_THROUGHPUT, all, 5, 0, NO_USUAL), 2);
    ck_assert_uint_eq(samples_choose(GOAL_LATENCY, all, 5, 4, 1), 0);
}

struct path {
    struct trial_facts facts;
    size_t (*speed)(const struct trial_plan *plan, const struct trial_figures *granted,
                    size_t trial);
    size_t trials;
};

static qm_status try_path(void *context, const struct trial_plan *plan, struct trial_result *result,
                          struct fault *fault)
{
    struct path *path = context;
    struct writer bytes = {0};
    struct trial_plan decoded;
    trial_plan_encode(plan, &bytes);
    qm_status status = trial_plan_decode(writer_span(&bytes), &decoded, fault);
    writer_free(&bytes);
    *result =
        (struct trial_result){path->facts,
                              {.elapsed_us = 1000000,
                               .round_trip_us = 500,
                               .send_buffer_bytes = QM_MIN(plan->tuning.send_buffer_bytes, MIB),
                               .receive_buffer_bytes = plan->tuning.receive_buffer_bytes}};
    result->figures.messages = path->speed(&decoded, &result->figures, path->trials++);
    return status;
}

static struct path path_with(size_t (*speed)(const struct trial_plan *,
                                             const struct trial_figures *, size_t))
{
    return (struct path){.facts = {.qmgr = "A",
                                   .partner = "B",
                                   .tuning = {1, 0, 256 * KIB, 0, 0},
                                   .batch_messages = 50,
                                   .partner_batch_messages = 50,
                                   .most_batch_messages = 5000,
                                   .message_footprint_bytes = FOOTPRINT_BYTES},
                         .speed = speed};
}

static const char *told(struct path *path, const char *channel,
                        void (*write)(const struct study *, struct writer *))
{
    static struct study study;
    struct study_order order = {.channel = channel,
                                .message_bytes = 1024,
                                .repeats = 3,
                                .seconds = 60,
                                .run_trial = try_path,
                                .context = path};
    struct fault fault;
    struct writer out = {0};
    ck_assert_msg(study_run(&study, &order, &fault) == QM_OK, "%s", fault.text);
    ck_assert_uint_eq(study.records.count, study.trial_count);
    write(&study, &out);
    const char *text = format("%s", writer_text(&out));
    writer_free(&out);
    study_free(&study);
    return text;
}

/* Batches help up to 1 MiB, sockets up to 4, and the send buffer as far as it is granted. */
static size_t hungry(const struct trial_plan *plan, const struct trial_figures *granted,
                     size_t trial)
{
    size_t batch_bytes = QM_MIN(plan->tuning.block_bytes, plan->batch_messages * FOOTPRINT_BYTES);
    return (QM_MIN(batch_bytes, MIB) + granted->send_buffer_bytes) *
               QM_MIN(plan->tuning.sockets, 4) +
           trial % 7;
}

TEST(the_advice_removes_whatever_would_cap_the_block)
{
    struct path path = path_with(hungry);
    path.facts.partner_batch_messages = 600;
    path.facts.batch_limit_bytes = 256 * KIB;
    const char *text = told(&path, "a.to/b", advice_write);
    ASSERT_CONTAINS(
        text, "count = 4\ndelay = 0us\nblock_size = 1M\nsend_buffer = 1M\nreceive_buffer = 0\n");
    ASSERT_CONTAINS(text,
                    "* On A\nALTER CHANNEL('a.to/b') CHLTYPE(SDR) BATCHSZ(512) BATCHLIM(0) +\n"
                    "      SOCKETS(4) SENDDELAY(0) BLOCKSIZE(1048576) SNDBUF(1048576)\n"
                    "* On B\nALTER CHANNEL('a.to/b') CHLTYPE(RCVR) RCVBUF(0)\n");
    ASSERT_CONTAINS(text, "sender's kernel clamped a send buffer of 2M to 1M");
    ASSERT_LACKS(text, "receiver's kernel");
}

TEST(no_batch_is_advised_that_a_unit_of_work_cannot_hold)
{
    struct path path = path_with(hungry);
    path.facts.most_batch_messages = 100;
    const char *text = told(&path, "C", advice_write);
    ASSERT_CONTAINS(text, "CHLTYPE(RCVR) BATCHSZ(100)");
    ASSERT_CONTAINS(text, "block_size = 256K");
    ASSERT_CONTAINS(text, "MAXUMSGS");
}

/* Two sockets have luck, which runs out before the last comparison. */
static size_t lucky(const struct trial_plan *plan, const struct trial_figures *granted,
                    size_t trial)
{
    (void)granted;
    return plan->tuning.sockets == 2 && trial < 40 ? 2000 : 1000 + trial % 7;
}

TEST(a_winner_that_does_not_win_again_is_not_advised)
{
    struct path path = path_with(lucky);
    path.facts.tuning.delay_us = 300;
    const char *text = told(&path, "C", advice_write);
    ASSERT_CONTAINS(text, "keep the settings: the others did not win again");
    ASSERT_CONTAINS(text,
                    "CHLTYPE(SDR) +\n      SOCKETS(1) SENDDELAY(300) BLOCKSIZE(262144) SNDBUF(0)");
}

TEST(names_stay_text_in_the_reports)
{
    struct path path = path_with(hungry);
    TEXT_COPY(path.facts.partner, "=1+\"<b>&\",2");
    ASSERT_CONTAINS(told(&path, "C", report_write_csv),
                    "\r\n\"C\",\"'=1+\"\"<b>&\"\",2\",before,1,");
    const char *page = told(&path, "C", report_write_html);
    ASSERT_CONTAINS(page, "&#60;b&#62;&#38;");
    ASSERT_LACKS(page, "<b>");
}
