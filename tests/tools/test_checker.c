/* The checker passes what a queue manager may do, and finds each thing that it may not. */
#include "tests/support/checker.h"
#include "tests/support/shell.h"

#include <ctype.h>
#include <unistd.h>

enum { BODY_BYTES = 21, CAPACITY = 9 };

/* Each unit is a word. In it, 'p' puts the next message, 'o' puts it to an ordered stream, and a
 * digit gets that message. It ends as done '.', failed '!' or unknown '?'. */
static const struct {
    const char *history;
    enum checker_finding finding;
    const char *words;
} histories[] = {
    {"pp. 2. 1.", CHECKER_SOUND, "2 messages delivered once each; 3 units"},
    {"p! p? p? 3.", CHECKER_SOUND, "2 of them unanswered"},
    {"oo. 12! 1? 1? 2? 2.", CHECKER_SOUND, "2 messages"},
    {"p. 1p? 2.", CHECKER_SOUND, "2 messages"},
    {"p. 1p? 1.", CHECKER_SOUND, "1 messages"},
    {"pp. 1.", CHECKER_LOST, "message 2 was lost: put to stream 0 by unit 1 (done)"},
    {"p. 1!", CHECKER_LOST, "got by unit 2 (failed)"},
    {"p? 1!", CHECKER_LOST, "by unit 1 (unknown)"},
    {"p. 1. 1.", CHECKER_REPEATED, "got by unit 2 (done), got by unit 3 (done)"},
    {"p? 11.", CHECKER_REPEATED, "delivered twice"},
    {"p! 1!", CHECKER_INVENTED, "though its put failed"},
    {"pp? 1.", CHECKER_TORN, "message 2"},
    {"pp. 12? 1.", CHECKER_TORN, "only in part"},
    {"pp. 12? 2.", CHECKER_TORN, "only in part"},
    {"p. 1p?", CHECKER_TORN, "message 1"},
    {"p. 1p? 12.", CHECKER_TORN, "message 1"},
    {"oo. 21.", CHECKER_REORDERED, "message 1 was delivered after"},
    {"oo. 2? 1.", CHECKER_REORDERED, "message 1 was delivered after"},
    {"p. 1.2.", CHECKER_DAMAGED, "message 0 has the wrong body"},
    {"pppppppppp!", CHECKER_OVERFULL, "capacity"},
};

static void play(struct checker *checker, const char *history)
{
    uint8_t bodies[CAPACITY + 2][BODY_BYTES] = {0};
    uint32_t unit = 0, count = 0;
    for (const char *step = history; *step != '\0'; step++) {
        const char *outcomes = "!?.", *outcome = strchr(outcomes, *step);
        if (unit == 0)
            unit = checker_begin(checker);
        if (isalpha(*step))
            checker_put(checker, unit, *step == 'o', bodies[++count], BODY_BYTES);
        if (isdigit(*step))
            checker_got(checker, unit, span_of(bodies[*step - '0'], BODY_BYTES));
        if (outcome != NULL) {
            checker_settle(checker, unit, (enum checker_outcome)(outcome - outcomes));
            unit = 0;
        }
    }
}

TEST_EACH(each_history_gets_its_verdict, histories)
{
    struct checker *checker = checker_new(CAPACITY);
    play(checker, histories[_i].history);
    struct checker_verdict verdict = checker_judge(checker);
    ck_assert_msg(verdict.finding == histories[_i].finding, "%s", verdict.text);
    ASSERT_CONTAINS(verdict.text, histories[_i].words);
    checker_free(checker);
}

TEST(any_changed_or_missing_byte_is_damage)
{
    for (size_t offset = 0; offset < 2 * BODY_BYTES; offset++) {
        struct checker *checker = checker_new(CAPACITY);
        uint8_t body[BODY_BYTES];
        uint32_t unit = checker_begin(checker);
        checker_put(checker, unit, CHECKER_UNORDERED, body, sizeof body);
        body[offset / 2] ^= offset % 2;
        size_t length = offset % 2 == 1 ? sizeof body : offset / 2;
        ck_assert_uint_eq(checker_got(checker, unit, span_of(body, length)), 0);
        ck_assert_int_eq(checker_judge(checker).finding, CHECKER_DAMAGED);
        checker_free(checker);
    }
}

static void work(struct checker *checker, uint8_t stream, int messages)
{
    for (int i = 0; i < messages; i++) {
        uint8_t body[BODY_BYTES];
        uint32_t unit = checker_begin(checker);
        checker_put(checker, unit, stream, body, sizeof body);
        checker_got(checker, unit, span_of(body, sizeof body));
        checker_settle(checker, unit, CHECKER_DONE);
    }
}

TEST(processes_record_side_by_side)
{
    enum { MESSAGES = 20000 };
    struct checker *checker = checker_new(2 * MESSAGES);
    pid_t child = fork();
    work(checker, child == 0 ? 1 : 2, MESSAGES);
    if (child == 0)
        _exit(0);
    ck_assert_int_eq(await_exit(child), 0);
    struct checker_verdict verdict = checker_judge(checker);
    ck_assert_msg(verdict.finding == CHECKER_SOUND, "%s", verdict.text);
    ck_assert_uint_eq(verdict.delivered, 2 * MESSAGES);
    checker_free(checker);
}
