/* interpreter - reads MQSC from a file, a pipe or a person, and prints the queue manager's answers.
 * Syntax is checked here, where the line and column are known. */
#ifndef CLI_MQSC_INTERPRETER_H
#define CLI_MQSC_INTERPRETER_H

#include "cli/mqsc/transcript.h"

struct interpreter {
    struct attachment attachment;
    const char *path; /* NULL or "-" for the standard input. */
    bool echoes;      /* Prints each line, with the number of the command that it starts. */
    bool is_json;     /* Prints a line of JSON for each command, and nothing else. */
    bool only_checks; /* Needs no attachment. */

    size_t commands, syntax_errors;
    struct transcript transcript;
};

/* False if the input or the connection failed, which has then been explained. */
QM_MUST_USE bool interpreter_run(struct interpreter *interpreter);

#endif
