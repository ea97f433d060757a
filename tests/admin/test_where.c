/* Generic names and WHERE. */
#include "tests/support/failure.h"

static const char script[] = "DEFINE QLOCAL(W.A) MAXDEPTH(9) DESCR('red fox') TRIGGER\n"
                             "DEFINE QLOCAL(W.B) MAXDEPTH(10) DESCR('red') DEFPSIST(YES)\n"
                             "DEFINE QLOCAL(W.C) MAXDEPTH(100)\n"
                             "DEFINE QALIAS(W.D) TARGET(W.A)\n"
                             "DEFINE NAMELIST(W.A) NAMES(ONE,TWO)\n"
                             "DEFINE NAMELIST(W.B) NAMES(TWO.MORE)\n";

/* The last letter of each name that is shown. */
static const char *letters_shown(const struct daemon *daemon, const char *command)
{
    const char *letters = "";
    for (const char *at = try_mqsc(daemon, command).out; (at = strstr(at, "\n   ")) != NULL; at++)
        if (strncmp(at, "\n   QUEUE(", 10) == 0 || strncmp(at, "\n   NAMELIST(", 13) == 0)
            letters = format("%s%c", letters, strchr(at, ')')[-1]);
    return letters;
}

TEST(each_operator_chooses_what_it_should)
{
    static const char *const cases[][2] = {
        {"Q(W.*)", "ABCD"},
        {"Q(W.*) TYPE(QALIAS)", "D"},
        {"QL(W*) WHERE(MAXDEPTH LT 10)", "A"},
        {"QL(W*) WHERE(MAXDEPTH LE 10)", "AB"},
        {"QL(W*) WHERE(MAXDEPTH EQ 10)", "B"},
        {"QL(W*) WHERE(MAXDEPTH NE 10)", "AC"},
        {"QL(W*) WHERE(MAXDEPTH GE 10)", "BC"},
        {"QL(W*) where (maxdepth gt 10)", "C"},
        {"Q(W*) WHERE(MAXDEPTH NE 10)", "AC"},
        {"QL(W*) WHERE(DESCR LK 'red*')", "AB"},
        {"QL(W*) WHERE(DESCR NL 'red*')", "C"},
        {"QL(W*) WHERE(DESCR EQ 'red')", "B"},
        {"QL(W*) WHERE(DESCR EQ ' ')", "C"},
        {"QL(W*) WHERE(DEFPSIST EQ YES)", "B"},
        {"QL(W*) WHERE(TRIGGER EQ YES)", "A"},
        {"QL(W*) WHERE(CURDEPTH GT 0)", "C"},
        {"QA(W*) WHERE(TARGQ EQ W.A)", "D"},
        {"QS(W*) WHERE(CURDEPTH EQ 0)", "AB"},
        {"NAMELIST(W*) WHERE(NAMES CT TWO)", "A"},
        {"NAMELIST(W*) WHERE(NAMES EX TWO)", "B"},
        {"NAMELIST(W*) WHERE(NAMES CTG TWO*)", "AB"},
        {"NAMELIST(W*) WHERE(NAMES EXG ON*)", "B"},
    };
    struct daemon daemon = daemon_start("QM", script);
    output_of("ferry put W.C one");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        const char *letters = letters_shown(&daemon, format("DIS %s", cases[i][0]));
        ck_assert_msg(strcmp(letters, cases[i][1]) == 0, "%s shows %s", cases[i][0], letters);
    }
    ASSERT_CONTAINS(mqsc(&daemon, "DIS QL(W*) WHERE(MAXDEPTH EQ 9)"), "MAXDEPTH(9)");
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(W*) WHERE(MAXDEPTH EQ 1)", "AMQ8147E");
    daemon_stop(&daemon);
}

TEST(a_clause_that_cannot_be_meant_is_refused)
{
    struct daemon daemon = daemon_start("QM", script);
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(*) WHERE(CURDEPTH > 0)", "> is no operator");
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(*) WHERE(CURDEPTH)", "WHERE(attribute operator value)");
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(*) WHERE(CURDEPHT GT 0)", "did you mean CURDEPTH?");
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(*) WHERE(CURDEPTH GT TEN)", "CURDEPTH must be a number");
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(*) WHERE(DEFPSIST EQ YSE)", "DEFPSIST must be");
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(*) WHERE(TRIGGER EQ ON)", "with YES or NO");
    ASSERT_MQSC_FAILS(&daemon, "DIS QL(W*.A)", "cannot name a queue");
    daemon_stop(&daemon);
}
