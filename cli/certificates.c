#include "cli/certificates.h"

#include "cli/command.h"

#include <stdio.h>

int certificates_ask(struct attachment *attachment, enum certificate_request request,
                     const char *text)
{
    struct writer question = {0}, answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    write_u8(&question, (uint8_t)request);
    write_format(&question, "%s", text);
    bool is_answered = attachment_call(attachment, SERVICE_CERTIFICATES, writer_span(&question),
                                       &outcome, &answer);
    if (is_answered && outcome == OUTCOME_DONE)
        fputs(writer_text(&answer), stdout);
    else if (is_answered)
        complain("%s", writer_text(&answer));
    writer_free(&question);
    writer_free(&answer);
    return is_answered && outcome == OUTCOME_DONE ? EXIT_DONE : EXIT_FAILED;
}
