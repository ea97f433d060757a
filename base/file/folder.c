#include "base/file/folder.h"

#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static int is_inside(const struct dirent *entry)
{
    return !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
}

static int by_name(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*first)->d_name, (*second)->d_name);
}

qm_status folder_list(struct folder *folder, const char *path, struct fault *fault)
{
    *folder = (struct folder){0};
    int count = scandir(path, &folder->entries, is_inside, by_name);
    if (count < 0)
        return fault_from_errno(fault, "cannot list %s", path);
    folder->count = (size_t)count;
    return QM_OK;
}

const char *folder_name(const struct folder *folder, size_t position)
{
    return folder->entries[position]->d_name;
}

void folder_free(struct folder *folder)
{
    for (size_t i = 0; i < folder->count; i++)
        free(folder->entries[i]);
    free(folder->entries);
    *folder = (struct folder){0};
}
