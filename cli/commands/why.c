#include "admin/admin.h"
#include "admin/authority/explanation.h"
#include "cli/attachment.h"
#include "cli/command.h"

#include <stdio.h>

static int run(const struct arguments *arguments)
{
    const char *user = option_text(arguments, "user", NULL), *queue = arguments->operands[0];
    struct attachment attachment;
    struct writer request = {0}, answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    if (user != NULL)
        write_text(&request, user);
    write_format(&request, "%s", queue);
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attachment_call(&attachment, user == NULL ? SERVICE_WHY : SERVICE_WHY_USER,
                        writer_span(&request), &outcome, &answer))
        fputs(writer_text(&answer), stdout);
    detach(&attachment);
    writer_free(&request);
    writer_free(&answer);
    return finish_output(outcome == OUTCOME_DONE ? EXIT_DONE : EXIT_FAILED);
}

const struct subcommand why_command = {
    .name = "why",
    .summary = "say why a queue's messages are not moving, or a user is refused",
    .operands = "QUEUE",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"user", 'u', "USER", "say what USER, or the partner qmgr:NAME, may do with it"}},
    .details =
        "Says where the name leads and what holds its messages up, and ends with the commands\n"
        "that would mend it. It changes nothing. The exit status is 1 if the name leads to no "
        "queue.",
    .example = "ferry why -m QM1 ORDERS",
    .run = run,
};
