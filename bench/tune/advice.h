/* advice - what a finished study has to say, in plain text that the terminal and the page share. */
#ifndef BENCH_TUNE_ADVICE_H
#define BENCH_TUNE_ADVICE_H

#include "bench/tune/study.h"

/* What was measured, and for what: one sentence. */
void advice_write_subject(const struct study *study, struct writer *out);

/* Lines of a label, a tab and a finding. */
void advice_write_findings(const struct study *study, struct writer *out);

/* A line for each. */
void advice_write_notes(const struct study *study, struct writer *out);

/* The [socket] block; and the MQSC for each end, after which the channel runs as it was tried. */
void advice_write_settings(const struct study *study, struct writer *out);
void advice_write_commands(const struct study *study, struct writer *out);

/* All of those, for a terminal. */
void advice_write(const struct study *study, struct writer *out);

struct words advice_score(const struct study *study, double score);

#endif
