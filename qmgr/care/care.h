/* care - copies, checks and rescues a queue manager's files, from outside its daemon.
 * Promise: only the copy is ever changed. Even opening a store writes to it, so every job starts
 *          with care_copy(). A folder here is one that holds `data`. */
#ifndef QMGR_CARE_CARE_H
#define QMGR_CARE_CARE_H

#include "qmgr/state/data_folder.h"

struct care {
    const char *original;
    const char *copy;
    struct data_folder *data; /* The copy's, once it is made. The caller closes it. */

    /* A failure ends the job. */
    qm_status (*progress)(const char *what, uint64_t count, struct fault *fault);
    void (*tell)(const char *finding);

    uint64_t copied_bytes;
    size_t damage_count;
    uint64_t entry_count, message_count; /* Found intact. */
};

/* Each takes more than the one before. */
enum copy_extent { COPY_JOURNAL_AND_INDEX, COPY_DATA, COPY_TO_KEEP };

/* The copy is what a crash would have left at one moment after the call began, even if a daemon
 * runs. One to keep is synced, and has the settings too. */
QM_MUST_USE qm_status care_copy(struct care *care, enum copy_extent extent, struct fault *fault);

/* Copies the .ini, .mqsc and .pem files that `to` lacks. */
QM_MUST_USE qm_status care_copy_settings(struct care *care, const char *from, const char *to,
                                         struct fault *fault);

/* Wipes whatever follows the last good entry of the copy's journal. */
QM_MUST_USE qm_status care_wipe_tail(struct care *care, struct fault *fault);

/* Reads all that a start and a full drain would. Damage is told and counted, and is no failure. */
QM_MUST_USE qm_status care_verify(struct care *care, struct fault *fault);

/* Rebuilds the copy from what is intact, and tells what is not. */
QM_MUST_USE qm_status care_salvage(struct care *care, struct fault *fault);

/* Tells of damage, naming the original's files in place of the copy's. `context` is the care. */
void care_note_damage(void *context, const char *text);
void care_name_original(const struct care *care, struct fault *fault);

#endif
