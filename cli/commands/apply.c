#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/daemon/reload.h"

#include <stdio.h>

#define MAX_REQUEST_BYTES (100 * MIB)

static qm_status compose(const struct arguments *arguments, bool is_dry_run, struct writer *request,
                         struct fault *fault)
{
    struct start_up scripts = {0};
    qm_status status = QM_OK;
    for (int i = 0; status == QM_OK && i < arguments->operand_count; i++)
        status = start_up_add(&scripts, arguments->operands[i], fault);
    if (status == QM_OK && arguments->operand_count > 0 && scripts.scripts.count == 0)
        status = fault_set(fault, QM_NOT_FOUND, "%s holds no *.mqsc file", arguments->operands[0]);
    write_u8(request, is_dry_run);
    start_up_encode(&scripts, request);
    start_up_free(&scripts);
    if (status == QM_OK && (request->failed || request->length > MAX_REQUEST_BYTES))
        status = fault_set(fault, QM_TOO_BIG, "one apply may send 100 MiB of scripts");
    return status;
}

static int apply(struct attachment *attachment, struct span request, bool is_dry_run)
{
    struct writer answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    bool is_answered = attachment_call(attachment, SERVICE_APPLY, request, &outcome, &answer);
    if (is_answered && outcome != OUTCOME_DONE)
        complain("%s", writer_text(&answer));
    else if (is_answered && answer.length == 0)
        puts("No definition differs.");
    else if (is_answered)
        printf("%s%s\n", writer_text(&answer),
               is_dry_run ? "This was a dry run: nothing has changed." : "Applied.");
    writer_free(&answer);
    return is_answered && outcome == OUTCOME_DONE ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct arguments *arguments)
{
    bool is_dry_run = option_text(arguments, "dry-run", NULL) != NULL;
    struct writer request = {0};
    struct fault fault;
    int status = EXIT_FAILED;
    if (compose(arguments, is_dry_run, &request, &fault) == QM_OK) {
        struct attachment attachment;
        if (attach(&attachment, option_text(arguments, "qmgr", "")))
            status = apply(&attachment, writer_span(&request), is_dry_run);
        detach(&attachment);
    } else {
        complain("%s", fault.text);
    }
    writer_free(&request);
    return finish_output(status);
}

const struct subcommand apply_command = {
    .name = "apply",
    .summary = "show what scripts change in a running queue manager, and change it",
    .operands = "[FILE]...",
    .max_operands = ANY_NUMBER,
    .options = {QMGR_OPTION, {"dry-run", 'n', NULL, "only show the differences"}},
    .details = "Applies each FILE as a start-up script, and lists the objects that this adds (+), "
               "changes (~)\n"
               "or deletes (-). Without FILE, the queue manager reads its own settings and scripts "
               "again,\n"
               "as it does for SIGHUP. An error in a definition changes nothing.",
    .example = "ferry apply --dry-run",
    .run = run,
};
