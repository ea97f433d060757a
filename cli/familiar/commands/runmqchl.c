#include "cli/familiar/familiar.h"

#include <string.h>

static bool start(struct attachment *attachment, const char *channel, struct writer *answer)
{
    bool exists = familiar_mqsc(attachment, answer, "DISPLAY CHANNEL('%s') XMITQ", channel);
    if (exists && strstr(writer_text(answer), " XMITQ(") == NULL) {
        complain("%s has no transmission queue: run the channel at its sending end", channel);
        return false;
    }
    if (exists && familiar_mqsc(attachment, answer, "START CHANNEL('%s')", channel))
        return true;
    fputs(writer_text(answer), stderr);
    return false;
}

static int follow(struct attachment *attachment, const char *channel, struct writer *answer)
{
    while (familiar_keep_watch(attachment) &&
           familiar_mqsc(attachment, answer, "DISPLAY CHSTATUS('%s')", channel)) {
        const char *status = writer_text(answer);
        if (strstr(status, " STATUS(RUNNING)") != NULL ||
            strstr(status, " STATUS(BINDING)") != NULL)
            continue;
        if (strstr(status, " LASTERR(") == NULL)
            break;
        fprintf(stderr, "AMQ9999E: Channel '%s' ended abnormally.\n%s", channel,
                strchr(status, '\n') + 1);
        return EXIT_PARTLY_DONE;
    }
    printf("AMQ9001I: Channel '%s' ended normally.\n", channel);
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    const char *channel = option_text(arguments, "c", "");
    if (!name_is_valid(channel, CHANNEL_NAME_LENGTH))
        return complain_of_usage(arguments->command, "-c must name a channel, in 1 to %d %s",
                                 CHANNEL_NAME_LENGTH, NAME_RULE);
    struct attachment attachment;
    struct writer answer = {0};
    int status = EXIT_NOT_RUN;
    if (familiar_attach(&attachment, option_text(arguments, "m", ""), false, stderr) &&
        start(&attachment, channel, &answer)) {
        printf("AMQ9002I: Channel '%s' is starting.\n", channel);
        fflush(stdout);
        status = follow(&attachment, channel, &answer);
    }
    detach(&attachment);
    writer_free(&answer);
    return status;
}

const struct subcommand runmqchl_command = {
    .name = "runmqchl",
    .summary = "start a sending channel, and wait until it stops or fails",
    .operands = "",
    .options = {{NULL, 'c', "CHANNEL", "the channel; required"},
                {NULL, 'm', "NAME", "the queue manager, if not the default one"}},
    .details =
        "Starts the channel as START CHANNEL does, so it stays started even if this command is\n"
        "killed. The exit status is 0 when the channel is stopped or the queue manager ends, 10\n"
        "when the channel fails, and 20 if it could not be started.",
    .example = "runmqchl -m QM1 -c QM1.QM2 &",
    .run = run,
    .usage_status = EXIT_NOT_RUN,
    .uses_one_dash = true,
};
