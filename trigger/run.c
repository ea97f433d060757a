#include "trigger/run.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/wait.h>

#define LATEST_MS (UINT64_C(1) << 47) /* Far off, and still a date. */

struct program_run program_run_begin(const char *queue, const char *program)
{
    struct program_run run = {.started_ms = clock_wall_ms(), .state = RUN_RUNNING};
    TEXT_COPY(run.queue, queue);
    TEXT_COPY(run.program, program);
    return run;
}

void program_run_end(struct program_run *run, int wait_status)
{
    run->state = WIFSIGNALED(wait_status) ? RUN_KILLED : RUN_EXITED;
    run->code = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

bool program_run_has_failed(const struct program_run *run)
{
    return run->state == RUN_NOT_STARTED || run->code != 0;
}

struct run_words program_run_words(const struct program_run *run)
{
    struct run_words words;
    if (run->state == RUN_EXITED)
        snprintf(words.text, sizeof words.text, "ended with status %d", run->code);
    else if (run->state == RUN_KILLED)
        snprintf(words.text, sizeof words.text, "was ended by signal %d", run->code);
    else
        TEXT_COPY(words.text, run->state == RUN_RUNNING ? "has not ended" : "could not be started");
    return words;
}

void program_run_encode(const struct program_run *run, struct writer *out)
{
    write_text(out, run->queue);
    write_text(out, run->program);
    write_number(out, (uint64_t)run->started_ms);
    write_number(out, run->state);
    write_signed(out, run->code);
}

bool program_run_decode(struct span bytes, struct program_run *run)
{
    struct reader in = reader_of(bytes);
    READ_TEXT(&in, run->queue);
    READ_TEXT(&in, run->program);
    run->started_ms = (int64_t)read_number_up_to(&in, LATEST_MS);
    run->state = (enum run_state)read_number_up_to(&in, RUN_NOT_STARTED);
    run->code = read_signed(&in);
    return read_finished(&in);
}
