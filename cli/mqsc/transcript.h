/* transcript - sends MQSC commands, and prints their answers among the other text, in order.
 * Definitions are sent many at a time, so that they share one wait for the disk. */
#ifndef CLI_MQSC_TRANSCRIPT_H
#define CLI_MQSC_TRANSCRIPT_H

#include "base/memory.h"
#include "cli/attachment.h"

struct unsent_command {
    size_t text_bytes; /* Of `text`, that come before its answer. */
    char *place;       /* Printed after a failure. */
};

/* Zeroed but for the attachment, it is ready. */
struct transcript {
    struct attachment *attachment;
    struct writer text; /* Write here whatever else is to be printed. */
    size_t failures;
    bool is_broken; /* The connection has failed, which has been explained. */

    struct writer request;
    ARRAY(struct unsent_command) unsent;
};

/* Takes over `place`. */
void transcript_add(struct transcript *transcript, struct span command, bool is_definition,
                    char *place);

void transcript_flush(struct transcript *transcript);

/* Runs one command at once, and prints its outcome as a line of JSON. */
void transcript_run_as_json(struct transcript *transcript, struct span command, size_t line);

void transcript_free(struct transcript *transcript);

#endif
