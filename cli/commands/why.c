#include "admin/admin.h"
#include "cli/attachment.h"
#include "cli/command.h"

#include <stdio.h>

static int run(const struct arguments *arguments)
{
    struct attachment attachment;
    struct writer answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attachment_call(&attachment, SERVICE_WHY, span_of_text(arguments->operands[0]), &outcome,
                        &answer))
        fputs(writer_text(&answer), stdout);
    detach(&attachment);
    writer_free(&answer);
    return finish_output(outcome == OUTCOME_DONE ? EXIT_DONE : EXIT_FAILED);
}

const struct subcommand why_command = {
    .name = "why",
    .summary = "say why a queue's messages are not moving",
    .operands = "QUEUE",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION},
    .details =
        "Says where the name leads and what holds its messages up, and ends with the commands\n"
        "that would mend it. It changes nothing. The exit status is 1 if the name leads to no "
        "queue.",
    .example = "ferry why -m QM1 ORDERS",
    .run = run,
};
