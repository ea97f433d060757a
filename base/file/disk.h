/* disk - the one seam between ferry's durable state and the file system.
 * The journal, and Berkeley DB's page transfers, syncs, renames and removals, go through
 * `disk_calls`, so that a test can fail, drop or count any of them. The functions below add what
 * system calls leave to the caller: short transfers, interruptions, and a cause that names the
 * file. When the disk is full they draw on the reserve. */
#ifndef BASE_FILE_DISK_H
#define BASE_FILE_DISK_H

#include "base/bytes.h"

#include <sys/types.h>

/* Each behaves as the system call of its name. `sync` serves files and folders alike. */
struct disk_calls {
    int (*open)(const char *path, int flags, mode_t mode);
    int (*close)(int descriptor);
    ssize_t (*pread)(int descriptor, void *bytes, size_t count, off_t offset);
    ssize_t (*pwrite)(int descriptor, const void *bytes, size_t count, off_t offset);
    int (*sync)(int descriptor);
    int (*rename)(const char *from, const char *to);
    int (*unlink)(const char *path);
    int (*mkdir)(const char *path, mode_t mode);
};

/* Change it only while no other thread runs. */
extern struct disk_calls disk_calls;

/* As those in `disk_calls`, but they draw on the reserve, and the write goes on after a
 * short transfer. */
int disk_open_descriptor(const char *path, int flags, mode_t mode);
ssize_t disk_write_fully(int descriptor, const void *bytes, size_t count, off_t offset);

/* After a failure it has the kernel forget the pages that it did not write. */
int disk_sync_descriptor(int descriptor);

/* Zeroed means closed. */
struct disk_file {
    char *path;
    int descriptor;
};

QM_MUST_USE qm_status disk_open(struct disk_file *file, const char *path, int flags,
                                struct fault *fault);
void disk_close(struct disk_file *file);

/* A file that ends before `count` bytes is QM_DAMAGED. */
QM_MUST_USE qm_status disk_read(const struct disk_file *file, void *bytes, size_t count,
                                uint64_t offset, struct fault *fault);
QM_MUST_USE qm_status disk_write(const struct disk_file *file, struct span bytes, uint64_t offset,
                                 struct fault *fault);

/* Never retry a failure: the kernel may have dropped the pages, and would then report success. */
QM_MUST_USE qm_status disk_sync(const struct disk_file *file, struct fault *fault);

/* Each of these is durable when it returns. */
QM_MUST_USE qm_status disk_sync_folder(const char *path, struct fault *fault);
QM_MUST_USE qm_status disk_sync_parent(const char *path, struct fault *fault);
QM_MUST_USE qm_status disk_rename(const char *from, const char *to, struct fault *fault);
QM_MUST_USE qm_status disk_make_folder(const char *path, mode_t mode, struct fault *fault);
QM_MUST_USE qm_status disk_replace_file(const char *path, struct span content, mode_t mode,
                                        struct fault *fault);

/* Removes a file, or a folder with all in it. What is not there is no error. */
QM_MUST_USE qm_status disk_remove(const char *path, struct fault *fault);

#endif
