/* file - reads a whole small file, such as a script, a setting or a certificate. */
#ifndef BASE_FILE_FILE_H
#define BASE_FILE_FILE_H

#include "base/bytes.h"

/* Both append to `out`, and give QM_TOO_BIG rather than read past the limit. */
QM_MUST_USE qm_status file_read(const char *path, size_t limit_bytes, struct writer *out,
                                struct fault *fault);
QM_MUST_USE qm_status file_read_stream(int descriptor, const char *name, size_t limit_bytes,
                                       struct writer *out, struct fault *fault);

bool file_exists(const char *path);

/* Whether another process has a write lock on it. `*process` is 0 if none can be named. */
bool file_is_locked(int descriptor, int *process);

#endif
