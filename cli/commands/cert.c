#include "base/file/file.h"
#include "cli/certificates.h"
#include "cli/command.h"
#include "wire/home.h"

#include <stdio.h>
#include <stdlib.h>

/* The daemon keeps a public copy in its folder, so it need not be running. */
static int print_published(const char *name)
{
    struct abode abode;
    struct fault fault;
    if (home_find(name, &abode, &fault) != QM_OK) {
        struct attachment attachment;
        if (attach(&attachment, name)) /* It fails alike, and gives the usual advice. */
            detach(&attachment);
        return EXIT_FAILED;
    }
    char *path = memory_format("%s/" HOME_CERTIFICATE_FILE, abode.folder);
    struct writer pem = {0};
    int status = EXIT_DONE;
    if (file_read(path, MIB, &pem, &fault) == QM_OK)
        fputs(writer_text(&pem), stdout);
    else
        status = complain("%s; 'ferry run %s' writes it", fault.text, abode.name);
    writer_free(&pem);
    free(path);
    return finish_output(status);
}

static int run(const struct arguments *arguments)
{
    const char *name = option_text(arguments, "qmgr", "");
    const char *subject = option_text(arguments, "subject", NULL);
    bool is_next = option_text(arguments, "next", NULL) != NULL;
    bool is_request = option_text(arguments, "csr", NULL) != NULL;
    bool activates = option_text(arguments, "activate", NULL) != NULL;
    if (activates && (is_next || is_request))
        return complain_of_usage(arguments->command, "--activate is a step of its own");
    if (subject != NULL && !is_request)
        return complain_of_usage(arguments->command, "--subject goes with --csr");
    if (!activates && !is_next && !is_request)
        return print_published(name);
    enum certificate_request request = activates     ? CERTIFICATE_ACTIVATE
                                       : !is_request ? CERTIFICATE_NEXT
                                       : is_next     ? CERTIFICATE_NEXT_CSR
                                                     : CERTIFICATE_CSR;
    struct attachment attachment;
    int status = attach(&attachment, name)
                     ? certificates_ask(&attachment, request, subject == NULL ? "" : subject)
                     : EXIT_FAILED;
    detach(&attachment);
    return finish_output(status);
}

const struct subcommand cert_command = {
    .name = "cert",
    .summary = "print a queue manager's certificate, for its partners to trust",
    .operands = "",
    .options = {QMGR_OPTION,
                {"csr", 0, NULL, "print a request for an authority to sign, instead"},
                {"subject", 0, "NAME", "what the request has besides CN, such as 'O=Acme,C=GB'"},
                {"next", 0, NULL, "make a new key, if there is none waiting, and print for that"},
                {"activate", 0, NULL, "start using the key that --next made"}},
    .details = "Prints the queue manager's certificate as PEM. It holds no secret.\n"
               "To renew it, have every partner trust what --next prints, and then --activate.\n"
               "With an authority, have it sign what --next --csr prints, save the answer in the\n"
               "file that [tls] cert names in qm.ini, and then --activate.",
    .example = "ferry cert -m QM1 | ferry trust -m QM2",
    .run = run,
};
