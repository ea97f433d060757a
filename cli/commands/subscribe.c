#include "api/client/verbs.h"
#include "cli/output/printing.h"

#include <stdio.h>
#include <unistd.h>

static MQCHARV text_of(const char *text)
{
    return (MQCHARV){
        .VSPtr = (char *)text, .VSLength = MQVS_NULL_TERMINATED, .VSCCSID = MQCCSI_APPL};
}

/* MQSO_ALTER, unlike MQSO_RESUME, refuses a name that is in use for another topic. */
static bool subscribe(struct attachment *attachment, const struct arguments *arguments)
{
    const char *name = option_text(arguments, "durable", NULL);
    MQSD descriptor = {MQSD_DEFAULT};
    MQHOBJ subscription = MQHO_NONE;
    descriptor.Options = MQSO_CREATE | MQSO_MANAGED | MQSO_FAIL_IF_QUIESCING |
                         (name == NULL ? 0 : MQSO_DURABLE | MQSO_ALTER) |
                         (option_text(arguments, "new", NULL) ? MQSO_NEW_PUBLICATIONS_ONLY : 0);
    descriptor.ObjectString = text_of(arguments->operands[0]);
    descriptor.SubName = text_of(name == NULL ? "" : name);
    descriptor.SelectionString = text_of(option_text(arguments, "selector", ""));
    attachment->shows_topics = option_text(arguments, "show-topic", NULL) != NULL;
    MQLONG reason = verb_create_handle(attachment->connection, &(MQCMHO){MQCMHO_DEFAULT},
                                       &attachment->properties);
    if (reason == MQRC_NONE)
        reason =
            verb_subscribe(attachment->connection, &descriptor, &attachment->queue, &subscription);
    return reason == MQRC_NONE || explain(attachment, "cannot subscribe", reason);
}

static int run(const struct arguments *arguments)
{
    MQLONG wait_ms = MQWI_UNLIMITED;
    int64_t count = INT64_MAX;
    if (!parse_wait(arguments, &wait_ms) ||
        !option_number(arguments, "count", 0, INT64_MAX, &count))
        return EXIT_USAGE;
    if (option_text(arguments, "durable", "name")[0] == '\0') {
        complain_of_usage(arguments->command, "--durable needs a name");
        return EXIT_USAGE;
    }
    struct attachment attachment;
    int status = EXIT_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        subscribe(&attachment, arguments)) {
        if (wait_ms == MQWI_UNLIMITED && count > 0 && isatty(STDERR_FILENO))
            fprintf(stderr, "Subscribed. Press Ctrl-C to stop.\n");
        status = print_messages(&attachment, MQGMO_SYNCPOINT, wait_ms, count);
    }
    detach(&attachment);
    return status;
}

const struct subcommand subscribe_command = {
    .name = "subscribe",
    .summary = "print what is published to some topics",
    .operands = "TOPIC",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"durable", 'd', "NAME", "keep publications between runs, under that name"},
                {"selector", 's', "TEXT", "only those whose properties meet that condition"},
                {"new", 0, NULL, "leave out retained publications"},
                {"show-topic", 't', NULL, "print the topic and a tab before each body"},
                {"wait", 'w', "SECONDS", "how long to sit idle before ending; no limit by default"},
                {"count", 'n', "N", "end after N messages"}},
    .details =
        "Prints the body of each publication that matches TOPIC, one a line. As a level of TOPIC,\n"
        "+ stands for any one level and # for any number. A durable subscription lasts until\n"
        "DELETE SUB removes it.",
    .example = "ferry subscribe 'prices/#' --show-topic",
    .run = run,
};
