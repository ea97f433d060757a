#include "tests/simulation/rig/drive.h"

#include "base/log.h"
#include "base/text.h"
#include "tests/simulation/rig/machine.h"
#include "tests/simulation/rig/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* For the platter, whose own calls must reach the real files. */
#define ASIDE(statement) (is_aside = true, statement, is_aside = false)

enum { MAX_DESCRIPTORS = 256, SECTOR_BYTES = 512, PAGE_BYTES = 4096 };
enum outcome { GOES_WELL, HALTS, FAILS, FALLS_SHORT };

struct opening {
    bool is_open, syncs_writes;
    int node;
    char path[256];
};

static struct drive *drive;
static struct opening openings[MAX_DESCRIPTORS];
static _Thread_local bool is_aside;

void drive_attach(struct drive *attached)
{
    drive = attached;
}

static bool covers(const char *path)
{
    return drive != NULL && !is_aside && platter_covers(drive->platter, path);
}

static const struct opening *opening_of(int descriptor)
{
    bool is_ours = descriptor >= 0 && descriptor < MAX_DESCRIPTORS && openings[descriptor].is_open;
    return is_ours ? &openings[descriptor] : NULL;
}

static bool is_struck(enum call call, const char *path)
{
    struct mishap *mishap = &drive->mishap;
    if ((mishap->calls & call) == 0 || !(drive->has_started || mishap->counts_start) ||
        (mishap->file != NULL && strstr(path, mishap->file) == NULL))
        return false;
    if (drive->has_struck)
        return mishap->persists;
    if (mishap->nth-- > 0)
        return false;
    TEXT_COPY(drive->struck_path, path);
    return drive->has_struck = true;
}

/* Every call begins here. If it is to fail, errno is set. */
static enum outcome begin(enum call call, const char *path, off_t offset, size_t length)
{
    static const enum outcome outcomes[] = {
        [HARM_HALT] = HALTS, [HARM_ERROR] = FAILS, [HARM_SHORT] = FALLS_SHORT};
    static const char *const verbs[] = {"open", "read", "write", "sync", "name"};
    bool is_in_database = strstr(path, "/store/") != NULL;
    if (is_in_database || strstr(path, "/journal") != NULL)
        machine_await_disk(is_in_database);
    uint64_t facts[] = {call, (uint64_t)offset, length, (uint8_t)strrchr(path, '/')[1]};
    for (size_t i = 0; i < QM_COUNT(facts); i++)
        drive->digest = dice_throw(&(struct dice){drive->digest ^ facts[i]});
    drive->call_count++;
    enum outcome outcome = is_struck(call, path) ? outcomes[drive->mishap.harm] : GOES_WELL;
    if (drive->traces)
        fprintf(stderr, "%s %s %lld+%zu%s\n", verbs[__builtin_ctz(call)], strrchr(path, '/') + 1,
                (long long)offset, length, outcome == GOES_WELL ? "" : " is struck");
    if (outcome == HALTS && call != CALL_WRITE)
        _exit(DRIVE_HALTED_STATUS);
    if (outcome == FAILS)
        errno = drive->mishap.error;
    return outcome;
}

/* ---- Names ---- */

REPLACE(int, open, const char *path, int flags, mode_t mode)
{
    if (!covers(path))
        return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    if ((flags & O_DIRECT) != 0 && drive->refuses_direct)
        return errno = EINVAL, -1;
    int node = platter_find(drive->platter, path);
    if (begin(node == NO_NODE && (flags & O_CREAT) ? CALL_NAME : CALL_OPEN, path, 0, 0) == FAILS)
        return -1;
    if (node != NO_NODE && (flags & O_TRUNC) != 0)
        ASIDE(platter_truncate(drive->platter, node, 0));
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, flags & ~(O_DIRECT | O_SYNC), mode);
    if (descriptor < 0)
        return -1;
    QM_ASSERT(descriptor < MAX_DESCRIPTORS);
    openings[descriptor] =
        (struct opening){.is_open = true,
                         .syncs_writes = (flags & O_DSYNC) != 0,
                         .node = node != NO_NODE ? node : platter_add(drive->platter, path, false)};
    TEXT_COPY(openings[descriptor].path, path);
    return descriptor;
}

REPLACE(int, close, int descriptor)
{
    if (opening_of(descriptor) != NULL)
        openings[descriptor].is_open = false;
    return (int)syscall(SYS_close, descriptor);
}

REPLACE(int, mkdir, const char *path, mode_t mode)
{
    if (covers(path) && access(path, F_OK) != 0 && begin(CALL_NAME, path, 0, 0) == FAILS)
        return -1;
    int result = (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode);
    if (result == 0 && covers(path))
        platter_add(drive->platter, path, true);
    return result;
}

