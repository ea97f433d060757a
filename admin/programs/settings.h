/* settings - the [trigger] section of qm.ini. */
#ifndef ADMIN_PROGRAMS_SETTINGS_H
#define ADMIN_PROGRAMS_SETTINGS_H

#include "base/map.h"

struct trigger_settings {
    bool has_monitor;
    size_t max_running;
    struct map queues; /* A set of names. Empty means all that a local queue names. */
};

struct trigger_settings trigger_default_settings(void);
void trigger_settings_free(struct trigger_settings *settings);

/* Adds the names, which are between commas or blanks. */
QM_MUST_USE qm_status trigger_settings_list(struct trigger_settings *settings, const char *names,
                                            struct fault *fault);

/* Whether the daemon's monitor serves that initiation queue, once a local queue names it. */
bool trigger_settings_cover(const struct trigger_settings *settings, const char *name);

#endif
