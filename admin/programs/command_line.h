/* command_line - turns a service's command and arguments into a program's, without a shell.
 * Blanks part the arguments, unless they are inside single or double quotes. Then +QMNAME+,
 * +MQ_INSTALL_PATH+ and +MQ_SERVER_PID+ are replaced, so that a value is never split. */
#ifndef ADMIN_PROGRAMS_COMMAND_LINE_H
#define ADMIN_PROGRAMS_COMMAND_LINE_H

#include "base/memory.h"

#include <sys/types.h>

struct inserts {
    const char *qmgr_name;
    pid_t server; /* 0 if none runs. */
};

/* Zeroed means empty. */
struct command_line {
    ARRAY(char *) words; /* Ends with NULL. */
};

/* The caller frees the line either way. */
QM_MUST_USE qm_status command_line_build(struct command_line *line, const char *command,
                                         const char *arguments, const struct inserts *inserts,
                                         struct fault *fault);
void command_line_free(struct command_line *line);

/* The text with its inserts replaced. The caller frees it. */
char *command_line_expand(const char *text, const struct inserts *inserts);

#endif
