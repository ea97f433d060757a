/* Cutting scripts into commands, and parsing those. Neither needs a daemon. */
#include "admin/mqsc/syntax/parser.h"
#include "admin/mqsc/syntax/script.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static bool collect(void *found, const struct script *script, struct span text)
{
    (void)script;
    write_format(found, "[%.*s]", (int)text.length, text.bytes);
    return true;
}

static bool diagnose(void *found, const struct script *script, struct span text)
{
    struct command command;
    struct syntax_error error;
    if (!command_parse(text, &command, &error)) {
        struct position at = script_position(script, error.offset);
        write_format(found, "%zu:%zu: %s", at.line, at.column, error.fault.text);
    }
    command_free(&command);
    return true;
}

static const char *feed(const char *text,
                        bool (*callback)(void *, const struct script *, struct span))
{
    struct writer found = {0};
    struct script script = {.command_found = callback, .context = &found};
    ck_assert(script_feed(&script, span_of_text(format("%s\n", text))));
    script_free(&script);
    const char *result = format("%s", writer_text(&found));
    writer_free(&found);
    return result;
}

TEST(scripts_are_cut_into_commands)
{
    static const char *const cuts[][2] = {
        {"A\nB", "[A][B]"},
        {"* it's a comment; B +\n\n \t\nA", "[A]"},
        {"   * indented\nA", "[A]"},
        {"A +\n    B", "[A B]"},
        {"A+  \n\tB", "[AB]"},
        {"A-\n  B", "[A  B]"},
        {"A +\n* comment\n\n  B", "[A B]"},
        {"A(B+\n  *)", "[A(B*)]"},
        {"A('x +\n   y;') B", "[A('x y;') B]"},
        {"A('x-\n y')", "[A('x y')]"},
        {"A;B;;\n;", "[A][B]"},
        {"A; * it's done; B\nC", "[A][C]"},
        {"A('it''s; so');B", "[A('it''s; so')][B]"},
        {"A('open\nB;C", "[A('open][B][C]"},
        {"A +", "[A ]"},
    };
    for (size_t i = 0; i < QM_COUNT(cuts); i++)
        ck_assert_str_eq(feed(cuts[i][0], collect), cuts[i][1]);
}

TEST(usual_forms_are_accepted)
{
    ck_assert_str_eq(feed("def ql(a)\n"
                          "DEFINE QLOCAL ( A ) , MAXDEPTH ( 5 ),NOTRIGGER\tREPLACE\n"
                          "DEFINE QLOCAL('a')DESCR('')INITQ(' ')\n"
                          "DEF CHL(C) CONNAME(host(1414)) XMITQ(X) CHLTYPE(SDR)\n"
                          "DEF QA(A) TARGQ(B)\n"
                          "DIS Q(*) TYPE(ALL) ALL\n"
                          "stop chl(c) mode(force) ignstate(yes)",
                          diagnose),
                     "");
}

TEST(only_quotes_keep_small_letters)
{
    struct command command;
    struct syntax_error error;
    ck_assert(command_parse(span_of_text("def ql('Mixed') descr('It''s (so), ') initq(small)"),
                            &command, &error));
    ck_assert_str_eq(command.name, "Mixed");
    ck_assert_str_eq(command.assignments.items[0].value.text, "It's (so),");
    ck_assert_str_eq(command.assignments.items[1].value.text, "SMALL");
    command_free(&command);
}

