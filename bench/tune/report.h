/* report - a finished study as files: CSV with a row for each trial, and one HTML page that needs
 * nothing else.
 * Promise: a name is never taken for markup, or for a spreadsheet's formula. */
#ifndef BENCH_TUNE_REPORT_H
#define BENCH_TUNE_REPORT_H

#include "bench/tune/study.h"

void report_write_csv(const struct study *study, struct writer *out);
void report_write_html(const struct study *study, struct writer *out);

#endif
