/* programs - the programs that the daemon starts, for triggers and as services, and what it knows
 * of those that runmqtrm starts. Life: nothing runs before programs_start(), which comes once
 * connections are accepted, or is triggered after programs_stop(). What still runs at
 * programs_free() goes on, unwatched. */
#ifndef ADMIN_PROGRAMS_PROGRAMS_H
#define ADMIN_PROGRAMS_PROGRAMS_H

#include "admin/admin.h"
#include "admin/programs/settings.h"
#include "qmgr/object/object.h"
#include "trigger/launcher.h"
#include "trigger/run.h"

struct programs {
    struct qmgr *qmgr;
    const struct trigger_settings *settings; /* Those it began with, or else `reloaded`. */
    struct trigger_settings reloaded;
    struct map last_runs;          /* By queue. */
    struct dispatcher *dispatcher; /* NULL before the start and after the stop. */
    struct services *services;
};

/* The settings must outlive it. */
struct programs *programs_new(struct admin *admin, const struct trigger_settings *settings);
void programs_start(struct programs *programs);

/* Takes the settings over, and leaves the defaults in their place. Running programs go on. */
void programs_configure(struct programs *programs, struct trigger_settings *settings);
void programs_stop(struct programs *programs);
void programs_free(struct programs *programs);

struct process_definition programs_read_process(const struct object *process);
void programs_note_run(struct programs *programs, const struct program_run *run);

/* NULL if no monitor has started a program for it since the daemon started. */
const struct program_run *programs_last_run(const struct programs *programs, const char *queue);

#endif
