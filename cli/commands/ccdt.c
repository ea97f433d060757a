#include "admin/channel_table.h"
#include "cli/attachment.h"
#include "cli/command.h"

#include <stdio.h>

static int run(const struct arguments *arguments)
{
    struct attachment attachment;
    struct writer answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    bool is_answered =
        attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attachment_call(&attachment, SERVICE_CHANNEL_TABLE, span_of_text(""), &outcome, &answer);
    if (is_answered && outcome == OUTCOME_DONE)
        puts(writer_text(&answer));
    else if (is_answered)
        complain("%s", writer_text(&answer));
    detach(&attachment);
    writer_free(&answer);
    return finish_output(is_answered && outcome == OUTCOME_DONE ? EXIT_DONE : EXIT_FAILED);
}

const struct subcommand ccdt_command = {
    .name = "ccdt",
    .summary = "print the channel table by which clients find a queue manager",
    .operands = "",
    .options = {QMGR_OPTION},
    .details =
        "Prints the CLNTCONN channels as JSON, with their CONNAME, QMNAME, DEFRECON, HBINT,\n"
        "MAXMSGL and SSLPEER. A client program reads the file that MQCCDTURL names.",
    .example = "ferry ccdt -m QM1 >ccdt.json",
    .run = run,
};
