#include "base/file/file.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "wire/home.h"

#include <stdio.h>
#include <stdlib.h>

/* The daemon keeps a public copy in its folder, so it need not be running. */
static int run(const struct arguments *arguments)
{
    const char *name = option_text(arguments, "qmgr", "");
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

const struct subcommand cert_command = {
    .name = "cert",
    .summary = "print a queue manager's certificate, for its partners to trust",
    .operands = "",
    .options = {QMGR_OPTION},
    .details = "Prints the queue manager's certificate as PEM. It holds no secret.",
    .example = "ferry cert -m QM1 | ferry trust -m QM2",
    .run = run,
};
