/* Help and usage errors. */
#include "tests/support/failure.h"

/* The familiar commands, which come last in the overview, have other rules. */
TEST(every_listed_command_has_help_with_an_example)
{
    const char *names =
        output_of("ferry --help | awk '/^For existing/ { exit } /^  / { print $1 }'");
    ASSERT_CONTAINS(names, "run\nmqsc\n");
    for (const char *next = names; *next != '\0'; next = strchr(next, '\n') + 1) {
        const char *name = format("%.*s", (int)strcspn(next, "\n"), next);
        const char *help = output_of("ferry %s --help", name);
        ASSERT_CONTAINS(help, format("usage: ferry %s", name));
        ASSERT_CONTAINS(help, "\nExample:\n  ");
        ASSERT_FAILS(shell("ferry %s --nonsense", name), 2, "no option --nonsense\nusage:");
    }
    ck_assert_str_eq(output_of("ferry help get"), output_of("ferry get -h"));
    ck_assert_str_eq(output_of("ferry version"), output_of("ferry --version"));
    ASSERT_CONTAINS(output_of("ferry --version"), "journal 1, store 1");
    ASSERT_CONTAINS(output_of("ferry --version"), "Protocols: MQI client 1, channel 1");
    ASSERT_FAILS(shell("ferry manual absent"), 1, "cannot write absent/ferry.1");
    ASSERT_CONTAINS(output_of("runmqtrm --help"), "usage: runmqtrm ");
}

TEST(wrong_usage_has_status_2_and_says_what_is_wrong)
{
    static const char *const mistakes[][2] = {
        {"", "usage: ferry COMMAND"},
        {"stauts", "did you mean 'status'?"},
        {"crtmq", "did you mean 'crtmqm'?"},
        {"help brwose", "did you mean 'browse'?"},
        {"-m QM status", "the command comes before its options"},
        {"run", "NAME is missing"},
        {"put", "QUEUE is missing"},
        {"user", "add|remove|list is missing"},
        {"get A B", "did not expect 'B'"},
        {"get A -x", "there is no option -x"},
        {"get A --wiat=1", "there is no option --wiat; did you mean --wait?"},
        {"get A --wait", "--wait needs a value"},
        {"get A --wait soon", "--wait must be from 0"},
        {"get A --wait nan", "--wait must be from 0"},
        {"browse A --count -1", "--count must be a whole number"},
        {"put A -p 10 text", "from 0 to 9, not '10'"},
        {"status --json=yes", "--json takes no value"},
    };
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        struct ran ran = shell("ferry %s", mistakes[i][0]);
        ASSERT_FAILS(ran, 2, mistakes[i][1]);
        ck_assert_str_eq(ran.out, "");
    }
    ASSERT_FAILS(shell("runmqtrm -x"), 20, "no option -x");
}