REPLACE(int, rename, const char *from, const char *to)
{
    if (covers(from) && begin(CALL_NAME, to, 0, 0) == FAILS)
        return -1;
    int result = (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
    if (result != 0 || !covers(from))
        return result;
    int node = platter_find(drive->platter, to);
    platter_name(drive->platter, node, to);
    for (size_t i = 0; i < MAX_DESCRIPTORS; i++)
        if (openings[i].is_open && openings[i].node == node)
            TEXT_COPY(openings[i].path, to);
    return 0;
}

static int remove_name(const char *path, int flags)
{
    int node = covers(path) ? platter_find(drive->platter, path) : NO_NODE;
    if (node != NO_NODE && begin(CALL_NAME, path, 0, 0) == FAILS)
        return -1;
    int result = (int)syscall(SYS_unlinkat, AT_FDCWD, path, flags);
    if (result == 0 && node != NO_NODE)
        platter_name(drive->platter, node, NULL);
    return result;
}

REPLACE(int, unlink, const char *path)
{
    return remove_name(path, 0);
}

REPLACE(int, rmdir, const char *path)
{
    return remove_name(path, AT_REMOVEDIR);
}

/* ---- Contents ---- */

REPLACE(ssize_t, pread, int descriptor, void *bytes, size_t count, off_t offset)
{
    const struct opening *file = opening_of(descriptor);
    enum outcome outcome = file == NULL ? GOES_WELL : begin(CALL_READ, file->path, offset, count);
    if (outcome == FAILS)
        return -1;
    count -= outcome == FALLS_SHORT ? count / 2 : 0;
    return syscall(SYS_pread64, descriptor, bytes, count, offset);
}

/* Berkeley DB relies on the pages of the index being written whole, so they are never torn. */
REPLACE(ssize_t, pwrite, int descriptor, const void *bytes, size_t count, off_t offset)
{
    const struct opening *file = opening_of(descriptor);
    if (file == NULL)
        return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
    enum outcome outcome = begin(CALL_WRITE, file->path, offset, count);
    if (outcome == FAILS)
        return -1;
    size_t sector = strstr(file->path, "/index.db") != NULL ? PAGE_BYTES : SECTOR_BYTES;
    count -= outcome == FALLS_SHORT ? count / 2 / sector * sector : 0;
    ASIDE(platter_write(drive->platter, file->node, offset, count, sector));
    QM_ASSERT(syscall(SYS_pwrite64, descriptor, bytes, count, offset) == (long)count);
    if (outcome == HALTS)
        _exit(DRIVE_HALTED_STATUS);
    if (file->syncs_writes)
        platter_sync_last_write(drive->platter);
    return (ssize_t)count;
}

static ssize_t advance(int descriptor, ssize_t count)
{
    if (count > 0)
        lseek(descriptor, count, SEEK_CUR);
    return count;
}

REPLACE(ssize_t, read, int descriptor, void *bytes, size_t count)
{
    if (opening_of(descriptor) == NULL)
        return syscall(SYS_read, descriptor, bytes, count);
    off_t offset = lseek(descriptor, 0, SEEK_CUR);
    return advance(descriptor, simulated_pread(descriptor, bytes, count, offset));
}

REPLACE(ssize_t, write, int descriptor, const void *bytes, size_t count)
{
    if (opening_of(descriptor) == NULL)
        return syscall(SYS_write, descriptor, bytes, count);
    off_t offset = lseek(descriptor, 0, SEEK_CUR);
    return advance(descriptor, simulated_pwrite(descriptor, bytes, count, offset));
}

REPLACE(int, ftruncate, int descriptor, off_t size)
{
    const struct opening *file = opening_of(descriptor);
    enum outcome outcome = file == NULL ? GOES_WELL : begin(CALL_WRITE, file->path, size, 0);
    if (outcome == FAILS)
        return -1;
    if (file != NULL)
        ASIDE(platter_truncate(drive->platter, file->node, size));
    int result = (int)syscall(SYS_ftruncate, descriptor, size);
    if (outcome == HALTS)
        _exit(DRIVE_HALTED_STATUS);
    return result;
}

REPLACE(int, fdatasync, int descriptor)
{
    const struct opening *file = opening_of(descriptor);
    if (file == NULL)
        return (int)syscall(SYS_fdatasync, descriptor);
    if (begin(CALL_SYNC, file->path, 0, 0) != FAILS) {
        platter_sync(drive->platter, file->node);
        return 0;
    }
    if (drive->mishap.dooms_pages)
        platter_doom(drive->platter, file->node);
    return -1;
}

REPLACE(int, fsync, int descriptor)
{
    return simulated_fdatasync(descriptor);
}

REPLACE(int, posix_fadvise, int descriptor, off_t offset, off_t length, int advice)
{
    const struct opening *file = opening_of(descriptor);
    if (file != NULL && advice == POSIX_FADV_DONTNEED && offset == 0 && length == 0)
        ASIDE(platter_evict(drive->platter, file->node));
    return 0;
}

/* ---- Space: there is always plenty, until a call is made to say otherwise ---- */

REPLACE(int, fallocate, int descriptor, int mode, off_t offset, off_t length)
{
    return opening_of(descriptor) != NULL
               ? 0
               : (int)syscall(SYS_fallocate, descriptor, mode, offset, length);
}

REPLACE(int, statvfs, const char *path, struct statvfs *facts)
{
    (void)path;
    *facts = (struct statvfs){.f_frsize = MIB, .f_blocks = MIB, .f_bavail = MIB};
    return 0;
}
