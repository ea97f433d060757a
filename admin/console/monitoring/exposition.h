/* exposition - Prometheus's text format. Every name gets the prefix ferry_. */
#ifndef ADMIN_CONSOLE_MONITORING_EXPOSITION_H
#define ADMIN_CONSOLE_MONITORING_EXPOSITION_H

#include "base/bytes.h"

#define EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* One whose name ends in _total is a counter, and any other a gauge. */
struct metric {
    const char *name, *help;
    bool is_in_ms; /* Its values are; they are written as seconds. */
};

/* Names and values by turns. */
#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* All samples of a metric must follow its heading together. `labels` may be NULL. */
void expose_heading(const struct metric *metric, struct writer *out);
void expose_sample(const struct metric *metric, const char *const *labels, uint64_t value,
                   struct writer *out);

/* Both, for one that has a single sample. */
void expose(const struct metric *metric, const char *const *labels, uint64_t value,
            struct writer *out);

#endif
