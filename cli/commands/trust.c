#include "admin/certificates.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"
#include "base/text.h"
#include "cli/certificates.h"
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

static int pin(const struct arguments *arguments, struct attachment *attachment)
{
    bool is_client = option_text(arguments, "client", NULL) != NULL;
    struct writer pem = {0};
    struct fault fault;
    int status;
    if (read_certificate(arguments->operand_count == 0 ? "-" : arguments->operands[0], &pem,
                         &fault) != QM_OK)
        status = complain("%s", fault.text);
    else if (holds_several(writer_text(&pem)))
        status = complain("there are several certificates; give it one at a time");
    else
        status = certificates_ask(attachment,
                                  is_client ? CERTIFICATE_PIN_CLIENT : CERTIFICATE_PIN_PARTNER,
                                  writer_text(&pem));
    writer_free(&pem);
    return status;
}

static int run(const struct arguments *arguments)
{
    const char *unwanted = option_text(arguments, "remove", NULL);
    bool lists = option_text(arguments, "list", NULL) != NULL;
    bool pins = arguments->operand_count > 0 || option_text(arguments, "client", NULL) != NULL;
    if (lists + pins + (unwanted != NULL) > 1)
        return complain_of_usage(arguments->command, "trust, list or remove: one at a time");
    bool is_json = option_given(arguments, "json");
    if (is_json && !lists)
        return complain_of_usage(arguments->command, "--json goes only with --list");
    enum certificate_request listing =
        is_json ? CERTIFICATE_LIST_PINS_AS_JSON : CERTIFICATE_LIST_PINS;
    struct attachment attachment;
    int status = EXIT_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", "")))
        status = lists              ? certificates_ask(&attachment, listing, "")
                 : unwanted != NULL ? certificates_ask(&attachment, CERTIFICATE_UNPIN, unwanted)
                                    : pin(arguments, &attachment);
    detach(&attachment);
    return finish_output(status);
}

const struct subcommand trust_command = {
    .name = "trust",
    .summary = "trust a partner's certificate, list those trusted, or remove one",
    .operands = "[FILE]",
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"client", 0, NULL, "trust it for a remote program, and not for a queue manager"},
                {"list", 0, NULL, "show the certificates that are trusted"},
                {"remove", 0, "WHICH", "stop trusting a fingerprint, or all of a name"},
                JSON_OPTION},
    .details =
        "Trusts the PEM certificate in FILE, or on the standard input, at once and for good.\n"
        "A channel runs only when each end trusts the other.",
    .example = "ferry cert -m QM2 | ferry trust -m QM1",
    .run = run,
};
