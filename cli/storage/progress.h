/* progress - one line on stderr that counts what a long job has done. It appears only on a
 * terminal, and only once the job has gone on for a moment. */
#ifndef CLI_STORAGE_PROGRESS_H
#define CLI_STORAGE_PROGRESS_H

#include <stdint.h>

/* As in "messages exported: 12000". */
void progress_show(const char *what, uint64_t count);

/* Call it before printing anything else. */
void progress_clear(void);

#endif
