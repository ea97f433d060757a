/* putting - what `put` and `publish` share: a message for each operand, or for each line. */
#ifndef CLI_PUTTING_H
#define CLI_PUTTING_H

#include "cli/attachment.h"
#include "cli/command.h"

typedef bool destination_opener(struct attachment *attachment, const char *name, MQLONG options);

/* The first operand names the destination. Returns the exit status. */
int put_messages(const struct arguments *arguments, destination_opener *open, MQLONG options);

#endif
