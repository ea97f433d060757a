#include "admin/lodger.h"
#include "cli/familiar/familiar.h"
#include "wire/tcp.h"

#include <strings.h>

static bool compose(const struct arguments *arguments, struct writer *request)
{
    int64_t port = DEFAULT_PORT, backlog = 0;
    if (strcasecmp(option_text(arguments, "t", "tcp"), "tcp") != 0) {
        complain_of_usage(arguments->command, "-t must be tcp, as ferry speaks only TCP");
        return false;
    }
    if (!option_number(arguments, "p", 1, UINT16_MAX, &port) ||
        !option_number(arguments, "b", 0, 999999999, &backlog))
        return false;
    write_u16(request, (uint16_t)port);
    write_u32(request, (uint32_t)backlog);
    write_text(request, option_text(arguments, "i", ""));
    return true;
}

static int listen_until_end(struct attachment *attachment, struct span request)
{
    struct writer answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    bool is_answered = attachment_call(attachment, SERVICE_LISTEN, request, &outcome, &answer);
    if (is_answered && outcome != OUTCOME_DONE)
        complain("%s", writer_text(&answer));
    else if (is_answered)
        printf("%s is listening on %s.\n", attachment->qmgr_name, writer_text(&answer));
    writer_free(&answer);
    if (!is_answered || outcome != OUTCOME_DONE)
        return EXIT_NOT_RUN;
    fflush(stdout);
    while (familiar_keep_watch(attachment))
        continue;
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    struct writer request = {0};
    if (!compose(arguments, &request))
        return EXIT_NOT_RUN;
    struct attachment attachment;
    int status = familiar_attach(&attachment, option_text(arguments, "m", ""), false, stderr)
                     ? listen_until_end(&attachment, writer_span(&request))
                     : EXIT_NOT_RUN;
    detach(&attachment);
    writer_free(&request);
    return status;
}

const struct subcommand runmqlsr_command = {
    .name = "runmqlsr",
    .summary = "listen on a port for as long as this command runs",
    .operands = "",
    .options = {{NULL, 'm', "NAME", "the queue manager, if not the default one"},
                {NULL, 't', "tcp", "the transport"},
                {NULL, 'p', "PORT", "1414 by default"},
                {NULL, 'i', "ADDRESS", "by default, every address"},
                {NULL, 'b', "N", "connections that may wait to be accepted"}},
    .details =
        "Has a running queue manager accept channels on a port, until it or this command ends.\n"
        "The exit status is 0 when the queue manager ends, and 20 if it could not listen.",
    .example = "runmqlsr -m QM1 -t tcp -p 1414 &",
    .run = run,
    .usage_status = EXIT_NOT_RUN,
    .uses_one_dash = true,
};
