#include "base/file/disk.h"

#include "base/file/folder.h"
#include "base/file/reserve.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int system_open(const char *path, int flags, mode_t mode)
{
    return open(path, flags, mode);
}

struct disk_calls disk_calls = {
    .open = system_open,
    .close = close,
    .pread = pread,
    .pwrite = pwrite,
    .sync = fdatasync,
    .rename = rename,
    .unlink = unlink,
    .mkdir = mkdir,
};

int disk_open_descriptor(const char *path, int flags, mode_t mode)
{
    int descriptor;
    do
        descriptor = disk_calls.open(path, flags, mode);
    while (descriptor < 0 && reserve_rescues());
    return descriptor;
}

ssize_t disk_write_fully(int descriptor, const void *bytes, size_t count, off_t offset)
{
    size_t done = 0;
    while (done < count) {
        ssize_t step = disk_calls.pwrite(descriptor, (const uint8_t *)bytes + done, count - done,
                                         offset + (off_t)done);
        if (step == 0)
            break;
        if (step < 0 && errno != EINTR && !reserve_rescues())
            return -1;
        done += (size_t)QM_MAX(step, 0);
    }
    return (ssize_t)done;
}

qm_status disk_open(struct disk_file *file, const char *path, int flags, struct fault *fault)
{
    *file = (struct disk_file){0};
    int descriptor = disk_open_descriptor(path, flags | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fault_from_errno(fault, "cannot open %s", path);
    *file = (struct disk_file){.path = memory_text(path), .descriptor = descriptor};
    return QM_OK;
}

void disk_close(struct disk_file *file)
{
    if (file->path != NULL)
        disk_calls.close(file->descriptor);
    free(file->path);
    *file = (struct disk_file){0};
}

qm_status disk_read(const struct disk_file *file, void *bytes, size_t count, uint64_t offset,
                    struct fault *fault)
{
    for (size_t done = 0; done < count;) {
        ssize_t step = disk_calls.pread(file->descriptor, (uint8_t *)bytes + done, count - done,
                                        (off_t)(offset + done));
        if (step == 0)
            return fault_set(fault, QM_DAMAGED, "%s is cut short at offset %zu", file->path,
                             (size_t)offset + done);
        if (step < 0 && errno != EINTR)
            return fault_from_errno(fault, "cannot read %s", file->path);
        done += (size_t)QM_MAX(step, 0);
    }
    return QM_OK;
}

qm_status disk_write(const struct disk_file *file, struct span bytes, uint64_t offset,
                     struct fault *fault)
{
    ssize_t done = disk_write_fully(file->descriptor, bytes.bytes, bytes.length, (off_t)offset);
    if (done < 0)
        return fault_from_errno(fault, "cannot write %s", file->path);
    if ((size_t)done < bytes.length)
        return fault_set(fault, QM_IO, "cannot write %s: it takes no more bytes", file->path);
    return QM_OK;
}

/* Linux marks the pages that it could not write as clean, and goes on serving them. The next start
 * would take them for what the disk holds. */
int disk_sync_descriptor(int descriptor)
{
    if (disk_calls.sync(descriptor) == 0)
        return 0;
    int cause = errno;
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    errno = cause;
    return -1;
}

qm_status disk_sync(const struct disk_file *file, struct fault *fault)
{
    if (disk_sync_descriptor(file->descriptor) != 0)
        return fault_from_errno(fault, "cannot sync %s", file->path);
    return QM_OK;
}

qm_status disk_sync_folder(const char *path, struct fault *fault)
{
    struct disk_file folder;
    qm_status status = disk_open(&folder, path, O_RDONLY | O_DIRECTORY, fault);
    if (folder.path != NULL)
        status = disk_sync(&folder, fault);
    disk_close(&folder);
    return status;
}

qm_status disk_sync_parent(const char *path, struct fault *fault)
{
    char *copy = memory_text(path);
    qm_status status = disk_sync_folder(dirname(copy), fault);
    free(copy);
    return status;
}

qm_status disk_rename(const char *from, const char *to, struct fault *fault)
{
    while (disk_calls.rename(from, to) != 0)
        if (!reserve_rescues())
            return fault_from_errno(fault, "cannot rename %s to %s", from, to);
    return disk_sync_parent(to, fault);
}

qm_status disk_make_folder(const char *path, mode_t mode, struct fault *fault)
{
    int result = disk_calls.mkdir(path, mode);
    if (result != 0 && errno == ENOENT && path[0] != '\0') {
        char *copy = memory_text(path);
        qm_status status = disk_make_folder(dirname(copy), 0755, fault);
        free(copy);
        if (status != QM_OK)
            return status;
        result = disk_calls.mkdir(path, mode);
    }
    if (result == 0 && chmod(path, mode) != 0) /* The umask must not hide a socket inside. */
        return fault_from_errno(fault, "cannot set the mode of %s", path);
    if (result == 0)
        return disk_sync_parent(path, fault);
    return errno == EEXIST ? QM_OK : fault_from_errno(fault, "cannot make the folder %s", path);
}

qm_status disk_replace_file(const char *path, struct span content, mode_t mode, struct fault *fault)
{
    char *draft_path = memory_format("%s.new", path);
    struct disk_file draft;
    qm_status status = disk_open(&draft, draft_path, O_WRONLY | O_CREAT | O_TRUNC, fault);
    if (draft.path == NULL) {
        free(draft_path);
        return status;
    }
    if (fchmod(draft.descriptor, mode) != 0)
        status = fault_from_errno(fault, "cannot set the mode of %s", draft_path);
    if (status == QM_OK)
        status = disk_write(&draft, content, 0, fault);
    if (status == QM_OK)
        status = disk_sync(&draft, fault);
    if (status == QM_OK)
        status = disk_rename(draft_path, path, fault);
    disk_close(&draft);
    free(draft_path);
    return status;
}

qm_status disk_remove(const char *path, struct fault *fault)
{
    if (disk_calls.unlink(path) == 0 || errno == ENOENT)
        return QM_OK;
    if (errno != EISDIR)
        return fault_from_errno(fault, "cannot remove %s", path);
    struct folder folder;
    qm_status status = folder_list(&folder, path, fault);
    for (size_t i = 0; status == QM_OK && i < folder.count; i++) {
        char *inner = memory_format("%s/%s", path, folder_name(&folder, i));
        status = disk_remove(inner, fault);
        free(inner);
    }
    folder_free(&folder);
    if (status == QM_OK && rmdir(path) != 0)
        status = fault_from_errno(fault, "cannot remove %s", path);
    return status;
}
