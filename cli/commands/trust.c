#include "admin/admin.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"
#include "base/text.h"
#include "cli/attachment.h"
#include "cli/command.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static qm_status read_certificate(const char *path, struct writer *pem, struct fault *fault)
{
    if (!text_equal(path, "-"))
        return saved_text_read(path, MIB, pem, fault);
    if (isatty(STDIN_FILENO))
        fprintf(stderr, "Paste the partner's certificate, and then press Ctrl-D.\n");
    struct writer raw = {0};
    qm_status status = file_read_stream(STDIN_FILENO, "the input", MIB, &raw, fault);
    if (status == QM_OK)
        status = saved_text_clean(writer_span(&raw), pem, fault);
    writer_free(&raw);
    return status;
}

/* Trusting only the first would go unnoticed, and trusting all might take in a whole chain. */
static bool holds_several(const char *pem)
{
    static const char opening[] = "-----BEGIN CERTIFICATE-----";
    const char *first = strstr(pem, opening);
    return first != NULL && strstr(first + 1, opening) != NULL;
}

static int trust(struct attachment *attachment, struct span pem)
{
    struct writer answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    bool is_answered = attachment_call(attachment, SERVICE_TRUST, pem, &outcome, &answer);
    if (is_answered && outcome == OUTCOME_DONE)
        printf("%s now trusts %s.\n", attachment->qmgr_name, writer_text(&answer));
    else if (is_answered)
        complain("%s; give it what 'ferry cert' prints at the partner", writer_text(&answer));
    writer_free(&answer);
    return is_answered && outcome == OUTCOME_DONE ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct arguments *arguments)
{
    struct attachment attachment;
    struct writer pem = {0};
    struct fault fault;
    int status = EXIT_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", ""))) {
        if (read_certificate(arguments->operand_count == 0 ? "-" : arguments->operands[0], &pem,
                             &fault) != QM_OK)
            complain("%s", fault.text);
        else if (holds_several(writer_text(&pem)))
            complain("there are several certificates; give it one at a time");
        else
            status = trust(&attachment, writer_span(&pem));
    }
    detach(&attachment);
    writer_free(&pem);
    return finish_output(status);
}

const struct subcommand trust_command = {
    .name = "trust",
    .summary = "trust a partner queue manager's certificate",
    .operands = "[FILE]",
    .max_operands = 1,
    .options = {QMGR_OPTION},
    .details =
        "Trusts the PEM certificate in FILE, or on the standard input, at once and for good.\n"
        "A channel runs only when each end trusts the other.",
    .example = "ferry cert -m QM2 | ferry trust -m QM1",
    .run = run,
};
