/* run - what became of the program that a monitor last started for a queue.
 * Format: queue, program, time of the start, state and code. */
#ifndef TRIGGER_RUN_H
#define TRIGGER_RUN_H

#include "base/bytes.h"
#include "message/name.h"

#include <cmqc.h>

enum run_state { RUN_RUNNING, RUN_EXITED, RUN_KILLED, RUN_NOT_STARTED };

struct program_run {
    char queue[NAME_BYTES];
    char program[MQ_PROCESS_APPL_ID_LENGTH + 1];
    int64_t started_ms; /* By the wall clock. */
    enum run_state state;
    int code; /* The exit status, or the signal. */
};

struct run_words {
    char text[48];
};

struct program_run program_run_begin(const char *queue, const char *program);
void program_run_end(struct program_run *run, int wait_status);
bool program_run_has_failed(const struct program_run *run);

/* Such as "ended with status 3". */
struct run_words program_run_words(const struct program_run *run);

void program_run_encode(const struct program_run *run, struct writer *out);
QM_MUST_USE bool program_run_decode(struct span bytes, struct program_run *run);

#endif
