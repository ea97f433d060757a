/* folder - the names in a folder, in byte order, without "." and "..". */
#ifndef BASE_FILE_FOLDER_H
#define BASE_FILE_FOLDER_H

#include "base/status.h"

struct folder {
    struct dirent **entries;
    size_t count;
};

/* Leaves an empty list when it fails. */
QM_MUST_USE qm_status folder_list(struct folder *folder, const char *path, struct fault *fault);
const char *folder_name(const struct folder *folder, size_t position);
void folder_free(struct folder *folder);

#endif