static const char *const mistakes[][2] = {
    {"?", "1:1: ? is not a command that ferry knows; it has: DEFINE ALTER DELETE DISPLAY START"},
    {"DEFIN QL(A)", "1:1: DEFIN is not a command that ferry knows; did you mean DEFINE?"},
    {"DEF QLOCL(A)", "1:5: QLOCL is not something that ferry can DEFINE; did you mean QLOCAL?"},
    {"DEF QUEUE(A)", "1:5: QUEUE is not something that ferry can DEFINE; it can DEFINE: QLOCAL "},
    {"  START", "1:3: START needs one of: CHANNEL LISTENER"},
    {"DEFINE(A)", "1:1: DEFINE takes no value"},
    {"* one\n\nDEF QL(A) +\n* four\n    MAXDEPHT(1)",
     "5:5: MAXDEPHT is not a keyword of DEFINE QLOCAL; did you mean MAXDEPTH?"},
    {"DEF QL(A) -\n  REPLAC",
     "2:3: REPLAC is not a keyword of DEFINE QLOCAL; did you mean REPLACE?"},
    {"DEF QL(A); DEF QL(B) X", "1:22: X is not a keyword"},
    {"DEF QL(A) NOTRIGER", "did you mean NOTRIGGER?"},
    {"DEF QL(A) TRIGER", "did you mean TRIGGER?"},
    {"DEF QL A", "1:5: QL needs a value in parentheses"},
    {"DEF QL(A", "1:7: the ( after QL is never closed"},
    {"DEF QL(A))", "1:10: expected a keyword, and found )"},
    {"DEF QL(A) DESCR('a)", "1:17: this quote is never closed"},
    {"DEF QL(A) DESCR(\"a\")", "1:17: MQSC quotes text with plain single quotes"},
    {"DEF QL(A) DESCR(\u2018a\u2019)", "1:17: MQSC quotes text with plain single quotes"},
    {"DEF QL(A) DESCR(a b)", "1:11: DESCR takes one value"},
    {"DEF QL(A) \x1b", "1:11: there is a control character"},
    {"DEF QL(A-B)", "1:5: 'A-B' cannot name a queue"},
    {"DELETE QL(A*)", "'A*' cannot name a queue"},
    {"DIS QL(A*B)", "'A*B' cannot name a queue"},
    {"DEF CHL(A23456789012345678901) CHLTYPE(RCVR)", "use 1 to 20"},
    {"DEF QL(A) DEFPRTY(10)", "1:11: DEFPRTY must be a number from 0 to 9, not '10'"},
    {"DEF QL(A) DEFPSIST(TRUE)", "DEFPSIST must be NO or YES, not 'TRUE'"},
    {"DEF QL(A) TRIGGER NOTRIGGER", "1:19: TRIGGER is given twice"},
    {"DEF QL(A) TRIGGER(YES)", "1:11: TRIGGER takes no value"},
    {"DEF QL(A) CURDEPTH(1)", "1:11: CURDEPTH can be displayed, but not set"},
    {"DEF QL(A) LIKE('')", "1:11: LIKE needs a value"},
    {"DEF QL(A) REPLACE NOREPLACE", "contradict each other"},
    {"DEF CHL(C)", "DEFINE CHANNEL needs CHLTYPE"},
    {"DEF CHL(C) CHLTYPE(SDR) CHLTYPE(RCVR)", "1:25: CHLTYPE is given twice"},
    {"DEF CHL(C) XMITQ(X) CHLTYPE(RCVR)",
     "1:12: XMITQ is not a keyword of DEFINE CHANNEL of type RCVR"},
    {"STOP CHL(C) IGNSTATE(MAYBE)", "1:13: IGNSTATE must be one of: YES NO"},
};

TEST(errors_give_line_column_and_remedy)
{
    for (size_t i = 0; i < QM_COUNT(mistakes); i++)
        ASSERT_CONTAINS(feed(mistakes[i][0], diagnose), mistakes[i][1]);
}

TEST(a_command_may_be_one_mebibyte_long)
{
    int padding = (int)(MIB - strlen("DEF QL(A)REPLACE"));
    ck_assert_str_eq(feed(format("DEF QL(A)%*sREPLACE", padding, ""), diagnose), "");
    ck_assert_str_eq(feed(format("DEF QL(A)%*sREPLACE", padding + 1, ""), diagnose),
                     "1:1: a command may be 1 MiB long");
    const char *continued =
        format("DEF QL(A) -\n%*sA -\n%*sB -\nC\nEND X", padding, "", padding, "");
    ck_assert_str_eq(feed(continued, diagnose),
                     "1:1: a command may be 1 MiB long5:5: X is not a keyword of END alone");
}

TEST(keywords_and_values_are_capped)
{
    const char *words = "";
    for (int i = 0; i < 1100; i++)
        words = format("%s A", words);
    ASSERT_CONTAINS(feed(format("DIS QL(A)%s", words), diagnose), "may have 512 keywords");
    ASSERT_CONTAINS(feed(format("DIS QL(%s)", words), diagnose), "may have 1024 values");
}
