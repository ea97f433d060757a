#include "cli/command.h"
#include "cli/mqsc/interpreter.h"

static int run(const struct arguments *arguments)
{
    struct interpreter interpreter = {
        .path = arguments->operand_count == 0 ? NULL : arguments->operands[0],
        .is_json = option_given(arguments, "json")};
    bool is_well = attach(&interpreter.attachment, option_text(arguments, "qmgr", "")) &&
                   interpreter_run(&interpreter);
    detach(&interpreter.attachment);
    size_t failures = interpreter.syntax_errors + interpreter.transcript.failures;
    if (is_well && failures > 0 && interpreter.commands > 1)
        complain("%zu of %zu commands failed", failures, interpreter.commands);
    return finish_output(is_well && failures == 0 ? EXIT_DONE : EXIT_FAILED);
}

const struct subcommand mqsc_command = {
    .name = "mqsc",
    .summary = "define, change and display objects in MQSC",
    .operands = "[FILE]",
    .max_operands = 1,
    .options = {QMGR_OPTION, {"json", 0, NULL, "print a line of JSON for each command"}},
    .details =
        "Runs the MQSC commands in FILE, or on the standard input. A command that fails does not\n"
        "stop those after it, but makes the exit status 1.",
    .example = "echo 'DEFINE QLOCAL(ORDERS) DEFPSIST(YES)' | ferry mqsc",
    .run = run,
};
