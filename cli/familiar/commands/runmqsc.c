#include "base/version.h"
#include "cli/familiar/familiar.h"
#include "cli/mqsc/interpreter.h"

/* Prints whichever suits the count; `several` comes after the number. */
static void print_count(size_t count, const char *none, const char *one, const char *several)
{
    if (count > 1)
        printf("%zu %s\n", count, several);
    else
        puts(count == 0 ? none : one);
}

static void summarise(const struct interpreter *interpreter)
{
    print_count(interpreter->commands, "No MQSC commands read.", "One MQSC command read.",
                "MQSC commands read.");
    print_count(interpreter->syntax_errors, "No commands have a syntax error.",
                "One command has a syntax error.", "commands have a syntax error.");
    if (!interpreter->only_checks)
        print_count(interpreter->transcript.failures, "All valid MQSC commands were processed.",
                    "One valid MQSC command could not be processed.",
                    "valid MQSC commands could not be processed.");
}

static bool begin(const struct arguments *arguments, struct interpreter *interpreter)
{
    puts("ferry " FERRY_VERSION);
    if (interpreter->only_checks) {
        puts("Checking the syntax of MQSC.\n\n");
        return true;
    }
    if (!familiar_attach(&interpreter->attachment,
                         arguments->operand_count == 0 ? "" : arguments->operands[0],
                         option_given(arguments, "c"), stdout))
        return false;
    printf("Starting MQSC for queue manager %s.\n\n\n", interpreter->attachment.qmgr_name);
    return true;
}

static int run(const struct arguments *arguments)
{
    if (!familiar_ask_password(arguments))
        return EXIT_NOT_RUN;
    struct interpreter interpreter = {.attachment = {.connection = MQHC_UNUSABLE_HCONN},
                                      .path = option_text(arguments, "f", NULL),
                                      .echoes = !option_given(arguments, "e"),
                                      .only_checks = option_given(arguments, "v")};
    bool has_run = begin(arguments, &interpreter) && interpreter_run(&interpreter);
    detach(&interpreter.attachment);
    /* A script that looks for "All valid ... were processed" must not find it after a failure. */
    if (has_run)
        summarise(&interpreter);
    if (finish_output(EXIT_DONE) != EXIT_DONE || !has_run)
        return EXIT_NOT_RUN;
    return interpreter.syntax_errors + interpreter.transcript.failures == 0 ? EXIT_DONE
                                                                            : EXIT_PARTLY_DONE;
}

const struct subcommand runmqsc_command = {
    .name = "runmqsc",
    .summary = "run MQSC, with the usual report",
    .operands = "[NAME]",
    .max_operands = 1,
    .options = {{NULL, 'f', "FILE", "read FILE in place of the standard input"},
                {NULL, 'e', NULL, "do not echo the commands"},
                {NULL, 'v', NULL, "only check the syntax; needs no queue manager"},
                {NULL, 'c', NULL, "connect as a client, as MQSERVER or a channel table says"},
                USER_OPTION},
    .refused = {{"w", NO_COMMAND_SERVER},
                {"m", NO_COMMAND_SERVER},
                {"x", NO_COMMAND_SERVER},
                {"n", "ferry reads channel tables in JSON, which you can edit directly"}},
    .details =
        "Runs MQSC against NAME, or the default queue manager. The exit status is 0 if all went\n"
        "well, 10 if a command failed, and 20 if the script was not run to its end.",
    .example = "runmqsc QM1 <queues.mqsc",
    .run = run,
    .usage_status = EXIT_NOT_RUN,
    .uses_one_dash = true,
};
