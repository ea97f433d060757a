/* certificates - what `ferry cert` and `ferry trust` share. */
#ifndef CLI_CERTIFICATES_H
#define CLI_CERTIFICATES_H

#include "admin/certificates.h"
#include "cli/attachment.h"

/* Prints the answer, or complains. Returns the exit status. */
int certificates_ask(struct attachment *attachment, enum certificate_request request,
                     const char *text);

#endif
