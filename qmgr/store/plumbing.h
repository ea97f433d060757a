/* plumbing - leads Berkeley DB's I/O through the disk seam, makes up for the syncs that it omits,
 * and puts its failures into our words.
 * Threads: any. A failure is explained on the thread that met it. */
#ifndef QMGR_STORE_PLUMBING_H
#define QMGR_STORE_PLUMBING_H

#include "base/status.h"

#include <db.h>
#include <stdbool.h>

#define LOG_PREFIX "log."

void plumbing_connect(void);

/* For recovery, which fills in the pages that a crash left unwritten. */
void plumbing_allow_blank_pages(bool allows);

/* Berkeley DB reads a long record a page at a time. This has the disk read the next one at once. */
void plumbing_expect_record(size_t bytes);

/* For set_errcall(). */
void plumbing_note_complaint(const DB_ENV *environment, const char *prefix, const char *text);

/* Judges Berkeley DB's result, with all that this thread has noted since it last asked. */
qm_status plumbing_judge(int result, struct fault *fault);

#endif
