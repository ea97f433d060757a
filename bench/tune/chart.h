/* chart - one setting's sweep as SVG: a bar for each median, and a dot for each repeat. */
#ifndef BENCH_TUNE_CHART_H
#define BENCH_TUNE_CHART_H

#include "bench/tune/study.h"

/* The page styles it. A bar's class is `chosen`, `tie` or `worse`. */
void chart_write(const struct study *study, enum setting_id setting, struct writer *out);

#endif
