#include "tests/support/checker.h"

#include "base/log.h"
#include "base/memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Row N holds the Nth unit, put and get, which are unrelated. Row 0 takes the overflow. */
struct row {
    _Atomic enum checker_outcome outcome;
    struct {
        uint32_t unit;
        uint8_t stream;
        _Atomic uint32_t length;
    } put;
    struct {
        uint32_t unit, message;
        atomic_bool is_damaged, is_recorded;
    } get;
};

struct checker {
    uint32_t capacity;
    _Atomic uint32_t units, puts, gets;
    struct row rows[];
};

static size_t bytes_for(uint32_t capacity)
{
    return sizeof(struct checker) + ((size_t)capacity + 1) * sizeof(struct row);
}

struct checker *checker_new(uint32_t capacity)
{
    struct checker *checker = mmap(NULL, bytes_for(capacity), PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (checker == MAP_FAILED)
        qm_fatal("no memory for a history of %u messages", capacity);
    checker->capacity = capacity;
    return checker;
}

void checker_free(struct checker *checker)
{
    if (checker != NULL)
        munmap(checker, bytes_for(checker->capacity));
}

static uint32_t claim_row(const struct checker *checker, _Atomic uint32_t *count)
{
    uint32_t number = ++*count;
    return number <= checker->capacity ? number : 0;
}

uint32_t checker_begin(struct checker *checker)
{
    return claim_row(checker, &checker->units);
}

void checker_settle(struct checker *checker, uint32_t unit, enum checker_outcome outcome)
{
    checker->rows[unit].outcome = outcome;
}

static void make_body(uint32_t id, uint8_t *body, size_t length)
{
    store_u32(body, id);
    uint64_t state = id;
    for (size_t offset = CHECKER_MIN_BODY_BYTES; offset < length; offset += sizeof state) {
        state = state * UINT64_C(6364136223846793005) + 1;
        memcpy(body + offset, &state, QM_MIN(sizeof state, length - offset));
    }
}

uint32_t checker_put(struct checker *checker, uint32_t unit, uint8_t stream, uint8_t *body,
                     size_t length)
{
    uint32_t id = claim_row(checker, &checker->puts);
    checker->rows[id].put.unit = unit;
    checker->rows[id].put.stream = stream;
    checker->rows[id].put.length = (uint32_t)length;
    make_body(id, body, length);
    return id;
}

static bool is_intact(const struct checker *checker, uint32_t id, struct span body)
{
    if (id == 0 || id > checker->capacity || checker->rows[id].put.length != body.length)
        return false;
    uint8_t *expected = memory_zeroed(body.length);
    make_body(id, expected, body.length);
    bool is_same = span_equal(body, span_of(expected, body.length));
    free(expected);
    return is_same;
}

uint32_t checker_got(struct checker *checker, uint32_t unit, struct span body)
{
    struct reader in = reader_of(body);
    uint32_t id = read_u32(&in);
    bool is_damaged = !is_intact(checker, id, body);
    struct row *row = &checker->rows[claim_row(checker, &checker->gets)];
    row->get.unit = unit;
    row->get.message = id;
    row->get.is_damaged = is_damaged;
    row->get.is_recorded = true;
    return is_damaged ? 0 : id;
}

/* ---- Judging ---- */

/* How often a message was got, by the fate of the unit that got it. */
struct takings {
    uint32_t by_fate[CHECKER_DONE + 1];
    uint32_t all, acknowledged, unanswered;
};

struct trial {
    const struct checker *checker;
    enum checker_outcome *fates; /* Each unit's outcome, or what the evidence shows it to be. */
    struct takings *takings;
    struct checker_verdict verdict;
};

#define EACH_GET(row, checker)                                                                  \
    for (const struct row *row = (checker)->rows + 1; row <= (checker)->rows + (checker)->gets; \
         row++)                                                                                 \
        if (row->get.is_recorded)

static void count_takings(struct trial *trial)
{
    const struct checker *checker = trial->checker;
    memset(trial->takings, 0, (checker->puts + 1) * sizeof *trial->takings);
    EACH_GET (row, checker) {
        struct takings *takings = &trial->takings[row->get.message];
        takings->by_fate[trial->fates[row->get.unit]]++;
        takings->all++;
        takings->acknowledged += checker->rows[row->get.unit].outcome == CHECKER_DONE;
        takings->unanswered += checker->rows[row->get.unit].outcome == CHECKER_UNKNOWN;
    }
}

/* After a drain, a unit that put anything was committed exactly if some of that was seen. */
static void infer_from_puts(struct trial *trial)
{
    const struct row *rows = trial->checker->rows;
    for (uint32_t id = 1; id <= trial->checker->puts; id++) {
        uint32_t unit = rows[id].put.unit;
        if (rows[unit].outcome == CHECKER_UNKNOWN && trial->fates[unit] != CHECKER_DONE)
            trial->fates[unit] = trial->takings[id].all > 0 ? CHECKER_DONE : CHECKER_FAILED;
    }
}

/* Exactly one of the units that got a message was committed. Returns whether that told us more. */
static bool infer_from_gets(struct trial *trial)
{
    bool has_learnt = false;
    count_takings(trial);
    EACH_GET (row, trial->checker) {
        const uint32_t *by_fate = trial->takings[row->get.message].by_fate;
        enum checker_outcome *fate = &trial->fates[row->get.unit];
        if (*fate != CHECKER_UNKNOWN || (by_fate[CHECKER_DONE] == 0 && by_fate[*fate] > 1))
            continue;
        *fate = by_fate[CHECKER_DONE] == 0 ? CHECKER_DONE : CHECKER_FAILED;
        has_learnt = true;
    }
    return has_learnt;
}

static enum checker_finding judge_message(const struct trial *trial, uint32_t id)
{
    const struct row *rows = trial->checker->rows;
    const struct takings *takings = &trial->takings[id];
    uint32_t unit = rows[id].put.unit;
    if (trial->fates[unit] == CHECKER_FAILED)
        return takings->all > 0 ? CHECKER_INVENTED : CHECKER_SOUND;
    if (takings->by_fate[CHECKER_DONE] > 1)
        return takings->acknowledged > 1 ? CHECKER_REPEATED : CHECKER_TORN;
    if (takings->by_fate[CHECKER_DONE] + takings->by_fate[CHECKER_UNKNOWN] > 0)
        return CHECKER_SOUND;
    bool rests_on_inference =
        takings->unanswered > 0 || (rows[unit].outcome == CHECKER_UNKNOWN && takings->all == 0);
    return rests_on_inference ? CHECKER_TORN : CHECKER_LOST;
}

static bool convict(struct trial *trial, enum checker_finding finding, uint32_t id)
{
    static const char *const charges[] = {
        [CHECKER_DAMAGED] = "has the wrong body",
        [CHECKER_INVENTED] = "was delivered though its put failed",
        [CHECKER_LOST] = "was lost",
        [CHECKER_REPEATED] = "was delivered twice",
        [CHECKER_TORN] = "shows that a unit of work took effect only in part",
        [CHECKER_REORDERED] = "was delivered after a later one of its stream"};
    static const char *const outcomes[] = {"failed", "unknown", "done"};
    const struct row *rows = trial->checker->rows;
    struct writer text = {0};
    write_format(&text, "message %u %s", id, charges[finding]);
    if (id > 0 && id <= trial->checker->puts)
        write_format(&text, ": put to stream %u by unit %u (%s)", rows[id].put.stream,
                     rows[id].put.unit, outcomes[rows[rows[id].put.unit].outcome]);
    EACH_GET (row, trial->checker) {
        if (row->get.message == id)
            write_format(&text, ", got by unit %u (%s)", row->get.unit,
                         outcomes[rows[row->get.unit].outcome]);
    }
    trial->verdict.finding = finding;
    snprintf(trial->verdict.text, sizeof trial->verdict.text, "%s", writer_text(&text));
    writer_free(&text);
    return false;
}

static bool bodies_are_sound(struct trial *trial)
{
    EACH_GET (row, trial->checker) {
        if (row->get.is_damaged)
            return convict(trial, CHECKER_DAMAGED, row->get.message);
    }
    return true;
}

static bool deliveries_are_sound(struct trial *trial)
{
    count_takings(trial);
    infer_from_puts(trial);
    while (infer_from_gets(trial))
        continue;
    for (uint32_t id = 1; id <= trial->checker->puts; id++) {
        enum checker_finding finding = judge_message(trial, id);
        if (finding != CHECKER_SOUND)
            return convict(trial, finding, id);
        trial->verdict.delivered += trial->takings[id].all > 0;
    }
    return true;
}

static bool order_is_sound(struct trial *trial)
{
    uint32_t latest[UINT8_MAX + 1] = {0};
    EACH_GET (row, trial->checker) {
        uint8_t stream = trial->checker->rows[row->get.message].put.stream;
        if (stream == CHECKER_UNORDERED || trial->fates[row->get.unit] != CHECKER_DONE)
            continue;
        if (row->get.message < latest[stream])
            return convict(trial, CHECKER_REORDERED, row->get.message);
        latest[stream] = row->get.message;
    }
    return true;
}

struct checker_verdict checker_judge(const struct checker *checker)
{
    uint32_t units = checker->units, puts = checker->puts, gets = checker->gets;
    if (QM_MAX(units, QM_MAX(puts, gets)) > checker->capacity)
        return (struct checker_verdict){.finding = CHECKER_OVERFULL,
                                        .text = "the history is longer than its capacity"};
    struct trial trial = {.checker = checker,
                          .fates = memory_zeroed((units + 1) * sizeof *trial.fates),
                          .takings = memory_zeroed((puts + 1) * sizeof *trial.takings)};
    struct checker_verdict *verdict = &trial.verdict;
    for (uint32_t unit = 1; unit <= units; unit++) {
        trial.fates[unit] = checker->rows[unit].outcome;
        verdict->unknown_units += trial.fates[unit] == CHECKER_UNKNOWN;
    }
    if (bodies_are_sound(&trial) && deliveries_are_sound(&trial) && order_is_sound(&trial))
        snprintf(verdict->text, sizeof verdict->text,
                 "%u messages delivered once each; %u units of work, %u of them unanswered",
                 verdict->delivered, units, verdict->unknown_units);
    free(trial.fates);
    free(trial.takings);
    return *verdict;
}
