/* data_folder - where a queue manager keeps its state, and the lock that makes it one daemon's.
 *   lock                    held while a daemon runs
 *   data/manifest           format, name, UUID and the current generation, as text
 *   data/N/store, journal   generation N, which one change to the manifest can replace
 *   data/reserve            space held back for a full disk
 * `data` appears whole or not at all, so a missing file is never taken for a new queue manager. */
#ifndef QMGR_STATE_DATA_FOLDER_H
#define QMGR_STATE_DATA_FOLDER_H

#include "journal/journal.h"

#define DATA_GROUP_FILE "group" /* A generation that has it belongs to a group of replicas. */

/* A new queue manager is ready sooner with a short first segment. */
#define FIRST_SEGMENT_BYTES (2 * MIB)

struct data_folder;

/* Takes the lock, and creates the queue manager if there is none. */
QM_MUST_USE qm_status data_folder_open(const char *folder, const char *name,
                                       uint8_t uuid[UUID_BYTES], struct data_folder **out,
                                       struct fault *fault);

/* Reads the manifest only, and takes no lock. Close `*out` even if it fails. */
QM_MUST_USE qm_status data_folder_look(const char *folder, struct data_folder **out,
                                       struct fault *fault);
const char *data_folder_name(const struct data_folder *data);

/* Whether a daemon holds the lock. Its process is 0 if it is in another PID namespace. */
bool data_folder_is_locked(const char *folder, int *process);

/* Removes the queue manager and all else in its folder. QM_IN_USE if a daemon runs. */
QM_MUST_USE qm_status data_folder_delete(const char *folder, const char *name, struct fault *fault);

/* Makes closing remove the queue manager, if this opening created it. */
void data_folder_regret(struct data_folder *data);
void data_folder_close(struct data_folder *data);

const char *data_folder_root(const struct data_folder *data);
const char *data_folder_store(const struct data_folder *data);
struct journal_options data_folder_journal(const struct data_folder *data);

/* A path in the current generation, or in the one that is `offset` after it. The caller frees it.
 */
char *data_folder_generation(const struct data_folder *data, int offset, const char *name);

bool data_folder_is_replicated(const struct data_folder *data);

/* Makes the next generation the one that the next opening finds. */
QM_MUST_USE qm_status data_folder_switch(const struct data_folder *data,
                                         const uint8_t uuid[UUID_BYTES], struct fault *fault);

#endif
