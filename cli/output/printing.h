/* printing - what the commands that read share: fetching a body of any length, and printing it. */
#ifndef CLI_OUTPUT_PRINTING_H
#define CLI_OUTPUT_PRINTING_H

#include "cli/attachment.h"
#include "cli/command.h"

/* Leaves `wait_ms` as it is if there is no --wait. */
QM_MUST_USE bool parse_wait(const struct arguments *arguments, MQLONG *wait_ms);

/* Prints up to `count` bodies, one a line, until the queue runs dry. A message that is taken is
 * committed only once its body has been written. Returns the exit status. */
int print_messages(struct attachment *attachment, MQLONG options, MQLONG wait_ms, int64_t count);

#endif
